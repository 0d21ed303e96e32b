"""Computes the numbers of a sweep's report, as `rei report SWEEP_FOLDER --json` prints them.

Rates run from 0 to 1. Intervals are at 95%, and take the trial as their unit.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean, stdev

import msgspec

from rei_bench.report.notes import run_notes
from rei_bench.report.run import ALL_CONTEXTS, Row, Run, implicit_groups, rows_by, success_interval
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
    """The number of failed episodes with each `Cause`."""


class Cost(msgspec.Struct, frozen=True):
    """The mean cost of one episode. `calls` are calls to a model, and `steps` are skills tried."""

    calls: float
    tokens: float
    """The prompts, the replies and the thinking together."""
    steps: float
    seconds: float | None
    """The mean over episodes with no cached reply, or None if all had one."""


class RunTotal(msgspec.Struct, frozen=True):
    """The overall result of one run of a sweep. `total` is None if it has played no episode."""

    name: str
    axis_values: dict[str, Value]
    seed: Value
    complete: bool
    total: Scores | None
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
    """Whether every seed played the same tasks, which `--limit` can prevent."""


class ConfigurationSummary(msgspec.Struct, frozen=True):
    """The pooled results of the runs that differ only in their seed."""

    name: str
    """A name that is unique in the sweep. Tables show it as a heading, `group`, and a `label`."""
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
    """The implicit level, split into "named" (the dialogue names the target) and "unnamed"."""
    cost: Cost
    spread: Spread | None
    """The variation between seeds, or None if there is only one seed."""


class SweepSummary(msgspec.Struct, frozen=True):
    """The results of a sweep, by run and by configuration, with their paired differences."""

    name: str
    axes: list[str]
    """The options whose values differ between the runs."""
    main_axis: str
    """The option whose values are the rows of a table. It is the method if that varies."""
    protocols: list[str]
    datasets: list[str]
    simulators: list[str]
    contexts: list[str]
    """The contexts that were played. A level's rate pools all of them."""
    complete: bool
    episodes: int
    runs: list[RunTotal]
    configurations: list[ConfigurationSummary]
    """The groups of runs that differ only in their seed and have episodes, in table order."""
    comparisons: list[Comparison]
    comparison_count: int
    """The number of differences, for which the intervals and p-values are corrected."""
    published: Published | None
    notes: list[str]

    @property
    def setting(self) -> str:
        """The protocols, data and simulators in one line, for the top of a report."""
        facts = {"protocol": self.protocols, "data": self.datasets, "simulator": self.simulators}
        return ", ".join(f"{name}: {' and '.join(values)}" for name, values in facts.items())


def summarise_sweep(
    sweep: SweepRuns | Path | str, *, baseline: str = "", context: str = "", published: bool = False
) -> SweepSummary:
    """Returns the results of a sweep, as `rei report SWEEP_FOLDER --json` prints them.

    Args:
        sweep: A sweep's folder, or a single run's.
        baseline: What to take differences from: a run's name, OPTION=VALUE, or a value such as
            "tocc". By default it is the first row of each group in a table.
        context: If given, only the episodes of this context are counted.
        published: Whether to include the REI-Bench paper's own results.

    Raises:
        InputError: If no run can be read, or the baseline or the context is not in the sweep.
    """
    sweep = sweep if isinstance(sweep, SweepRuns) else read_runs(sweep)
    unfiltered = {run.name: run.run for run in sweep.runs}
    sweep = sweep.in_context(context)
    runs = {run.name: _run_total(run, unfiltered[run.name]) for run in sweep.runs}
    played = [one for one in configurations(sweep) if any(run.run.rows for run in one.runs)]
    compared = comparisons(sweep, played, baseline) if played else []
    figures = published_figures() if published else None
    notes = sweep_notes(sweep, played, compared, {name: run.notes for name, run in runs.items()})
    contexts = {row.context for run in sweep.runs for row in run.run.rows}
    return SweepSummary(
        name=sweep.path.resolve().name,
        axes=sweep.axes,
        main_axis=main_axis(sweep),
        protocols=sorted({str(run.options["protocol"]) for run in sweep.runs}),
        datasets=sorted({run.run.manifest.dataset.name for run in sweep.runs}),
        simulators=sorted({str(run.options["sim"]) for run in sweep.runs}),
        contexts=[name for name in ALL_CONTEXTS if name in contexts],
        complete=not sweep.unfinished and all(run.complete for run in runs.values()),
        episodes=sum(len(run.run.rows) for run in sweep.runs),
        runs=list(runs.values()),
        configurations=[_pooled(one, [runs[run.name] for run in one.runs]) for one in played],
        comparisons=compared,
        comparison_count=sum(len(one.levels) for one in compared),
        published=figures,
        notes=[*notes, *([figures.note] if figures else [])],
    )


def _run_total(run: SweepRun, unfiltered: Run) -> RunTotal:
    total = _scores(run.run.rows) if run.run.rows else None
    return RunTotal(
        run.name,
        run.axis_values,
        run.options["seed"],
        unfiltered.complete,
        total,
        run_notes(unfiltered),
    )


def _pooled(configuration: Configuration, runs: Sequence[RunTotal]) -> ConfigurationSummary:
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
        conditions=_scores_of(rows_by(rows, lambda row: row.condition), ALL_CONDITIONS),
        levels=_scores_of(rows_by(rows, lambda row: row.level), LEVELS),
        implicit=_scores_of(implicit_groups(rows), ("named", "unnamed")),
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


def _scores_of(groups: Mapping[str, Sequence[Row]], names: Sequence[str]) -> dict[str, Scores]:
    return {name: _scores(groups[name]) for name in names if name in groups}


def _scores(rows: Sequence[Row]) -> Scores:
    verdicts, causes = Counter(row.verdict for row in rows), Counter(row.cause for row in rows)
    successes, errors = verdicts[Verdict.SUCCESS], verdicts[Verdict.INFRASTRUCTURE_ERROR]
    valid = len(rows) - errors
    return Scores(
        episodes=len(rows),
        trials=len({row.trial for row in rows}),
        success=successes,
        object_omission=verdicts[Verdict.OBJECT_OMISSION],
        execution_error=verdicts[Verdict.EXECUTION_ERROR],
        infrastructure_error=errors,
        rate=successes / len(rows),
        success_interval=success_interval(rows),
        success_without_infrastructure=successes / valid if valid else None,
        causes={cause.value: causes[cause] for cause in Cause},
    )


def _cost(rows: Sequence[Row]) -> Cost:
    timed = [row.seconds for row in rows if not row.cached_calls]
    return Cost(
        calls=fmean(row.calls for row in rows),
        tokens=fmean(row.tokens for row in rows),
        steps=fmean(row.steps for row in rows),
        seconds=fmean(timed) if timed else None,
    )
