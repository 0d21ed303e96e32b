"""Simulators by name."""

from rei_core import InputError
from rei_sim.embedded import EmbeddedSimulator
from rei_sim.protocol import Simulator
from rei_sim.thor.checks import checked_build

SIMULATORS = ("embedded", "thor")
THOR_TIMEOUT = 60.0


def open_simulator(
    name: str, thor_build: str = "", thor_timeout: float = THOR_TIMEOUT
) -> Simulator:
    """`thor_timeout` is the deadline of each of Unity's steps, in seconds."""
    if name == "embedded":
        return EmbeddedSimulator()
    if name != "thor":
        raise InputError(f"unknown simulator {name!r}; choose from {', '.join(SIMULATORS)}")
    build = checked_build(thor_build)
    from rei_sim.thor.simulator import ThorSimulator

    return ThorSimulator(build, thor_timeout)
