"""The summary of a run, from its bag alone."""

import json
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from rei_bench.bag import read_topics
from rei_bench.manifest import FORMAT_VERSION
from rei_bench.verdict import Verdict
from rei_core import InputError
from rei_data import CONDITIONS, CONTEXTS, LEVELS

_COUNTS = ("episodes", *(verdict.value for verdict in Verdict), "asked", "goal_correct")
_CELL = 21


def summarise(run: Path | str) -> dict[str, Any]:
    """What `rei report --json` prints."""
    manifest, restarts = None, 0
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    held_at_start: dict[str, None] = {}
    for topic, message in read_topics(run, "manifest", "episode_outcome"):
        if topic == "manifest":
            if message.format_version > FORMAT_VERSION:
                raise InputError(
                    f"{run} has format version {message.format_version}, "
                    f"and this rei reads up to {FORMAT_VERSION}; upgrade it"
                )
            manifest = json.loads(message.json)
            continue
        row = counts[message.condition]
        row.update(["episodes", message.verdict])
        row.update(asked=int(message.asked), goal_correct=int(message.goal_correct))
        restarts += len(message.restarts)
        if message.held_at_start:
            held_at_start[message.task] = None
    if manifest is None:
        raise InputError(f"{run} is not a run of rei: its bag has no manifest")
    total = sum(counts.values(), Counter[str]())
    return {
        "conditions": {c: _row(counts[c]) for c in CONDITIONS if c in counts},
        "total": _row(total),
        "complete": total["episodes"] == manifest["episodes"],
        "simulator": manifest["options"]["sim"],
        "restarts": restarts,
        "held_at_start": sorted(held_at_start),
        "notes": _notes(manifest, total["episodes"]),
        "manifest": manifest,
    }


def render(summary: dict[str, Any]) -> str:
    """What `rei report` prints."""
    manifest, total = summary["manifest"], summary["total"]
    options = manifest["options"]
    facts = {"data": manifest["dataset"]["name"], "planner": options["planner"]}
    if options["planner"] != "oracle":
        facts["method"] = options["method"]
    if manifest["uses_model"]:
        facts["model"] = options["model"]
        facts["affordances"] = "on" if options["affordances"] else "off"
    facts["simulator"] = summary["simulator"]
    lines = [", ".join(f"{name}: {value}" for name, value in facts.items()), ""]

    lines += _table(summary["conditions"], "success")
    if options["method"] == "grounded" and options["planner"] != "oracle":
        lines += _table(summary["conditions"], "goal_correct")
    if options.get("ask"):
        lines += _table(summary["conditions"], "asked")
    if total["episodes"]:
        lines += [f"{v.replace('_', ' '):<21}{_share(total, v):>{_CELL}}" for v in Verdict]
        lines.append("")
    if tasks := summary["held_at_start"]:
        lines.append(f"The goal held before the robot moved in: {', '.join(tasks)}.")
    if summary["restarts"]:
        lines.append(f"Restarts of the simulator after a crash or a hang: {summary['restarts']}.")
    lines += summary["notes"]
    # A data set's name and note must not be able to send commands to a terminal.
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)


def _table(conditions: dict[str, dict[str, int]], count: str) -> list[str]:
    lines = [f"{count.replace('_', ' '):<12}" + "".join(f"{level:>{_CELL}}" for level in LEVELS)]
    for context in CONTEXTS:
        rows = (conditions.get(f"{context}-{level}") for level in LEVELS)
        cells = (_share(row, count) if row else "-" for row in rows)
        lines.append(f"{context:<12}" + "".join(f"{cell:>{_CELL}}" for cell in cells))
    return [*lines, ""]


def _row(counts: Counter[str]) -> dict[str, int]:
    return {name: counts[name] for name in _COUNTS}


def _share(row: dict[str, int], name: str) -> str:
    return f"{row[name] / row['episodes']:.1%} ({row[name]}/{row['episodes']})"


def _notes(manifest: dict[str, Any], finished: int) -> list[str]:
    notes = [manifest["dataset"]["note"]]
    if finished != manifest["episodes"]:
        notes.append(f"This run is incomplete: {finished} of {manifest['episodes']} episodes.")
    if manifest["options"]["planner"] == "oracle":
        notes.append("oracle is given the true goal: it checks the harness and measures no method.")
    if manifest["options"]["sim"] == "embedded":
        notes.append(
            "The embedded simulator has no physics, so success runs higher than in the paper's "
            "AI2-THOR."
        )
    return [note for note in notes if note]
