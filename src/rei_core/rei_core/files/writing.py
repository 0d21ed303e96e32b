"""Writes a file atomically, so that a reader sees either all of it or none of it."""

import contextlib
import errno
import os
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from rei_core.errors import InputError


@contextlib.contextmanager
def atomic_write(path: Path, *, overwrite: bool = True) -> Iterator[Path]:
    """Yields a temporary path to write to, and moves that file to `path` when the block ends.

        with atomic_write(folder / "manifest.json") as draft:
            draft.write_text(text, "utf-8")

    If the block raises, `path` stays as it was and the temporary file is deleted. A process that
    is killed may leave the temporary file behind, as `.rei-*.part` beside `path`. Nothing is
    synced to the disk, so this protects against a crash of the process, and not a power cut.

    Args:
        path: Where the file is to appear. Its folder must exist.
        overwrite: Whether to replace an existing file. If it is false and several processes write
            at once, the first to finish wins.

    Raises:
        FileExistsError: `overwrite` is false, and `path` exists when the block ends.
        OSError: The file cannot be moved into place.
    """
    draft = path.with_name(f".rei-{uuid.uuid4().hex[:16]}.part")
    try:
        yield draft
        if overwrite:
            draft.replace(path)
        else:
            _publish_if_absent(draft, path)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def _publish_if_absent(draft: Path, path: Path) -> None:
    try:
        os.link(draft, path)  # Unlike a rename, this fails if the name is taken.
    except OSError:
        if os.path.lexists(path):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(path)) from None
        draft.rename(path)  # Some file systems, such as FAT, have no hard links.


@contextlib.contextmanager
def new_file(path: Path) -> Iterator[TextIO]:
    """Opens a UTF-8 text file that a user asked for, such as the `--out` of a command.

    The file appears only when the block ends without an error (see `atomic_write`). A leading `~`
    is expanded, missing folders are created, and line endings are written as they are given.

    Raises:
        InputError: `path` exists already, or cannot be written.
    """
    path = path.expanduser()
    if os.path.lexists(path):
        raise InputError(f"{path} exists already, and rei never overwrites anything")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with (
            atomic_write(path, overwrite=False) as draft,
            draft.open("x", encoding="utf-8", newline="") as file,
        ):
            yield file
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
