"""Helps to import the bag libraries late, since a robot that records nothing does not need them."""

import contextlib
from collections.abc import Iterator

from rei_core import InputError

INSTALL_COMMAND = 'pip install "mcap>=1.6" "rosbags>=0.11"'
"""The command that installs the libraries that bags need."""


@contextlib.contextmanager
def late_import() -> Iterator[None]:
    """Turns a failed import in this block into an error that says what to install."""
    try:
        yield
    except ImportError as error:
        missing = (error.name or "a missing library").partition(".")[0]
        raise InputError(f"bags need {missing}: {INSTALL_COMMAND}") from error
