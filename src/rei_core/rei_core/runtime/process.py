"""The exit codes and environment variables that a node shares with the process that starts it."""

import os

EXIT_FAILED = 1
"""The exit code for any failure other than bad input."""
EXIT_BAD_INPUT = 2
"""The exit code for bad input. The process has already told the user what is wrong."""
EXIT_INTERRUPTED = 130
"""The exit code after Ctrl-C or another signal to stop."""

PARENT_VARIABLE = "REI_PARENT_PID"
"""The variable that has the parent's process id. A node exits when that parent is gone."""
RESPAWN_SECONDS = 1.0


def child_environment() -> dict[str, str]:
    """Returns the variables that make a child node write unbuffered, and exit with this process."""
    return {"PYTHONUNBUFFERED": "1", PARENT_VARIABLE: str(os.getpid())}


def is_orphan() -> bool:
    """Returns whether the process named in `PARENT_VARIABLE` is no longer this one's parent."""
    parent = os.environ.get(PARENT_VARIABLE, "")
    return parent.isdecimal() and int(parent) != os.getppid()
