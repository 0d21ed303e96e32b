"""Finds what a sweep's folder holds already: merged runs, and the shards of unfinished ones."""

import contextlib
import re
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from rei_bench.bag.episodes import StoredRun
from rei_bench.run import folder
from rei_bench.run.manifest import Manifest, read_copy
from rei_core import InputError
from rei_core.bag import METADATA_FILE

SHARDS_FOLDER = ".shards"

_SHARD_NAME = re.compile(r"\d{1,6}-of-([1-9]\d{0,5})", re.ASCII)


@dataclass(frozen=True)
class BegunRun:
    """A finished or unfinished run that was found in a sweep's folder."""

    name: str
    manifest: Manifest
    """The run's own manifest, or else that of one of its shards."""
    shards: int
    """How many shards it was split into, or 0 for a run that needs no merging."""


def begun_runs(root: Path) -> list[BegunRun]:
    """Returns the runs that have begun, whatever they are called. The finished ones come first."""
    found = [_begun(root, name) for name in sorted(_names(root) | _names(root / SHARDS_FOLDER))]
    return sorted(filter(None, found), key=lambda run: bool(run.shards))


def taken_names(root: Path) -> set[str]:
    """Returns the names under which the folder holds anything besides a sweep's logs."""
    names = {name for name in _names(root) if not _is_empty_folder(root / name)}
    all_shards = root / SHARDS_FOLDER
    return names | {name for name in _names(all_shards) if not _has_only_logs(all_shards / name)}


def is_closed(run: Path) -> bool:
    """Returns whether a folder holds a bag that has been written to its end."""
    return (run / folder.BAG / METADATA_FILE).exists()


def remove_stale_logs(root: Path) -> None:
    """Removes what is left of shards that never began, such as those that found no server."""
    all_shards = root / SHARDS_FOLDER
    with contextlib.suppress(OSError):
        for name in _names(all_shards):
            if _has_only_logs(all_shards / name):
                shutil.rmtree(all_shards / name)
        all_shards.rmdir()


def _begun(root: Path, name: str) -> BegunRun | None:
    parent = root / SHARDS_FOLDER / name
    shards = [
        (int(match[1]), manifest)
        for shard in sorted(_names(parent))
        if (match := _SHARD_NAME.fullmatch(shard)) and (manifest := _manifest(parent / shard))
    ]
    if (own := _manifest(root / name)) and (is_closed(root / name) or not shards):
        return BegunRun(name, own, 0)
    if not shards:
        return None
    ((count, _),) = Counter(count for count, _ in shards).most_common(1)
    # The oldest rei wrote the fewest options, and the run must go on as that one began it.
    oldest = min((manifest for _, manifest in shards), key=lambda one: len(one.options))
    oldest.options["shard"] = ""
    return BegunRun(name, oldest, count)


def _manifest(run: Path) -> Manifest | None:
    with contextlib.suppress(InputError, OSError):
        return read_copy(run) or StoredRun(run / folder.BAG).manifest
    return None


def _names(parent: Path) -> set[str]:
    return {path.name for path in parent.iterdir()} - {SHARDS_FOLDER} if parent.is_dir() else set()


def _is_empty_folder(path: Path) -> bool:
    with contextlib.suppress(OSError):
        return not any(path.iterdir())
    return False


def _has_only_logs(parent: Path) -> bool:
    return parent.is_dir() and all(
        p.suffix == ".log" or _is_empty_folder(p) for p in parent.iterdir()
    )
