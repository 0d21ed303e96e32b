"""The figures of a run. docs/reports.md lists them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rei_bench.report.run import Row, Run, read_run
from rei_bench.report.statistics import by_trial, share_interval
from rei_bench.verdict import Verdict
from rei_core import type_key
from rei_data import ALL_CONDITIONS

_SUMMED = ("asked", "goal_correct", "names_target", "links", "links_correct", "bad_answers")
_TIMINGS = ("seconds", "resolver_seconds", "model_seconds")
_COUNTS = (
    *("steps", "calls", "cached_calls"),
    *("prompt_tokens", "cached_tokens", "completion_tokens", "thinking_tokens"),
)


def summarise(run: Path | str | Run) -> dict[str, Any]:
    """What `rei report --json` prints."""
    run = run if isinstance(run, Run) else read_run(run)
    manifest, rows = run.manifest, run.rows
    conditions = _grouped(rows, lambda row: row.condition)
    mistakes = Counter(
        (row.target, row.taken_for_target)
        for row in rows
        if not row.success and type_key(row.taken_for_target) not in ("", type_key(row.target))
    )
    return {
        "conditions": {name: conditions[name] for name in ALL_CONDITIONS if name in conditions},
        "levels": _grouped(rows, lambda row: row.level),
        "task_types": _grouped(rows, lambda row: row.task_type),
        "total": _figures(rows),
        "mistaken": [
            {"target": target, "taken": taken, "episodes": count}
            for (target, taken), count in sorted(
                mistakes.items(), key=lambda item: (-item[1], item[0])
            )
        ],
        "costs": _costs(rows),
        "complete": len(rows) == manifest["episodes"],
        "simulator": manifest["options"]["sim"],
        "restarts": sum(row.restarts for row in rows),
        "held_at_start": sorted({row.task for row in rows if row.held_at_start}),
        "notes": _notes(manifest, len(rows)) + _model_notes(manifest) + _cache_notes(rows),
        "manifest": manifest,
    }


def setting(manifest: dict[str, Any]) -> dict[str, str]:
    """What was measured, for the head of a report."""
    options = manifest["options"]
    facts = {"data": manifest["dataset"]["name"], "planner": options["planner"]}
    if options["planner"] != "oracle":
        facts["method"] = options["method"] + (" with one question" if options["ask"] else "")
    if manifest["uses_model"]:
        facts["model"] = f"{options['model']} {options['model_name']}".strip()
        facts["chooses by"] = manifest["model"].get("chooses_by", "?")
        if options.get("temperature"):
            facts["temperature"] = f"{options['temperature']:g}"
        if manifest["model"].get("greedy") == "false":
            facts["seed"] = manifest["model"].get("seed", "none")
        if options.get("thinking") == "on":
            facts["thinking"] = "on"
        if options.get("server_options"):
            facts["server options"] = options["server_options"]
        facts["affordances"] = "on" if options["affordances"] else "off"
    if options.get("second_opinion"):
        facts["second opinion"] = (
            f"{options['second_opinion']} {options['second_opinion_name']}".strip()
        )
    return facts | {"simulator": options["sim"]}


def _grouped(rows: Sequence[Row], key: Callable[[Row], str]) -> dict[str, dict[str, Any]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return {name: _figures(groups[name]) for name in sorted(groups)}


def _figures(rows: Sequence[Row]) -> dict[str, Any]:
    verdicts = Counter(row.verdict for row in rows)
    return {
        "episodes": len(rows),
        **{verdict.value: verdicts[verdict] for verdict in Verdict},
        **{name: sum(getattr(row, name) for row in rows) for name in _SUMMED},
        "cached_calls": sum(row.cached_calls for row in rows),
        "success_interval": list(share_interval(by_trial((r.trial, r.success) for r in rows))),
    }


def _costs(rows: Sequence[Row]) -> dict[str, dict[str, float]]:
    """An episode that had a reply from the cache says nothing about speed."""
    timed = [row for row in rows if not row.cached_calls]
    return {
        name: _spread([getattr(row, name) for row in counted])
        for names, counted in ((_TIMINGS, timed), (_COUNTS, rows))
        for name in names
        if counted
    }


def _cache_notes(rows: Sequence[Row]) -> list[str]:
    cached = [row.cached_calls for row in rows if row.cached_calls]
    note = (
        f"{sum(cached)} of {sum(row.calls for row in rows)} model calls were answered from the "
        f"cache. Timings leave out the episodes with such a call: {len(cached)} of {len(rows)}."
    )
    return [note] if cached else []


def _model_notes(manifest: dict[str, Any]) -> list[str]:
    model, options, notes = manifest["model"], manifest["options"], []
    if model.get("greedy") == "false":
        cause = (
            "the model sampled"
            if options.get("temperature")
            else "the server refused a temperature"
        )
        seed = model.get("seed", "")
        seeded = f"its seed was {seed}" if seed.isdecimal() else "it had no seed"
        notes.append(f"Decoding was not greedy: {cause}, and {seeded}.")
    if (options.get("thinking"), model.get("thinks")) == ("off", "true"):
        notes.append("The model's thinking could not be turned off, so it was given room for it.")
    if (options.get("thinking"), model.get("thinks")) == ("on", "false"):
        notes.append("Thinking was asked for, but the model showed none at the start.")
    if model.get("chat_template") == "false":
        notes.append("The model has no chat template, so it was given a plain transcript.")
    return notes


def _spread(values: list[float]) -> dict[str, float]:
    median, high = np.quantile(values, [0.5, 0.95])
    return {"mean": float(np.mean(values)), "median": float(median), "p95": float(high)}


def _notes(manifest: dict[str, Any], finished: int) -> list[str]:
    notes = [manifest["dataset"]["note"]]
    if finished != manifest["episodes"]:
        notes.append(f"This run is incomplete: {finished} of {manifest['episodes']} episodes.")
    if any("code" in resume for resume in manifest["resumes"]):
        notes.append("This run was resumed with other code than it began with.")
    if manifest["options"]["planner"] == "oracle":
        notes.append("oracle is given the true goal: it checks the harness and measures no method.")
    if manifest["options"]["sim"] == "embedded":
        notes.append(
            "The embedded simulator has no physics, so success runs higher than in the paper's "
            "AI2-THOR."
        )
    return [note for note in notes if note]
