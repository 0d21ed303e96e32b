"""Opens a simulator by its name."""

from rei_core import InputError
from rei_sim.embedded import EmbeddedSimulator
from rei_sim.protocol import Simulator
from rei_sim.thor.checks import checked_build

SIMULATORS = ("embedded", "thor")
"""The names that `open_simulator` and `--sim` accept."""
THOR_TIMEOUT = 60.0
"""The default time limit of one of Unity's steps, in seconds."""

_CONCURRENT = ("embedded",)
"""The simulators of which one process can have many, each with its own episode."""


def check_concurrent(name: str, concurrency: int) -> None:
    """Raises `InputError` unless the simulator can play so many episodes at once."""
    if concurrency > 1 and name not in _CONCURRENT:
        raise InputError(
            f"the {name} simulator plays one episode at a time, so concurrency must be 1, not "
            f"{concurrency}; a sweep can run several graphs side by side"
        )


def open_simulator(
    name: str, thor_build: str = "", thor_timeout: float = THOR_TIMEOUT
) -> Simulator:
    """Returns a new simulator. The caller must `close` it.

    Args:
        name: One of `SIMULATORS`.
        thor_build: The path of AI2-THOR's Unity program. If it is empty, AI2-THOR's default is
            used.
        thor_timeout: The time limit of each of Unity's steps, in seconds.

    Raises:
        InputError: The name is unknown, or AI2-THOR cannot start on this machine.
    """
    if name == "embedded":
        return EmbeddedSimulator()
    if name != "thor":
        raise InputError(f"unknown simulator {name!r}; choose from {', '.join(SIMULATORS)}")
    build = checked_build(thor_build)
    from rei_sim.thor.simulator import ThorSimulator

    return ThorSimulator(build, thor_timeout)
