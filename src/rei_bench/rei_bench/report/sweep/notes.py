"""Writes the notes of a sweep's report: the caveats that belong beside its numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from rei_bench.report.sweep.configurations import Configuration, short_names
from rei_bench.report.sweep.differences import Comparison
from rei_bench.report.sweep.runs import SweepRuns

NAMES_LISTED = 4


def sweep_notes(
    sweep: SweepRuns,
    configurations: Sequence[Configuration],
    comparisons: Sequence[Comparison],
    run_notes: Mapping[str, Sequence[str]],
) -> list[str]:
    """Returns the sweep's notes. `run_notes` holds each run's own notes, by the run's name."""
    return [
        *_missing(sweep),
        *_incomparable(sweep),
        *_merged(run_notes),
        *_repeats(configurations),
        *_unpaired(comparisons),
        *_few_trials(comparisons),
        *_full_names(sweep),
    ]


def _listed(names: Sequence[str]) -> str:
    more = len(names) - NAMES_LISTED
    return "; ".join(names[:NAMES_LISTED]) + (f"; and {more} more" if more > 0 else "")


def _missing(sweep: SweepRuns) -> Iterator[str]:
    if sweep.unfinished:
        yield (
            "The sweep is unfinished. These runs have begun, and are left out until they end: "
            f"{_listed(sweep.unfinished)}."
        )
    if sweep.inner_sweeps:
        yield f"These folders hold other sweeps, and are left out: {_listed(sweep.inner_sweeps)}."


def _incomparable(sweep: SweepRuns) -> Iterator[str]:
    if "protocol" in sweep.axes:
        yield (
            "The protocols differ. A difference between runs of two protocols is not due to the "
            "method, planner or model alone."
        )
    if "sim" in sweep.axes:
        yield "The simulators differ, and success in one does not compare with success in another."
    manifests = [run.run.manifest for run in sweep.runs]
    if len({manifest.dataset.sha256 for manifest in manifests}) > 1:
        yield "The data differ between runs, so episodes with one id may not be the same."
    if len({manifest.code.sha256 for manifest in manifests}) > 1:
        yield "The runs were not all made with the same code."


def _merged(run_notes: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """Yields each run's note once, and only the first few of those that differ only in numbers."""
    kinds: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, notes in run_notes.items():
        for note in notes:
            kinds[re.sub(r"\d+", "", note)][note].append(name)
    for kind in kinds.values():
        variants = list(kind.items())
        for note, names in variants[:NAMES_LISTED]:
            yield note if len(names) == len(run_notes) else f"{_listed(names)}: {note}"
        if others := sum(len(names) for _, names in variants[NAMES_LISTED:]):
            yield f"Runs with a note like the last: {others} more. The JSON report has each."


def _repeats(configurations: Sequence[Configuration]) -> Iterator[str]:
    repeated = [one for one in configurations if len(one.runs) > 1]
    seeds = [{run.options["seed"] for run in one.runs} for one in repeated]
    if any(len(found) > 1 for found in seeds):
        yield (
            "Runs that differ only in their seed are pooled. They count as repeats of a trial, "
            "not as new trials."
        )
    if any(
        len(found) > 1 and one.runs[0].options["limit"] and not plays_same_tasks(one)
        for one, found in zip(repeated, seeds, strict=True)
    ):
        yield (
            "A seed also decides which tasks --limit draws, so the spread over seeds includes "
            "that of the draw."
        )
    pairs = zip(repeated, seeds, strict=True)
    if twice := [one.name for one, found in pairs if len(found) < len(one.runs)]:
        yield f"Runs with the same options and seed are pooled in: {_listed(twice)}."


def plays_same_tasks(configuration: Configuration) -> bool:
    """Returns whether each seed of the configuration played the same tasks."""
    tasks = defaultdict(set)
    for run in configuration.runs:
        for row in run.run.rows:
            tasks[run.options["seed"]].add(row.task)
    return len(set(map(frozenset, tasks.values()))) == 1


def _unpaired(comparisons: Sequence[Comparison]) -> Iterator[str]:
    if apart := [one.configuration for one in comparisons if not one.levels]:
        yield f"These share no episode with their baseline, and are not compared: {_listed(apart)}."
    partly = [f"{c.configuration} ({c.unpaired})" for c in comparisons if c.levels and c.unpaired]
    if partly:
        yield f"Paired differences leave out episodes that only one side played: {_listed(partly)}."


def _few_trials(comparisons: Sequence[Comparison]) -> Iterator[str]:
    found = (difference for one in comparisons for difference in one.levels.values())
    if trials := [one.trials for one in found if one.interval == (-1, 1)]:
        yield (
            f"Some differences rest on too few trials ({max(trials)}) to rule anything out, so "
            "their intervals are the whole range. Play more tasks, or compare fewer runs."
        )


def _full_names(sweep: SweepRuns) -> Iterator[str]:
    names = [pair for values in short_names(sweep).values() for pair in values.items()]
    if shortened := [f"{short} is {full}" for full, short in names if short != full]:
        yield f"Names in full: {'; '.join(shortened)}."
