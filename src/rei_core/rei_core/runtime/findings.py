"""The results that `rei doctor` reports. They are defined here because any package may add some."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from rei_core.errors import describe


class Finding(NamedTuple):
    """The result of one check of `rei doctor`."""

    subject: str
    """What was checked."""
    state: Literal["ok", "FAILED", "absent"]
    """The outcome. Only an optional part can be "absent"."""
    detail: str
    """What the check found, or its error."""
    remedy: str = ""
    """What the user can do about it."""


def run_check(subject: str, run: Callable[[], str], remedy: str) -> Finding:
    """Calls `run`, and returns its text as an "ok" finding or its exception as a "FAILED" one.

    It does not raise, so that one failed check does not prevent the next.
    """
    try:
        return Finding(subject, "ok", run())
    except Exception as error:
        return Finding(subject, "FAILED", describe(error), remedy)
