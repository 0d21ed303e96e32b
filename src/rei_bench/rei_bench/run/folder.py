"""A run's folder: who may write to it, and whether a run in it may be carried on."""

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
"""What a resumed run may change. The data and the answers may move, as their hashes are kept."""
IMPLIED_OPTIONS: dict[str, Any] = {"protocol": "rei", "ask_below": ASK_BELOW}
"""What a run had if its manifest is from before these options."""

_FIRST_FILES = (BAG, f"{MANIFEST_FILE}.part", ".rei-*.part")
"""What a run leaves if it is killed before its manifest is in place: a bag and a draft."""
_LOCK_SECONDS = 30.0
"""The nodes of a run whose command was killed take a moment to end."""


def check_free(out: Path, resume: bool) -> None:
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
    """Creates the folder and keeps it for this process, until the descriptor is closed."""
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
    old = {**IMPLIED_OPTIONS, **old} if old else old
    changed = [
        f"{name} was {old[name]!r} and is now {value!r}"
        for name, value in new.items()
        if name not in FREE_OPTIONS and old.get(name, value) != value
    ]
    if changed:
        raise InputError(f"cannot resume {out} with other options: {'; '.join(changed)}")
