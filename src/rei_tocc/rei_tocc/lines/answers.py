"""Resolves each input record of `rei resolve`, and builds the JSON answer to it."""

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
from rei_tocc.lines.records import fields_of, read_request
from rei_tocc.lines.stream import MAX_RECORD_LENGTH, read_records
from rei_tocc.protocol import Resolver

MAX_LINE_LENGTH = MAX_RECORD_LENGTH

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
    """Yields an answer for each JSON record in `source`, as soon as that record has been read.

    Each answer is a dictionary that is ready for `json.dumps`. A record that is malformed, or on
    which `resolver` raises one of rei's errors, gets the status "error" and an `error` message with
    its line number. The records after it are still answered.
    """
    for line, value, fault in read_records(source):
        record: dict[str, Any] = {}
        try:
            if fault:
                raise InputError(fault)
            record = fields_of(value, "a line")
            answer = _answer(resolver.resolve(*read_request(record)))
        except ReiError as error:
            answer = {"status": "error", "error": f"line {line}: {error}"}
        yield _BLANK | {"id": record.get("id")} | answer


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
