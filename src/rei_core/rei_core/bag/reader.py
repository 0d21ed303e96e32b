"""Reads any rosbag2 from its storage files alone, so it needs no metadata and no index."""

import contextlib
import re
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from rei_core import InputError, describe
from rei_core.bag.layout import BAG_FOLDER, METADATA_FILE, StoredMessage
from rei_core.bag.libraries import late_import
from rei_core.bag.mcap_file import Damage
from rei_core.bag.storage import ChannelFilter, read_mcap, read_sqlite

_READERS: dict[str, Callable[[Path, ChannelFilter], Iterator[StoredMessage | Damage]]] = {
    ".mcap": read_mcap,
    ".db3": read_sqlite,
}
_COMPRESSED = ".zstd"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


class DamagedBagError(InputError):
    """A bag is damaged in the middle, so messages are missing between those that can be read."""


def read_stored(path: Path, wanted: ChannelFilter = lambda _: True) -> Iterator[StoredMessage]:
    """Yields the messages of a bag, whether or not its writer closed it.

    An unfinished or damaged end is skipped without an error.

    Args:
        path: A bag's folder, the folder of a run or a recording, or one .mcap or .db3 file.
        wanted: Returns whether to read a channel. By default all are read.

    Raises:
        DamagedBagError: The bag is damaged in the middle. `salvage` can read past that.
        InputError: There is no readable bag at `path`.
    """
    for found in salvage(path, wanted):
        if isinstance(found, StoredMessage):
            yield found
        elif not found.start:
            raise InputError(f"cannot read the bag in {path}: it does not start as MCAP does")
        elif not found.is_at_end:
            raise DamagedBagError(f"cannot read the bag in {path}: {found}")


def salvage(path: Path, wanted: ChannelFilter = lambda _: True) -> Iterator[StoredMessage | Damage]:
    """Is like `read_stored`, but yields each `Damage` among the messages, and reads past it."""
    with bag_errors(path):
        for file in _storage_files(path):
            with _unpacked(file) as plain:
                for found in _READERS[plain.suffix](plain, wanted):
                    yield _decompressed(found) if isinstance(found, StoredMessage) else found


@contextlib.contextmanager
def bag_errors(path: Path) -> Iterator[None]:
    """Turns any exception in this block into an `InputError` that says the bag cannot be read."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"cannot read the bag in {path}: {describe(error)}") from error


def _storage_files(path: Path) -> list[Path]:
    """Returns the files of a bag in the order of their writing."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if path.is_file():
        if _plain_name(path).suffix not in _READERS:
            raise InputError(f"{path} is no bag; give a bag's folder, or an .mcap or .db3 file")
        return [path]
    for folder in filter(Path.is_dir, (path / BAG_FOLDER, path)):
        # A recorder that was killed while it compressed a file leaves both versions of it. The
        # uncompressed one is complete, so it is preferred.
        files = {_plain_name(file): file for file in sorted(folder.iterdir(), reverse=True)}
        if names := [name for name in files if name.suffix in _READERS]:
            return [files[name] for name in sorted(names, key=_split_order)]
        if (folder / METADATA_FILE).exists():
            raise InputError(f"cannot read the bag in {folder}: it has no .mcap or .db3 file")
    raise InputError(f"{path} holds no bag")


def _plain_name(file: Path) -> Path:
    return Path(file.name.removesuffix(_COMPRESSED))


def _split_order(name: Path) -> list[str | int]:
    """Returns a sort key that puts day_2.mcap before day_10.mcap."""
    parts = re.split(r"([0-9]+)", name.stem)
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


@contextlib.contextmanager
def _unpacked(file: Path) -> Iterator[Path]:
    """Yields the path of the file, or of a temporary uncompressed copy if rosbag2 compressed it."""
    if file.suffix != _COMPRESSED:
        yield file
        return
    with late_import():
        import zstandard
    with tempfile.TemporaryDirectory() as folder:
        plain = folder / _plain_name(file)
        with file.open("rb") as source, plain.open("wb") as target:
            zstandard.ZstdDecompressor().copy_stream(source, target)
        yield plain


def _decompressed(stored: StoredMessage) -> StoredMessage:
    """Undoes rosbag2's per-message compression. CDR data never starts with zstd's magic number."""
    if not stored.data.startswith(_ZSTD_MAGIC):
        return stored
    with late_import():
        import zstandard
    frame = zstandard.ZstdDecompressor().decompressobj()
    return stored._replace(data=frame.decompress(stored.data))
