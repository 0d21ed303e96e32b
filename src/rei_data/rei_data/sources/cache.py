"""Keeps parsed data sets in the user's cache folder, never beside their data."""

import contextlib
import hashlib
from collections.abc import Callable
from pathlib import Path

import msgspec
import platformdirs

import rei_core
from rei_core.files import atomic_write
from rei_data.episode import Dataset


def cached(
    source: object, fingerprint: object, parse: Callable[[], Dataset], write: bool = True
) -> Dataset:
    """Returns the cached data set of a source, or else calls `parse` and caches the result.

    An entry is used only while the fingerprint and the code of rei_data and rei_core are unchanged.
    A cache that cannot be read or written is no error, and costs only time.

    Args:
        source: What is parsed. Its `repr` decides the name of the cache file.
        fingerprint: A value whose `repr` changes whenever the source does.
        parse: Reads the source.
        write: Whether a new result may be saved.
    """
    folder = platformdirs.user_cache_path("rei")
    path = folder / f"{_digest(source)[:24]}.msgpack"
    stamp = _digest([fingerprint, _source_code()]).encode()
    with contextlib.suppress(OSError, msgspec.DecodeError):
        data = path.read_bytes()
        if data.startswith(stamp):
            return msgspec.msgpack.decode(data[len(stamp) :], type=Dataset)
    dataset = parse()
    if not write:
        return dataset
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        with atomic_write(path) as draft:
            draft.write_bytes(stamp + msgspec.msgpack.encode(dataset))
    return dataset


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()


def _source_code() -> list[bytes]:
    core = Path(rei_core.__file__).parent
    paths = [*Path(__file__).parents[1].rglob("*.py"), *core.rglob("*.py"), *core.glob("data/*")]
    return [path.read_bytes() for path in sorted(paths)]
