"""The figures of a run. docs/reports.md lists them."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rei_bench.report.run import Row, Run, read_run, rows_by
from rei_bench.report.statistics import by_trial, share_interval
from rei_bench.scoring.causes import Cause
from rei_bench.scoring.verdict import Verdict
from rei_core import type_key
from rei_data import ALL_CONDITIONS

_SUMMED = ("asked", "goal_correct", "names_target", "links", "links_correct", "bad_answers")
_TIMINGS = ("seconds", "resolver_seconds", "model_seconds")
_COUNTS = (
    *("steps", "calls", "cached_calls"),
    *("prompt_tokens", "cached_tokens", "completion_tokens", "thinking_tokens"),
)
_METHOD_NOTES = {
    "oracle": (
        "Method oracle gives the planner the clear instruction, made from the true goal. It is the "
        "upper bound for any resolver with this planner."
    ),
    "answers": (
        "Method answers plays instructions that were written outside this run, by people or by "
        "another program. A blank answer counts as a failure."
    ),
}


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
        "implicit": _grouped(
            [row for row in rows if row.level == "implicit"],
            lambda row: "named" if row.dialogue_names_target else "unnamed",
        ),
        "total": _figures(rows),
        "mistaken": [
            {"target": target, "taken": taken, "episodes": count}
            for (target, taken), count in sorted(
                mistakes.items(), key=lambda item: (-item[1], item[0])
            )
        ],
        "costs": _costs(rows),
        "complete": len(rows) == manifest["episodes"],
        "protocol": protocol_of(manifest),
        "simulator": manifest["options"]["sim"],
        "restarts": sum(row.restarts for row in rows),
        "held_at_start": sorted({row.task for row in rows if row.held_at_start}),
        "notes": [
            *_infrastructure_notes(rows),
            *_notes(manifest, len(rows)),
            *_model_notes(manifest),
            *_cache_notes(rows),
        ],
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
    return facts | {"simulator": options["sim"], "protocol": protocol_of(manifest)}


def protocol_of(manifest: dict[str, Any]) -> str:
    """Returns a run's protocol. Runs from before there was a choice all had "rei"."""
    return str(manifest["options"].get("protocol", "rei"))


def method_notes(manifest: dict[str, Any]) -> list[str]:
    """Returns what a reader must know of a run whose instructions came from no resolver."""
    options = manifest["options"]
    if options["planner"] == "oracle":
        return ["oracle is given the true goal: it checks the harness and measures no method."]
    notes = [_METHOD_NOTES[options["method"]]] if options["method"] in _METHOD_NOTES else []
    if answers := manifest.get("answers"):
        notes.append(
            f"The answers cover {answers['rows']} of the data set's {answers['of']} episodes. "
            f"Blank answers: {answers['blank']}."
        )
    return notes


def _grouped(rows: Sequence[Row], key: Callable[[Row], str]) -> dict[str, dict[str, Any]]:
    groups = rows_by(rows, key)
    return {name: _figures(groups[name]) for name in sorted(groups)}


def _figures(rows: Sequence[Row]) -> dict[str, Any]:
    verdicts, causes = Counter(row.verdict for row in rows), Counter(row.cause for row in rows)
    judged = [row for row in rows if row.verdict != Verdict.INFRASTRUCTURE_ERROR]
    successes = verdicts[Verdict.SUCCESS]
    return {
        "episodes": len(rows),
        **{verdict.value: verdicts[verdict] for verdict in Verdict},
        "causes": {cause.value: causes[cause] for cause in Cause},
        **_sums(rows),
        "cached_calls": sum(row.cached_calls for row in rows),
        "success_interval": list(share_interval(by_trial((r.trial, r.success) for r in rows))),
        "success_without_infrastructure": successes / len(judged) if judged else None,
        "without_infrastructure": {"episodes": len(judged), "success": successes, **_sums(judged)},
    }


def _sums(rows: Sequence[Row]) -> dict[str, int]:
    return {name: sum(getattr(row, name) for row in rows) for name in _SUMMED}


def _infrastructure_notes(rows: Sequence[Row]) -> list[str]:
    if not (errors := sum(row.verdict == Verdict.INFRASTRUCTURE_ERROR for row in rows)):
        return []
    successes, judged = sum(row.success for row in rows), len(rows) - errors
    without = (
        f"Without them, success is {successes / judged:.1%} ({successes}/{judged})."
        if judged
        else "Without them, no episode is left."
    )
    return [
        f"Infrastructure errors count as failures: {errors} of {len(rows)} episodes. {without} "
        "rei eval --resume plays them again."
    ]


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
    notes += method_notes(manifest)
    if manifest["options"]["sim"] == "embedded":
        notes.append(
            "The embedded simulator has no physics, so success runs higher than in the paper's "
            "AI2-THOR."
        )
    return [note for note in notes if note]
