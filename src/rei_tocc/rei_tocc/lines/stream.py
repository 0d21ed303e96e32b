"""Splits a stream into JSON records as it arrives.

Records may be one to a line, indented over several lines, or inside an array. A syntax error
affects only the record that it is in.
"""

import codecs
import io
import json
import math
import re
import select
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, BinaryIO, NamedTuple

from rei_tocc.lines.records import NOT_TEXT

MAX_RECORD_LENGTH = 1_000_000
_CHUNK_BYTES = 1 << 16
_PATIENCE_SECONDS = 0.2
"""How long to wait on a pipe for the line after an incomplete one.

That next line shows whether the record is broken or continues.
"""
_TOKEN = re.compile(r'"(?:[^"\\]|\\.?)*+"?|[\[\]{}]|[^\s,"\[\]{}]+')
_BRACKETS_ALONE = re.compile(r"\s*(\[|\{|\[\s*\{)\s*")
_DEPTH = {"{": 1, "[": 1, "}": -1, "]": -1}


class Record(NamedTuple):
    """One record: its parsed `value`, or else a `fault` that says why it cannot be parsed."""

    line: int
    """The line on which the record starts, or on which its fault is."""
    value: Any = None
    fault: str = ""


def read_records(source: BinaryIO) -> Iterator[Record]:
    """Yields each record as soon as its last line has been read."""
    lines, multiline = _Lines(source), _MultilineRecord()
    while (line := lines.take()) is not None:
        if not line.strip():
            continue
        whole = _parsed(line, lines.number)
        if multiline.is_broken_by(line, whole):
            yield from multiline.cut_short()
        if multiline.in_progress or (whole.fault and _opens_a_record(line, lines)):
            yield from multiline.feed(line, lines.number)
        elif isinstance(whole.value, list) and any(isinstance(one, dict) for one in whole.value):
            yield from (Record(whole.line, one) for one in whole.value)
        else:
            yield whole
    yield from multiline.cut_short()
    if multiline.array_line:
        yield Record(multiline.array_line, fault="bad JSON: the array that starts here has no end")


class _Lines:
    """Reads decoded lines. An overlong line is cut just past the limit, to save memory."""

    def __init__(self, source: BinaryIO) -> None:
        self.number = 0
        self._source = source
        self._read = getattr(source, "read1", source.read)
        self._decoder: io.IncrementalNewlineDecoder | None = None
        self._complete: deque[str] = deque()
        self._partial, self._ended = "", False

    def take(self) -> str | None:
        """Returns the next line, or None at the end of the stream."""
        while not (self._complete or self._ended):
            self._fill()
        self.number += 1
        return self._complete.popleft() if self._complete else None

    def peek(self) -> str:
        """Returns the start of the next line that is not blank, if that comes promptly."""
        while not (text := next(filter(str.strip, chain(self._complete, [self._partial])), "")):
            if self._ended or len(self._complete) > _CHUNK_BYTES or not self._has_more():
                break
            self._fill()
        return text

    def _has_more(self) -> bool:
        try:
            return bool(select.select([self._source], [], [], _PATIENCE_SECONDS)[0])
        except (OSError, TypeError, ValueError):
            return True  # It is in memory.

    def _fill(self) -> None:
        data = self._read(_CHUNK_BYTES)
        if self._decoder is None:
            data += self._read(1) if data in (b"\xff", b"\xfe") else b""
            wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            encoding, errors = ("utf-16", "replace") if wide else ("utf-8", "surrogateescape")
            inner = codecs.getincrementaldecoder(encoding)(errors)
            self._decoder = io.IncrementalNewlineDecoder(inner, translate=True)
        self._ended = not data
        # Files that were joined together have a byte-order mark in the middle too.
        text = self._partial + self._decoder.decode(data, self._ended).replace("\ufeff", " ")
        *complete, self._partial = (line[: MAX_RECORD_LENGTH + 1] for line in text.split("\n"))
        self._complete += [*complete, self._partial] if self._ended else complete


