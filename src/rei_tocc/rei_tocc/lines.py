"""Dialogues in and answers out, as JSON Lines. docs/resolve.md describes both."""

import codecs
import io
import json
import math
import re
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, BinaryIO

from rei_core import (
    Dialogue,
    InputError,
    ReiError,
    Resolution,
    Scene,
    Speaker,
    Status,
    Turn,
)
from rei_tocc.protocol import Resolver

MAX_LINE_LENGTH = 1_000_000
MAX_NAME_LENGTH = 200

_NOT_TEXT = re.compile("[\ud800-\udfff]")
_BLANK: dict[str, Any] = {
    **dict.fromkeys(("id", "status", "instruction", "confidence")),
    "references": (),
    "question": None,
    "candidates": (),
    "goal": None,
}


def answer_lines(source: BinaryIO, resolver: Resolver) -> Iterator[dict[str, Any]]:
    """An answer for each line that is not blank, as soon as that line has been read."""
    for number, line in enumerate(_lines(source), start=1):
        if not line.strip():
            continue
        record: dict[str, Any] = {}
        try:
            record = _record(line)
            answer = _answer(resolver.resolve(_dialogue(record), _scene(record)))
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
    if _NOT_TEXT.search(line):
        raise InputError("it is not UTF-8; save the file as UTF-8")
    try:
        return _fields(json.loads(line, parse_constant=str), "a line")
    except json.JSONDecodeError as error:
        curly = line[error.pos : error.pos + 1] in ("\u201c", "\u201d")
        cause = "JSON's own quotes must be straight" if curly else error.msg
        raise InputError(f"bad JSON at column {error.colno}: {cause}") from None
    except (RecursionError, ValueError):
        raise InputError("bad JSON: it is nested too deeply or has too long a number") from None


def _fields(value: Any, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{what} must be a JSON object")
    return {key.strip().lower(): item for key, item in value.items()}


def _text(value: Any, what: str) -> str:
    if not isinstance(value, str) or _NOT_TEXT.search(value):
        raise InputError(f"{what} must be text")
    return value.strip()


def _dialogue(record: dict[str, Any]) -> Dialogue:
    if not (isinstance(record.get("turns"), list) and record["turns"]):
        raise InputError("`turns` must be a list of at least one turn")
    turns = []
    for number, raw in enumerate(record["turns"], start=1):
        turn = _fields(raw, f"turn {number}")
        speaker = _text(turn.get("speaker"), f"the `speaker` of turn {number}").lower()
        if speaker not in set(Speaker):
            raise InputError(f"the `speaker` of turn {number} must be human or robot")
        turns.append(
            Turn(Speaker(speaker), _text(turn.get("text"), f"the `text` of turn {number}"))
        )
    return Dialogue(tuple(turns[:-1]), turns[-1])


def _scene(record: dict[str, Any]) -> Scene | None:
    if (listed := record.get("objects")) is None:
        return None
    if not isinstance(listed, list):
        raise InputError("`objects` must be a list of names")
    names = [_text(name, "each of `objects`") for name in listed]
    if any(len(name) > MAX_NAME_LENGTH for name in names):
        raise InputError(f"an object's name is longer than the limit of {MAX_NAME_LENGTH}")
    return Scene.of_names(names)


def _answer(resolution: Resolution) -> dict[str, Any]:
    def rounded(confidence: float) -> float | None:
        return None if math.isnan(confidence) else round(confidence, 3)

    answer: dict[str, Any] = {
        "status": resolution.status,
        "confidence": rounded(resolution.confidence),
    }
    instruction = resolution.instruction
    if resolution.detail:
        answer["detail"] = resolution.detail
    if resolution.question:
        answer |= {"question": resolution.question.text, "candidates": resolution.question.options}
    if instruction and resolution.status is Status.RESOLVED:
        answer["instruction"] = instruction.text
        answer["goal"] = asdict(instruction.goal) if instruction.goal else None
        answer["references"] = [
            {"expression": one.expression, "referent": one.referent}
            for one in instruction.references
        ]
    return answer
