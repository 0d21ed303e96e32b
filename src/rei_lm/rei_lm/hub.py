"""Pretrained files from a folder, from Hugging Face's cache, or else from the hub."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from huggingface_hub import try_to_load_from_cache

T = TypeVar("T")


def snapshot(hub_id: str) -> Path | None:
    """The model's folder in the cache. Its name is the revision."""
    path = try_to_load_from_cache(hub_id, "config.json")
    return Path(path).parent if isinstance(path, str) else None


def read_pretrained(source: str, read: Callable[[str], T]) -> T:
    """After the first download nothing touches the network, and the revision stays the same.

    `read` gets a folder wherever there is one: given an id, the hub's client sends telemetry
    requests even with `local_files_only`.
    """
    if (folder := Path(source).expanduser()).exists():
        return read(str(folder))
    with suppress(OSError, ValueError):  # A download may have broken off.
        if cached := snapshot(source):
            return read(str(cached))
    return read(source)
