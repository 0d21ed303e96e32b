"""The HTML report: one file that fetches nothing. Its script puts all data in as text."""

import base64
import gzip
import hashlib
import io
import json
from collections.abc import Iterator
from importlib.resources import files
from string import Template
from typing import Any, TextIO

from rei_bench.bag import read_topics
from rei_bench.report.run import Run
from rei_bench.report.summary import setting, summarise
from rei_bench.report.tables import document
from rei_core import messages, spoken

_TOPICS = ("pending_turn", "resolution", "skill_result", "episode_outcome")


def write_html(run: Run, file: TextIO) -> None:
    summary = summarise(run)
    head = {"summary": summary, "setting": setting(run.manifest), **document(summary)._asdict()}
    packed = io.BytesIO()
    with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=6, mtime=0) as lines:
        lines.write(json.dumps(head).encode())
        # A run that is still going may have more episodes by now.
        for _, episode in zip(run.rows, _episodes(run), strict=False):
            lines.write(b"\n" + json.dumps(episode, separators=(",", ":")).encode())
    page, style, script = (
        (files("rei_bench.report") / f"data/report.{kind}").read_text("utf-8")
        for kind in ("html", "css", "js")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    data = base64.b64encode(packed.getvalue()).decode()
    file.write(Template(page).substitute(style=style, script=script, digest=digest, data=data))


def _episodes(run: Run) -> Iterator[dict[str, Any]]:
    heard: list[tuple[str, Any]] = []
    for topic, message in read_topics(run.path, *_TOPICS):
        if topic == "episode_outcome":
            own = [(name, m) for name, m in heard if m.conversation == message.conversation]
            yield _episode(message, *([m for name, m in own if name == t] for t in _TOPICS[:3]))
            heard = []
        else:
            heard.append((topic, message))


def _episode(
    outcome: Any, turns: list[Any], resolutions: list[Any], steps: list[Any]
) -> dict[str, Any]:
    said = [turn for pending in turns[-1:] for turn in (*pending.context, pending.turn)]
    found = [one for resolution in resolutions[-1:] for one in resolution.instruction]
    goal = messages.goal_from_msg(outcome.goal)
    return {
        "id": outcome.conversation,
        "condition": outcome.condition,
        "type": goal.task_type.name.lower(),
        "verdict": outcome.verdict,
        "goal": goal.sentence,
        "detail": outcome.detail,
        "turns": [[turn.speaker, turn.text] for turn in said],
        "instruction": outcome.instruction,
        "references": [
            [one.expression, spoken(one.referent), f"{one.confidence:.2f}"]
            for instruction in found
            for one in instruction.references
        ],
        # If the simulator lost the episode, only its last attempt counts.
        "steps": [
            [str(messages.skill_from_msg(step.skill)), step.success, step.error_msg]
            for step in steps[len(steps) - outcome.steps :]
        ],
    }
