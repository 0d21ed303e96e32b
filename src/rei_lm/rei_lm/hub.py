"""Reads pretrained files from a folder, from Hugging Face's cache, or else from the hub."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from huggingface_hub import try_to_load_from_cache

T = TypeVar("T")


def snapshot(hub_id: str) -> Path | None:
    """Returns a model's folder in the cache, whose name is the revision, or None if it has none."""
    path = try_to_load_from_cache(hub_id, "config.json")
    return Path(path).parent if isinstance(path, str) else None


def read_pretrained(source: str, read: Callable[[str], T]) -> T:
    """Calls `read` on a model's files, and returns its result.

    After the first download nothing touches the network, and the revision stays the same.

    Args:
        source: A folder, or the id of a model on the hub.
        read: Loads the model from a folder or an id, as `from_pretrained` does. It is given a
            folder whenever there is one, because with an id the hub's client sends telemetry
            requests even under `local_files_only`.
    """
    if (folder := Path(source).expanduser()).exists():
        return read(str(folder))
    with suppress(OSError, ValueError):  # A download may have broken off.
        if cached := snapshot(source):
            return read(str(cached))
    return read(source)
