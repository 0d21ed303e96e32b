"""Builds what `rei sweep --dry-run` prints: the runs, and their expected model calls."""

from rei_bench.report.tables import Document, Table
from rei_bench.run.options import EvalOptions
from rei_bench.sweep.plan import PlannedRun, Sweep
from rei_bench.sweep.shard import episodes_played
from rei_planner import planner_class
from rei_tocc import resolver_class

_CALLS_PER_PLAN = {"saycan": 13, "hpe": 11, "dag": 1, "llmp": 1}
"""These are means from docs/results.md. A plug-in is assumed to call as often as SayCan."""


def preview(sweep: Sweep) -> Document:
    """Returns a table of each run's episodes, shards and estimated model calls."""
    counts = [_counts(run) for run in sweep.planned]
    names = [*(run.out.name for run in sweep.planned), "all"]
    counts.append([sum(column) for column in zip(*counts, strict=True)])
    rows = [[name, *(f"{n:,}" for n in row)] for name, row in zip(names, counts, strict=True)]
    head = ["run", "episodes", "left to play", "shards", "model calls (estimate)"]
    notes = [*sweep.remarks]
    if counts[-1][-1]:
        notes.append(
            "The calls are for the episodes left, with plans of usual length. A model that loses "
            "its way may take over twice as many."
        )
    runs = f"{len(sweep.planned)} run{'s' * (len(sweep.planned) > 1)}"
    return Document(f"{runs} in {sweep.out}; nothing was started", [Table(head, rows)], notes)


def calls_per_episode(options: EvalOptions) -> int:
    """Returns how many calls an episode usually makes. A second opinion counts as one."""
    plans = not options.is_oracle and planner_class(options.planner).uses_model
    calls = _CALLS_PER_PLAN.get(options.planner, _CALLS_PER_PLAN["saycan"]) if plans else 0
    reasons = options.uses_model and options.method == "cot"
    rewrites = options.uses_resolver and resolver_class(options.method).uses_model
    return min(calls + reasons, options.max_calls) + rewrites + bool(options.second_opinion)


def _counts(run: PlannedRun) -> list[int]:
    left = sum(size - min(episodes_played(shard), size) for shard, size in run.shards)
    return [run.episodes, left, run.shard_count, left * calls_per_episode(run.options)]
