"""Reads a user's text file, with errors that name the file and the line."""

import codecs
from pathlib import Path

from rei_core.errors import InputError

MAX_FILE_BYTES = 512 * 2**20
"""The default limit on the size of a file that `read_text` reads."""


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    """Returns the text of a file that a user gave.

    Args:
        path: A file or a pipe, in UTF-8, or in UTF-16 with a byte-order mark.
        limit: The greatest size that is accepted, in bytes.

    Raises:
        InputError: The file cannot be read, is too large, or has another encoding.
    """
    try:
        if (size := path.stat().st_size) > limit:
            raise InputError(f"{path} has {size >> 20} MiB; the limit is {limit >> 20}")
        with path.open("rb") as file:
            data = file.read(size or limit + 1)  # A pipe or a device reports a size of 0.
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > limit:
        raise InputError(f"{path} has over {limit >> 20} MiB, which is the limit")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8; save the file as UTF-8") from None
