"""A run's folder: who may write to it, and whether a run in it may be carried on."""

import contextlib
import fcntl
import json
import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rei_bench.bag.episodes import StoredRun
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

_LOCK_SECONDS = 30.0
"""The nodes of a run whose command was killed take a moment to end."""
_OLD_GROUNDED_FILES = tuple(
    f"rei_tocc/{name}"
    for name in (
        "aliases.txt",
        "foreign.txt",
        "grounded.safetensors",
        "hazards.txt",
        "phrases.toml",
    )
)
"""Release 7707a0d listed these for a run with any resolver, though only `grounded` read them."""


def check_free(out: Path, resume: bool) -> None:
    ours = {BAG, MANIFEST_FILE, f"{MANIFEST_FILE}.part"}
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    is_run = out.is_dir() and (
        (out / MANIFEST_FILE).exists() or {path.name for path in out.iterdir()} <= ours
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


def stored_manifest(out: Path) -> dict[str, Any]:
    """Returns the manifest's copy, which needs no bag reader. It is empty if there is none."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        manifest: dict[str, Any] = json.loads((out / MANIFEST_FILE).read_bytes())
        return manifest if isinstance(manifest["options"], dict) else {}
    return {}


def stored_options(out: Path) -> dict[str, Any]:
    """Returns the options that a run had. They are empty if it had not begun."""
    if not (path := out / MANIFEST_FILE).is_file():
        return {}
    try:
        # A power cut may have left the copy as zeros.
        return dict((stored_manifest(out) or StoredRun(out / BAG).manifest)["options"])
    except InputError:
        raise InputError(f"{path} is not the manifest of a run") from None


def write_manifest(out: Path, manifest: Mapping[str, Any]) -> None:
    draft = out / f"{MANIFEST_FILE}.part"
    draft.write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")
    draft.replace(out / MANIFEST_FILE)


def check_same_options(out: Path, old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
    old = {**IMPLIED_OPTIONS, **old} if old else old
    changed = [
        f"{name} was {old[name]!r} and is now {value!r}"
        for name, value in new.items()
        if name not in FREE_OPTIONS and old.get(name, value) != value
    ]
    if changed:
        raise InputError(f"cannot resume {out} with other options: {'; '.join(changed)}")


def check_same_run(out: Path, old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
    """Two manifests must agree in all that decides outcomes."""
    check_same_options(out, old["options"], new["options"])
    changed = ["the dataset"] * (old["dataset"]["sha256"] != new["dataset"]["sha256"])
    changed += ["the answers"] * (old.get("answers") != new.get("answers"))
    changed += [
        f"the model's {key}"
        for key in ("revision", "dtype", "chooses_by")
        if old["model"].get(key) != new["model"].get(key)
    ]
    unused = () if old["options"]["method"] == "grounded" else _OLD_GROUNDED_FILES
    listed = {name: was for name, was in old["prompts"].items() if name not in unused}
    changed += [name for name, was in listed.items() if new["prompts"].get(name) != was]
    if changed:
        raise InputError(f"cannot resume {out}: {' and '.join(changed)} changed since it began")
