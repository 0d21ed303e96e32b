"""Dialogues in and answers out, as JSON Lines. docs/resolve.md describes both."""

import codecs
import io
import json
import math
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, BinaryIO

from rei_core import (
    InputError,
    ReiError,
    Resolution,
    Status,
)
from rei_tocc.protocol import Resolver
from rei_tocc.records import NOT_TEXT, fields_of, read_request

MAX_LINE_LENGTH = 1_000_000

_BLANK: dict[str, Any] = {
    **dict.fromkeys(("id", "status", "instruction", "confidence")),
    "references": (),
    "question": None,
    "candidates": (),
    "goal": None,
    "requests": (),
    "missing": (),
    "stop": False,
}


def answer_lines(source: BinaryIO, resolver: Resolver) -> Iterator[dict[str, Any]]:
    """An answer for each line that is not blank, as soon as that line has been read."""
    for number, line in enumerate(_lines(source), start=1):
        if not line.strip():
            continue
        record: dict[str, Any] = {}
        try:
            record = _record(line)
            answer = _answer(resolver.resolve(*read_request(record)))
        except ReiError as error:
            answer = {"status": "error", "error": f"line {number}: {error}"}
        yield _BLANK | {"id": record.get("id")} | answer


def _lines(source: BinaryIO) -> Iterator[str]:
    """A line past the limit is cut just past it, so that it never fills the memory."""
    buffered = source if isinstance(source, io.BufferedReader) else io.BufferedReader(source)  # type: ignore[type-var]
    wide = buffered.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    encoding, errors = ("utf-16", "replace") if wide else ("utf-8", "surrogateescape")
    text = io.TextIOWrapper(buffered, encoding, errors)
    while rest := (line := text.readline(MAX_LINE_LENGTH + 1)):
        while rest and not rest.endswith("\n") and len(rest) > MAX_LINE_LENGTH:
            rest = text.readline(MAX_LINE_LENGTH + 1)
        # Files that were joined together have a byte-order mark in the middle too.
        yield line.removesuffix("\n").replace("\ufeff", " ")


def _record(line: str) -> dict[str, Any]:
    if len(line) > MAX_LINE_LENGTH:
        raise InputError(f"it is longer than the limit of {MAX_LINE_LENGTH} characters")
    if NOT_TEXT.search(line):
        raise InputError("it is not UTF-8; save the file as UTF-8")
    try:
        return fields_of(json.loads(line, parse_constant=str), "a line")
    except json.JSONDecodeError as error:
        curly = line[error.pos : error.pos + 1] in ("\u201c", "\u201d")
        cause = "JSON's own quotes must be straight" if curly else error.msg
        raise InputError(f"bad JSON at column {error.colno}: {cause}") from None
    except (RecursionError, ValueError):
        raise InputError("bad JSON: it is nested too deeply or has too long a number") from None


def _answer(resolution: Resolution) -> dict[str, Any]:
    def rounded(confidence: float) -> float | None:
        return None if math.isnan(confidence) else round(confidence, 3)

    answer: dict[str, Any] = {
        "status": resolution.status,
        "confidence": rounded(resolution.confidence),
        "stop": resolution.calls_off,
    }
    instruction = resolution.instruction
    if resolution.detail:
        answer["detail"] = resolution.detail
    if resolution.question:
        question = resolution.question
        answer |= {"question": question.text, "candidates": question.candidates or question.options}
    if instruction and resolution.status is Status.RESOLVED:
        answer["instruction"] = instruction.text
        answer["goal"] = asdict(instruction.goal) if instruction.goal else None
        answer["references"] = [
            {"expression": one.expression, "referent": one.referent}
            for one in instruction.references
        ]
        answer["requests"] = [asdict(request) for request in instruction.requests]
        missing = (one.referent for one in instruction.references if not one.in_scene)
        answer["missing"] = list(dict.fromkeys(missing))
    return answer
