"""The numbers of every exhibit of a sweep, as `rei report SWEEP_FOLDER --json` prints them.

Rates run from 0 to 1. Intervals are at 95%, and take the trial as their unit.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import msgspec

from rei_bench.report.run import Row, rows_by
from rei_bench.report.statistics import by_trial, share_interval
from rei_bench.report.summary import summarise
from rei_bench.report.sweep.configurations import Configuration, configurations, main_axis
from rei_bench.report.sweep.differences import Comparison, comparisons
from rei_bench.report.sweep.notes import plays_same_tasks, sweep_notes
from rei_bench.report.sweep.published import Published, published_figures
from rei_bench.report.sweep.runs import SweepRun, SweepRuns, Value, read_runs
from rei_bench.scoring.causes import Cause
from rei_bench.scoring.verdict import Verdict
from rei_data import ALL_CONDITIONS, LEVELS


class Scores(msgspec.Struct, frozen=True):
    """The outcome of one or more episodes. The counts of the four verdicts sum to `episodes`."""

    episodes: int
    trials: int
    success: int
    object_omission: int
    execution_error: int
    infrastructure_error: int
    rate: float
    """The rate of success, with infrastructure errors counted as failures."""
    success_interval: tuple[float, float]
    success_without_infrastructure: float | None
    """The rate among the episodes with no infrastructure error. It is None if all had one."""
    causes: dict[str, int]
    """The counts sum to the episodes that did not succeed."""


class Cost(msgspec.Struct, frozen=True):
    """The means for one episode."""

    calls: float
    tokens: float
    """The prompts, the replies and the thinking together."""
    steps: float
    seconds: float | None
    """It leaves out episodes with a reply from the cache, and is None if all had one."""


class RunSummary(msgspec.Struct, frozen=True):
    name: str
    axis_values: dict[str, Value]
    seed: Value
    complete: bool
    total: Scores | None
    """It is None until an episode has been played."""
    notes: list[str]


class Spread(msgspec.Struct, frozen=True):
    """How the rate of success varies between the seeds of a configuration."""

    rates: dict[str, float]
    """The rate with each seed."""
    mean: float
    standard_deviation: float
    lowest: float
    highest: float
    same_tasks: bool


class ConfigurationSummary(msgspec.Struct, frozen=True):
    """The pooled results of the runs that differ only in their seed."""

    name: str
    """It is unique in the sweep. In a table, `group` is its heading and `label` its row."""
    group: str
    label: str
    axis_values: dict[str, Value]
    protocol: str
    is_oracle: bool
    """Whether its planner or its method is given the true goal."""
    runs: list[str]
    complete: bool
    total: Scores
    conditions: dict[str, Scores]
    levels: dict[str, Scores]
    implicit: dict[str, Scores]
    """The implicit level, as "named" where the dialogue names the target and else "unnamed"."""
    cost: Cost
    spread: Spread | None
    """It is None for a single seed."""


class SweepSummary(msgspec.Struct, frozen=True):
    name: str
    axes: list[str]
    main_axis: str
    """The option whose values are the rows of a table. It is the method if that varies."""
    protocols: list[str]
    datasets: list[str]
    simulators: list[str]
    contexts: list[str]
    """Those that were played, and that a level's rate therefore pools."""
    complete: bool
    episodes: int
    runs: list[RunSummary]
    configurations: list[ConfigurationSummary]
    """Those that have played an episode, in the order of a table."""
    comparisons: list[Comparison]
    comparison_count: int
    """How many differences the correction allows for."""
    published: Published | None
    notes: list[str]

    @property
    def setting(self) -> str:
        """What was measured, for the head of a report."""
        facts = {"protocol": self.protocols, "data": self.datasets, "simulator": self.simulators}
        return ", ".join(f"{name}: {' and '.join(values)}" for name, values in facts.items())


