"""Household simulators behind one protocol."""

from rei_sim.embedded import EmbeddedSimulator
from rei_sim.protocol import Simulator

__all__ = ["EmbeddedSimulator", "Simulator"]
