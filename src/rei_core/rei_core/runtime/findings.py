"""What `rei doctor` reports. Any package may make findings, so their type is here."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from rei_core.errors import describe


class Finding(NamedTuple):
    subject: str
    state: Literal["ok", "FAILED", "absent"]
    """Only a part that is optional can be absent."""
    detail: str
    remedy: str = ""


def run_check(subject: str, run: Callable[[], str], remedy: str) -> Finding:
    """`run` returns what it found, or raises. One check's failure never stops the next."""
    try:
        return Finding(subject, "ok", run())
    except Exception as error:
        return Finding(subject, "FAILED", describe(error), remedy)
