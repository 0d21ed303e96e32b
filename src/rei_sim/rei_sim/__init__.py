"""Household simulators behind one protocol."""

from rei_sim.embedded import EmbeddedSimulator
from rei_sim.protocol import Frame, Simulator
from rei_sim.registry import SIMULATORS, THOR_TIMEOUT, check_concurrent, open_simulator

__all__ = [
    "SIMULATORS",
    "THOR_TIMEOUT",
    "EmbeddedSimulator",
    "Frame",
    "Simulator",
    "check_concurrent",
    "open_simulator",
]
