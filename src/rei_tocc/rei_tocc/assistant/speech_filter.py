"""Shortens overlong speech and works out its age, before the memory node passes it on."""

from rei_core import MAX_TURN_LENGTH
from rei_tocc.parse.loops import without_loops
from rei_tocc.phrases import fixed_phrase_kind

_EARLIEST_DATE = 1e9
"""A time below this is no calendar date: it counts from a boot or a simulation's start."""


def shortened(text: str) -> str:
    """Shortens a text that is over the length limit, if it is a stop or a call for help.

    A recogniser may repeat "stop" thousands of times, and that must still stop the robot. Any other
    text is returned unchanged.
    """
    if len(text) <= MAX_TURN_LENGTH:
        return text
    start = without_loops(text[:MAX_TURN_LENGTH].rpartition(" ")[0])
    return start if fixed_phrase_kind(start) in ("stop", "alert") else text


def age_of(stamp: float, now: float) -> float:
    """Returns the seconds since a stamp, or 0 for one that is unset or from another clock."""
    comparable = stamp > 0 and (stamp < _EARLIEST_DATE) == (now < _EARLIEST_DATE)
    return max(now - stamp, 0.0) if comparable else 0.0
