"""Guards a run's folder against being overwritten, shared, or resumed with other options."""

import fcntl
import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rei_core import InputError
from rei_core.bag import BAG_FOLDER
from rei_tocc import ASK_BELOW

BAG = BAG_FOLDER
MANIFEST_FILE = "manifest.json"
FREE_OPTIONS = frozenset(
    {"out", "resume", "namespace", "discovery", "dataset", "thor_build", "concurrency"}
    | {"timeout", "thor_timeout", "request_timeout", "cache", "answers"}
)
"""The options that a resumed run may change. Data and answers are compared by digest instead."""
IMPLIED_OPTIONS: dict[str, Any] = {"protocol": "rei", "ask_below": ASK_BELOW}
"""The values that a run had if its manifest is older than these options."""

_FIRST_FILES = (BAG, f"{MANIFEST_FILE}.part", ".rei-*.part")
"""These are all that a run leaves if it is killed before its manifest is in place."""
_LOCK_SECONDS = 30.0
"""How long to wait for the lock, since the nodes of a killed run take a moment to end."""


def check_free(out: Path, resume: bool) -> None:
    """Raises `InputError` unless the folder is new or empty, or holds the run to be resumed."""
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    is_run = out.is_dir() and (
        (out / MANIFEST_FILE).exists()
        or all(any(map(path.match, _FIRST_FILES)) for path in out.iterdir())
    )
    if not (resume and is_run):
        advice = "; to carry that run on, add --resume" if is_run else ""
        raise InputError(f"{out} exists already, and a run never overwrites anything{advice}")


def lock(out: Path) -> int:
    """Creates and locks the folder, and returns the descriptor that holds the lock until closed.

    The lock is on the folder itself, so it adds no file and also excludes release 7707a0d. filelock
    cannot do that, because it locks only regular files.
    """
    out.mkdir(parents=True, exist_ok=True)
    descriptor, deadline = os.open(out, os.O_RDONLY), time.monotonic() + _LOCK_SECONDS
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() < deadline:
                time.sleep(0.1)
                continue
            os.close(descriptor)
            raise InputError(f"another run is writing to {out}") from None
        except OSError:
            pass  # Some network file systems have no locks.
        return descriptor


def check_same_options(out: Path, old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
    """Raises `InputError` if an option that is not in `FREE_OPTIONS` has changed."""
    old = {**IMPLIED_OPTIONS, **old} if old else old
    changed = [
        f"{name} was {old[name]!r} and is now {value!r}"
        for name, value in new.items()
        if name not in FREE_OPTIONS and old.get(name, value) != value
    ]
    if changed:
        raise InputError(f"cannot resume {out} with other options: {'; '.join(changed)}")
