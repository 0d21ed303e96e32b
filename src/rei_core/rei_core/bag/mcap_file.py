"""Reads the records of an MCAP file that may have been truncated, padded or damaged.

The mcap library stops at the first fault, and cannot tell an unfinished end from damage in the
middle. So this module reads the file record by record, and verifies each chunk's checksum.
"""

import contextlib
import mmap
import re
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from rei_core.bag.libraries import late_import

SCHEMA, CHANNEL, MESSAGE = 3, 4, 5
MAX_RECORD_BYTES = 2**30
"""A record or an unpacked chunk that claims to be larger is taken to be damaged."""

_MAGIC = b"\x89MCAP0\r\n"
_HEADER, _CHUNK, _MESSAGE_INDEX, _ATTACHMENT, _METADATA, _DATA_END = 1, 6, 7, 9, 12, 15
_SKIPPED = (_HEADER, _MESSAGE_INDEX, _ATTACHMENT, _METADATA)
_FRAME = struct.Struct("<BQ")
"""A record's opcode and length."""
_CHUNK_HEAD = struct.Struct("<16xQII")
"""A chunk's unpacked size, its checksum, and the length of its compression's name."""
_COMPRESSION = re.compile(rb"\x04\x00\x00\x00zstd|\x03\x00\x00\x00lz4")
_COMPRESSION_AT = _CHUNK_HEAD.size - 4

Record = tuple[int, bytes]


class Damage(NamedTuple):
    """A range of bytes in an MCAP file that cannot be read."""

    start: int
    end: int
    is_at_end: bool
    """Whether nothing readable follows, as when the writer was killed or lost power."""

    def __str__(self) -> str:
        where = "at its end" if self.is_at_end else "in the middle"
        return f"it is damaged {where}, from byte {self.start:,} to byte {self.end:,}"


class _DamagedError(Exception):
    pass


def read_records(path: Path) -> Iterator[Record | Damage]:
    """Yields the schemas, channels and messages in order, and a `Damage` for each bad range."""
    with path.open("rb") as file:
        size, offset = path.stat().st_size, len(_MAGIC) * (file.read(len(_MAGIC)) == _MAGIC)
        is_chunked = False
        while offset < size:
            try:
                opcode, records = _read_at(file, offset, size, is_chunked)
            except _DamagedError:
                end = _next_chunk(file, offset + 1, size)
                file.seek(max(size - len(_MAGIC), offset + 1))
                yield Damage(offset, end, end == size and file.read(len(_MAGIC)) != _MAGIC)
                offset = end
                continue
            if opcode == _DATA_END:
                return
            offset, is_chunked = file.tell(), is_chunked or opcode == _CHUNK
            yield from records


def _read_at(
    file: BinaryIO, offset: int, size: int, is_chunked: bool = False
) -> tuple[int, list[Record]]:
    """Reads one record of the file, and returns its opcode and the records that it holds.

    `is_chunked` says that a chunk has come before it, so that it may be a message index.
    """
    file.seek(offset)
    if offset + _FRAME.size > size:
        raise _DamagedError
    opcode, length = _FRAME.unpack(file.read(_FRAME.size))
    if length > min(size - offset - _FRAME.size, MAX_RECORD_BYTES):
        raise _DamagedError
    body = file.read(length)
    if opcode == _CHUNK:
        return opcode, list(_records_in(_unpacked(body)))
    # One wrong bit can make a chunk look like a record of another kind.
    if _COMPRESSION.match(body, _COMPRESSION_AT) or (opcode == _DATA_END and length != 4):
        raise _DamagedError
    # An index has no checksum, and a wrong length would skip intact chunks. It states its size
    # twice, though: a channel's id of two bytes is followed by the size of the rest in four.
    fits_index = length == 6 + int.from_bytes(body[2:6], "little")
    if opcode == _MESSAGE_INDEX and not fits_index:
        raise _DamagedError
    # One wrong bit can also make an index, whose entries have 16 bytes, a schema or a message.
    if opcode in (SCHEMA, MESSAGE) and is_chunked and fits_index and length % 16 == 6:
        raise _DamagedError
    if opcode not in (SCHEMA, CHANNEL, MESSAGE, _DATA_END, *_SKIPPED):
        raise _DamagedError
    return opcode, [(opcode, body)] if opcode in (SCHEMA, CHANNEL, MESSAGE) else []


def _unpacked(chunk: bytes) -> bytes:
    with late_import():
        import lz4.frame
        import zstandard
    try:
        size, checksum, name_length = _CHUNK_HEAD.unpack_from(chunk)
        name = chunk[_CHUNK_HEAD.size : _CHUNK_HEAD.size + name_length]
        (length,) = struct.unpack_from("<Q", chunk, _CHUNK_HEAD.size + name_length)
        data = chunk[_CHUNK_HEAD.size + name_length + 8 :]
        if size > MAX_RECORD_BYTES or length != len(data) or name not in (b"zstd", b"lz4", b""):
            raise _DamagedError
        if name == b"zstd":
            data = zstandard.ZstdDecompressor().stream_reader(data).read(size + 1)
        elif name == b"lz4":
            data = lz4.frame.LZ4FrameDecompressor().decompress(data, size + 1)
    except (struct.error, zstandard.ZstdError, RuntimeError):
        raise _DamagedError from None
    # A checksum of 0 means that the writer did not compute one.
    if len(data) != size or checksum not in (0, zlib.crc32(data)):
        raise _DamagedError
    return data


def _records_in(data: bytes) -> Iterator[Record]:
    offset = 0
    while offset < len(data):
        if offset + _FRAME.size > len(data):
            raise _DamagedError
        opcode, length = _FRAME.unpack_from(data, offset)
        offset += _FRAME.size + length
        if offset > len(data):
            raise _DamagedError
        yield opcode, data[offset - length : offset]


def _next_chunk(file: BinaryIO, start: int, size: int) -> int:
    """Returns the offset of the next intact, compressed chunk, or else the size of the file."""
    lead = _FRAME.size + _COMPRESSION_AT
    with mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ) as view:
        offsets = [found.start() - lead for found in _COMPRESSION.finditer(view, start + lead)]
    for offset in offsets:
        with contextlib.suppress(_DamagedError):
            if _read_at(file, offset, size)[0] == _CHUNK:
                return offset
    return size
