"""What a node's process and whatever starts it agree on."""

import os

EXIT_FAILED = 1
EXIT_BAD_INPUT = 2
"""The process has told the user what is wrong, so nobody need say more."""
EXIT_INTERRUPTED = 130

PARENT_VARIABLE = "REI_PARENT_PID"
"""A node that finds this in its environment ends when that process is no longer its parent."""
RESPAWN_SECONDS = 1.0


def child_environment() -> dict[str, str]:
    return {"PYTHONUNBUFFERED": "1", PARENT_VARIABLE: str(os.getpid())}


def is_orphan() -> bool:
    parent = os.environ.get(PARENT_VARIABLE, "")
    return parent.isdecimal() and int(parent) != os.getppid()
