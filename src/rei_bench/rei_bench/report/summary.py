"""Computes the numbers of one run's report. docs/reports.md explains how to read them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from rei_bench.report.notes import run_notes
from rei_bench.report.run import Row, Run, implicit_groups, read_run, rows_by, success_interval
from rei_bench.run.manifest import Manifest
from rei_bench.scoring.causes import Cause
from rei_bench.scoring.verdict import Verdict
from rei_data import ALL_CONDITIONS

_SUMMED = ("asked", "goal_correct", "names_target", "links", "links_correct", "bad_answers")
_TIMINGS = ("seconds", "resolver_seconds", "model_seconds")
_COUNTS = (
    *("steps", "calls", "cached_calls"),
    *("prompt_tokens", "cached_tokens", "completion_tokens", "thinking_tokens"),
)


class Counts(msgspec.Struct, frozen=True):
    """A number of episodes, and the sums of some of their fields. `Outcomes` explains them."""

    episodes: int
    success: int
    asked: int
    goal_correct: int
    names_target: int
    links: int
    links_correct: int
    bad_answers: int


class Outcomes(msgspec.Struct, frozen=True):
    """The results of a group of episodes. The counts of the four verdicts sum to `episodes`."""

    episodes: int
    success: int
    object_omission: int
    execution_error: int
    infrastructure_error: int
    causes: dict[str, int]
    """The number of failed episodes with each `Cause`."""
    asked: int
    """The episodes in which the simulated user was asked a question."""
    goal_correct: int
    """The episodes in which the resolver's goal was exactly the true one."""
    names_target: int
    """The episodes whose instruction names the target."""
    links: int
    """The referring expressions whose referent the data gives."""
    links_correct: int
    bad_answers: int
    """The model's replies that the planner could not use."""
    cached_calls: int
    success_interval: list[float]
    """The lower and upper bound of the success rate's 95% interval, from 0 to 1."""
    success_without_infrastructure: float | None
    """The success rate among episodes with no infrastructure error, or None if all had one."""
    without_infrastructure: Counts


class Mistake(msgspec.Struct, frozen=True):
    """The number of failed episodes in which the object type `taken` was taken for `target`."""

    target: str
    taken: str
    episodes: int


class Distribution(msgspec.Struct, frozen=True):
    """The mean, median and 95th percentile of a cost of one episode."""

    mean: float
    median: float
    p95: float


class RunSummary(msgspec.Struct, frozen=True):
    """The results of one run, overall and by condition, level and task type."""

    conditions: dict[str, Outcomes]
    levels: dict[str, Outcomes]
    task_types: dict[str, Outcomes]
    implicit: dict[str, Outcomes]
    """The implicit level, split into "named" (the dialogue names the target) and "unnamed"."""
    total: Outcomes
    mistaken: list[Mistake]
    """The objects that were taken for the target, the most frequent first."""
    costs: dict[str, Distribution]
    """Seconds, steps, calls and tokens. The seconds leave out episodes with a cached reply."""
    complete: bool
    """Whether every planned episode was played."""
    protocol: str
    simulator: str
    restarts: int
    """How often the simulator had to be restarted."""
    held_at_start: list[str]
    """The tasks whose goal already held before the robot moved."""
    notes: list[str]
    """The caveats that belong beside these numbers."""
    manifest: Manifest


def summarise_run(run: Path | str | Run) -> RunSummary:
    """Returns the results of a run, which may be unfinished or still in progress.

    `run` is the run's folder or its bag. Raises InputError if that is not a readable run.
    """
    run = run if isinstance(run, Run) else read_run(run)
    rows = run.rows
    conditions = _outcomes_of(rows_by(rows, lambda row: row.condition))
    mistakes = Counter(
        (row.target, row.taken_for_target) for row in rows if not row.success and row.mistook_target
    )
    ranked = sorted(mistakes.items(), key=lambda item: (-item[1], item[0]))
    return RunSummary(
        conditions={name: conditions[name] for name in ALL_CONDITIONS if name in conditions},
        levels=_outcomes_of(rows_by(rows, lambda row: row.level)),
        task_types=_outcomes_of(rows_by(rows, lambda row: row.task_type)),
        implicit=_outcomes_of(implicit_groups(rows)),
        total=_outcomes(rows),
        mistaken=[Mistake(target, taken, count) for (target, taken), count in ranked],
        costs=_costs(rows),
        complete=run.complete,
        protocol=run.manifest.protocol,
        simulator=run.manifest.options["sim"],
        restarts=sum(row.restarts for row in rows),
        held_at_start=sorted({row.task for row in rows if row.held_at_start}),
        notes=run_notes(run),
        manifest=run.manifest,
    )


def summarise(run: Path | str | Run) -> dict[str, Any]:
    """Returns `summarise_run(run)` as the plain dictionary that `rei report --json` prints."""
    run = run if isinstance(run, Run) else read_run(run)
    return {**msgspec.to_builtins(summarise_run(run)), "manifest": run.stored_manifest}


def _outcomes_of(groups: Mapping[str, Sequence[Row]]) -> dict[str, Outcomes]:
    return {name: _outcomes(groups[name]) for name in sorted(groups)}


def _outcomes(rows: Sequence[Row]) -> Outcomes:
    verdicts, causes = Counter(row.verdict for row in rows), Counter(row.cause for row in rows)
    valid = [row for row in rows if not row.is_infrastructure_error]
    successes = verdicts[Verdict.SUCCESS]
    return Outcomes(
        episodes=len(rows),
        **{verdict.value: verdicts[verdict] for verdict in Verdict},
        causes={cause.value: causes[cause] for cause in Cause},
        **_sums(rows),
        cached_calls=sum(row.cached_calls for row in rows),
        success_interval=list(success_interval(rows)),
        success_without_infrastructure=successes / len(valid) if valid else None,
        without_infrastructure=Counts(len(valid), successes, **_sums(valid)),
    )


def _sums(rows: Sequence[Row]) -> dict[str, int]:
    return {name: sum(getattr(row, name) for row in rows) for name in _SUMMED}


def _costs(rows: Sequence[Row]) -> dict[str, Distribution]:
    # An episode with a reply from the cache says nothing about speed.
    timed = [row for row in rows if not row.cached_calls]
    return {
        name: _distribution([getattr(row, name) for row in counted])
        for names, counted in ((_TIMINGS, timed), (_COUNTS, rows))
        for name in names
        if counted
    }


def _distribution(values: list[float]) -> Distribution:
    median, high = np.quantile(values, [0.5, 0.95])
    return Distribution(float(np.mean(values)), float(median), float(high))
