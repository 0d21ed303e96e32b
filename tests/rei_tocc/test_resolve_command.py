"""Tests the input and output of `rei resolve`."""

import io
import json
import os
import re

import pytest

from harness import ROOT, rei
from rei_tocc.lines.answers import answer_lines

TURNS = [
    {"speaker": "human", "text": "Where's my flask?"},
    {"speaker": "robot", "text": "It's in the sink."},
    {"speaker": "human", "text": "Put it on the counter top."},
]
LINE = json.dumps({"id": 7, "objects": ["flask", "sink", "counter top"], "turns": TURNS, "x": 1})


def answers(resolver, data):
    return list(answer_lines(io.BytesIO(data), resolver))


@pytest.mark.parametrize(
    "data",
    [
        f"\r\n{LINE}\r\n  \r\n".encode("utf-8-sig"),
        LINE.encode("utf-16"),
        LINE.upper().encode(),
        LINE.replace("'", "\u2019").encode(),
        LINE.replace('"counter top"', '"CounterTop"').encode(),
        LINE.replace("counter top", "counter_top").encode(),
    ],
)
def test_files_as_people_save_them(grounded, data):
    (answer,) = answers(grounded, data)
    assert (answer["id"], answer["status"]) == (7, "resolved")
    assert answer["instruction"].lower() == "put the flask on the counter top."


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (LINE[:-1].encode(), "bad JSON at column"),
        (LINE.replace('"id"', "\u201cid\u201d").encode(), "quotes must be straight"),
        (b"[" * 100_000, "nested too deeply"),
        (b"[]", "a line must be a JSON object"),
        (b'{"turns": []}', "at least one turn"),
        (LINE.replace("robot", "cat").encode(), "turn 2 must be human or robot"),
        (json.dumps({"turns": TURNS[:2]}).encode(), "its speaker must be human"),
        (json.dumps({"turns": TURNS, "objects": "sink"}).encode(), "must be a list"),
        (json.dumps({"turns": TURNS, "objects": ["a"] * 1001}).encode(), "the limit is 1000"),
        (LINE.replace("Where", "x" * 5000).encode(), "the limit is 4000"),
        (LINE.replace("flask", "café").encode("latin-1"), "not UTF-8"),
        (b"x" * 2_500_000, "longer than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_is_named_and_the_rest_go_on(grounded, line, cause):
    bad, good = answers(grounded, b"\n" + line + b"\n" + LINE.encode())
    assert bad["status"] == "error"
    assert re.match(f"line 2: .*{cause}", bad["error"])
    assert good["status"] == "resolved"


RECORD = json.loads(LINE)


@pytest.mark.parametrize(
    "text",
    [
        *("\n".join([json.dumps(RECORD, indent=indent)] * 2) for indent in (0, 2, "\t")),
        *(json.dumps([RECORD] * 2, indent=indent) for indent in (None, 0, 4)),
        f"[\n{LINE},\n{LINE}\n]",
        f"[{LINE},\n{LINE}]",
        "[" + ", ".join([json.dumps(RECORD, indent=2)] * 2) + "]",
        "\r\n".join([LINE.replace(' "turns"', '\r\n\r\n "turns"')] * 2),
    ],
    ids=range(10),
)
def test_indented_records_and_arrays_read_like_lines(grounded, text):
    assert answers(grounded, text.encode()) == answers(grounded, LINE.encode()) * 2


@pytest.mark.parametrize(
    ("broken", "line"),
    [
        ("{", 1),
        ('{"id": 1, "turns": [', 1),
        ('{"id": 1,', 1),
        ('{\n  "id": 1,\n  "turns": [\n    {', 4),
        ('{\n  "id": 1\n  "turns": []\n}', 3),
        ('{\n  "id": "a [,\n  "turns": [\n}', 2),
    ],
)
def test_a_broken_record_swallows_no_other(grounded, broken, line):
    for good in (LINE, json.dumps(RECORD, indent=2)):
        bad, *rest = answers(grounded, f"{broken}\n{good}\n{good}".encode())
        assert bad["error"].startswith(f"line {line}: bad JSON")
        assert [one["status"] for one in rest] == ["resolved"] * 2


def test_each_record_on_a_pipe_is_answered_before_the_next_comes(grounded):
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as source, os.fdopen(writing, "wb", 0) as pipe:
        replies = answer_lines(source, grounded)
        for text, status in (
            (LINE, "resolved"),
            ('{"id": 1, "turns": [', "error"),
            (json.dumps(RECORD, indent=2), "resolved"),
            (f"[\n  {LINE},", "resolved"),
        ):
            pipe.write(f"{text}\n".encode())
            assert next(replies)["status"] == status


def test_the_manuals_example_is_what_the_command_prints(grounded):
    asked, shown = re.findall(r"```json\n(.*?)```", (ROOT / "docs/resolve.md").read_text(), re.S)[
        :2
    ]
    printed, shown = json.loads(rei("resolve", "-", input=asked).stdout), json.loads(shown)
    assert printed.pop("confidence") == pytest.approx(shown.pop("confidence"), abs=0.02)
    assert printed == shown


def test_a_missing_file_or_encoder(tmp_path):
    assert "cannot read" in rei("resolve", tmp_path / "nothing").stderr
    result = rei("resolve", "-", "--encoder", tmp_path, input=LINE)
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith("error: cannot load the encoder")
