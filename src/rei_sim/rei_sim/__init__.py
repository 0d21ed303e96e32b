"""Household simulators behind one protocol: a fast embedded one, and AI2-THOR."""

from rei_sim.embedded import EmbeddedSimulator
from rei_sim.protocol import Frame, Simulator
from rei_sim.registry import SIMULATORS, THOR_TIMEOUT, check_concurrent, open_simulator
from rei_sim.thor.checks import checked_build

__all__ = [
    "SIMULATORS",
    "THOR_TIMEOUT",
    "EmbeddedSimulator",
    "Frame",
    "Simulator",
    "check_concurrent",
    "checked_build",
    "open_simulator",
]