def summarise_sweep(
    sweep: SweepRuns | Path | str, *, baseline: str = "", context: str = "", published: bool = False
) -> SweepSummary:
    """Takes a sweep's folder or a single run. The keywords are the options of `rei report`."""
    sweep = sweep if isinstance(sweep, SweepRuns) else read_runs(sweep)
    own = {run.name: summarise(run.run) for run in sweep.runs}
    sweep = sweep.in_context(context)
    runs = {run.name: _run_summary(run, own[run.name]) for run in sweep.runs}
    played = [one for one in configurations(sweep) if any(run.run.rows for run in one.runs)]
    compared = comparisons(sweep, played, baseline) if played else []
    figures = published_figures() if published else None
    notes = sweep_notes(sweep, played, compared, {name: run.notes for name, run in runs.items()})
    conditions = {row.condition for run in sweep.runs for row in run.run.rows}
    contexts = (name.partition("-")[0] for name in ALL_CONDITIONS if name in conditions)
    return SweepSummary(
        name=sweep.path.resolve().name,
        axes=sweep.axes,
        main_axis=main_axis(sweep),
        protocols=sorted({str(run.options["protocol"]) for run in sweep.runs}),
        datasets=sorted({run.run.manifest["dataset"]["name"] for run in sweep.runs}),
        simulators=sorted({str(run.options["sim"]) for run in sweep.runs}),
        contexts=list(dict.fromkeys(contexts)),
        complete=not sweep.unfinished and all(run.complete for run in runs.values()),
        episodes=sum(len(run.run.rows) for run in sweep.runs),
        runs=list(runs.values()),
        configurations=[_pooled(one, [runs[run.name] for run in one.runs]) for one in played],
        comparisons=compared,
        comparison_count=sum(len(one.levels) for one in compared),
        published=figures,
        notes=[*notes, *([figures.note] if figures else [])],
    )


def _run_summary(run: SweepRun, own: dict[str, Any]) -> RunSummary:
    total = _scores(run.run.rows) if run.run.rows else None
    return RunSummary(
        run.name, run.axis_values, run.options["seed"], own["complete"], total, own["notes"]
    )


def _pooled(configuration: Configuration, runs: Sequence[RunSummary]) -> ConfigurationSummary:
    rows = [row for run in configuration.runs for row in run.run.rows]
    options = configuration.runs[0].options
    return ConfigurationSummary(
        name=configuration.name,
        group=configuration.group,
        label=configuration.label,
        axis_values=configuration.values,
        protocol=str(options["protocol"]),
        is_oracle="oracle" in (options["planner"], options["method"]),
        runs=[run.name for run in runs],
        complete=all(run.complete for run in runs),
        total=_scores(rows),
        conditions=_grouped(rows, lambda row: row.condition, ALL_CONDITIONS),
        levels=_grouped(rows, lambda row: row.level, LEVELS),
        implicit=_grouped(
            [row for row in rows if row.level == "implicit"],
            lambda row: "named" if row.dialogue_names_target else "unnamed",
            ("named", "unnamed"),
        ),
        cost=_cost(rows),
        spread=_spread(configuration),
    )


def _spread(configuration: Configuration) -> Spread | None:
    outcomes = defaultdict[str, list[bool]](list)
    for run in configuration.runs:
        outcomes[str(run.options["seed"])] += [row.success for row in run.run.rows]
    by_seed = {seed: fmean(found) for seed, found in outcomes.items() if found}
    if len(rates := list(by_seed.values())) < 2:
        return None
    same_tasks = plays_same_tasks(configuration)
    return Spread(by_seed, fmean(rates), stdev(rates), min(rates), max(rates), same_tasks)


def _grouped(
    rows: Sequence[Row], key: Callable[[Row], str], names: Sequence[str]
) -> dict[str, Scores]:
    groups = rows_by(rows, key)
    return {name: _scores(groups[name]) for name in names if name in groups}


def _scores(rows: Sequence[Row]) -> Scores:
    verdicts, causes = Counter(row.verdict for row in rows), Counter(row.cause for row in rows)
    trials = by_trial((row.trial, row.success) for row in rows)
    successes, broken = verdicts[Verdict.SUCCESS], verdicts[Verdict.INFRASTRUCTURE_ERROR]
    sound = len(rows) - broken
    return Scores(
        episodes=len(rows),
        trials=len(trials),
        success=successes,
        object_omission=verdicts[Verdict.OBJECT_OMISSION],
        execution_error=verdicts[Verdict.EXECUTION_ERROR],
        infrastructure_error=broken,
        rate=successes / len(rows),
        success_interval=share_interval(trials),
        success_without_infrastructure=successes / sound if sound else None,
        causes={cause.value: causes[cause] for cause in Cause},
    )


def _cost(rows: Sequence[Row]) -> Cost:
    timed = [row.seconds for row in rows if not row.cached_calls]
    return Cost(
        calls=fmean(row.calls for row in rows),
        tokens=fmean(r.prompt_tokens + r.completion_tokens + r.thinking_tokens for r in rows),
        steps=fmean(row.steps for row in rows),
        seconds=fmean(timed) if timed else None,
    )