@dataclass
class _MultilineRecord:
    """Collects a record that spans several lines, and tracks the array that it may be in."""

    array_line: int = 0
    _parts: list[str] = field(default_factory=list)
    _first_line: int = 0
    _last_line: int = 0
    _length: int = 0
    _depth: int = 0
    _indent: int = 0
    _is_indented: bool = False
    _stands_alone: bool = False
    """Whether its first line has only brackets, so that its last line will have only brackets."""
    _last_mark: str = ""

    @property
    def in_progress(self) -> bool:
        return bool(self._depth or self.array_line)

    def is_broken_by(self, line: str, whole: Record) -> bool:
        """Returns whether a line cannot continue the record in progress."""
        if not self._depth:
            return False
        if isinstance(whole.value, dict) and "turns" in (k.strip().lower() for k in whole.value):
            return True
        if _indent(line) > self._indent or line.lstrip().startswith(("}", "]", '"', ",")):
            return False
        # In a record with no indentation at all, any item of a list may start a line.
        return self._is_indented or self._last_mark not in "[,:"

    def feed(self, line: str, number: int) -> Iterator[Record]:
        """Takes the next line, and yields the records that it completes."""
        if len(line) > MAX_RECORD_LENGTH and not self._depth:
            yield _parsed(line, number)
            return
        start, indent = 0, _indent(line)
        self._is_indented |= indent > self._indent
        if self._depth and self._stands_alone and self._is_indented:
            # The last line ends the record even if a fault has upset the count of brackets.
            ends = indent == self._indent and line.strip() in ("}", "},")
            self._depth = 1 if ends else self._depth
        for token in _TOKEN.finditer(line):
            if self._depth:
                self._depth += _DEPTH.get(token[0], 0)
                if not self._depth:
                    self._keep(line[start : token.end()], number)
                    yield self._finish()
            elif token[0] == ("]" if self.array_line else "["):
                self.array_line = 0 if self.array_line else number
            elif token[0] in ("{", "["):
                start = token.start()
                self._begin(line, number, start, indent)
            else:
                fault = f"bad JSON at column {token.start() + 1}: a record must be a JSON object"
                yield Record(number, fault=fault)
                return
        if self._depth:
            self._keep(line[start:], number)
            self._last_mark = line.rstrip()[-1]

    def cut_short(self) -> Iterator[Record]:
        """Ends the record in progress, if any, and yields it with its fault."""
        if self._depth:
            yield self._finish()

    def _begin(self, line: str, number: int, start: int, indent: int) -> None:
        self._parts, self._length, self._depth = [" " * min(start, 1000)], 0, 1
        self._first_line = self._last_line = number
        self._indent, self._is_indented = indent, False
        self._stands_alone = bool(_BRACKETS_ALONE.fullmatch(line, start))

    def _keep(self, text: str, number: int) -> None:
        text = "\n" * min(number - self._last_line, MAX_RECORD_LENGTH) + text
        if self._length <= MAX_RECORD_LENGTH:
            self._parts.append(text)
        self._length, self._last_line = self._length + len(text), number

    def _finish(self) -> Record:
        self._depth = 0
        return _parsed("".join(self._parts), self._first_line)


def _opens_a_record(line: str, lines: _Lines) -> bool:
    """Returns whether an incomplete line starts a multi-line record, and is not just broken."""
    if _BRACKETS_ALONE.fullmatch(line):
        return True
    if len(line) > MAX_RECORD_LENGTH or not line.lstrip().startswith(("{", "[")):
        return False
    try:
        json.loads(line)
    except json.JSONDecodeError as error:
        if error.pos >= len(line.rstrip()):
            following = lines.peek()
            in_array = line.lstrip().startswith("[") and line.rstrip().endswith(("},", "}"))
            goes_on = following.lstrip().startswith(('"', "}", "]"))
            return in_array or goes_on or _indent(following) > _indent(line)
    except (RecursionError, ValueError):
        pass
    return False


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _parsed(text: str, line: int) -> Record:
    if len(text) > MAX_RECORD_LENGTH:
        return Record(line, fault=f"it is longer than the limit of {MAX_RECORD_LENGTH} characters")
    if found := NOT_TEXT.search(text):
        line += text.count("\n", 0, found.start())
        return Record(line, fault="it is not UTF-8; save the file as UTF-8")
    try:
        return Record(line, json.loads(text, parse_constant=str, parse_float=_number))
    except json.JSONDecodeError as error:
        curly = text[error.pos : error.pos + 1] in ("\u201c", "\u201d")
        cause = "JSON's own quotes must be straight" if curly else error.msg
        return Record(line + error.lineno - 1, fault=f"bad JSON at column {error.colno}: {cause}")
    except (RecursionError, ValueError):
        return Record(line, fault="bad JSON: it is nested too deeply or has too long a number")


def _number(text: str) -> float | str:
    """Parses a float, but keeps one such as 1e999 as text, since JSON cannot write infinity."""
    return number if math.isfinite(number := float(text)) else text
