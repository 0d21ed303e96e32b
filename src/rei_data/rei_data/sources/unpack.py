"""Unpacks archives that are not trusted: only plain files, inside one folder, up to a size."""

import gzip
import shutil
import tarfile
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from rei_core import InputError

MAX_UNPACKED_BYTES = 32 * 2**30
MAX_FILES = 500_000


def unpack_tar(archive: Path, folder: Path, wanted: Sequence[str]) -> None:
    """Unpacks the files of a `.tar.gz` that are at or under the paths in `wanted`.

    The archive's one top folder is stripped, and `wanted` is relative to it.
    """
    sizes = []
    with gzip.open(archive) as stream:
        with tarfile.open(fileobj=stream, mode="r|") as tar:
            for member in tar:
                name = PurePosixPath(*_checked(member.name).parts[1:])
                if member.isdir() or not any(name.is_relative_to(path) for path in wanted):
                    continue
                if not (member.isfile() and (source := tar.extractfile(member))):
                    raise InputError(f"{member.name!r} in it is a link or a device")
                sizes.append(member.size)
                _check_size(sizes)
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with (folder / name).open("wb") as target:
                    shutil.copyfileobj(source, target)
        while stream.read(2**20):  # The checksum comes last.
            pass


def unpack_7z(archive: Path, folder: Path) -> None:
    """Unpacks a whole 7z archive, after checking every entry in it."""
    import py7zr

    with py7zr.SevenZipFile(archive) as opened:
        entries = opened.list()
        for entry in entries:
            _checked(entry.filename)
            if not (entry.is_file or entry.is_directory) or entry.is_symlink:
                raise InputError(f"{entry.filename!r} in it is a link or a device")
        _check_size([entry.uncompressed for entry in entries])
        opened.extractall(folder)


def _checked(name: str) -> PurePosixPath:
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts:
        raise InputError(f"{name!r} in it would lie outside the folder")
    return path


def _check_size(sizes: Sequence[int]) -> None:
    if len(sizes) > MAX_FILES or sum(sizes) > MAX_UNPACKED_BYTES:
        raise InputError(
            f"it is over the limit of {MAX_FILES} files or {MAX_UNPACKED_BYTES >> 30} GiB"
        )
