"""Compares the success of runs with a baseline's, on the episodes that they share."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import msgspec

from rei_bench.report.notes import method_notes, setting
from rei_bench.report.run import Row, Run, read_run
from rei_bench.report.statistics import bootstrap_interval, by_trial, sign_flip_p
from rei_bench.report.tables import Document, Table
from rei_core import InputError
from rei_data import ALL_CONDITIONS, LEVELS

_FEW_TRIALS = 20


class PairedDifference(msgspec.Struct, frozen=True):
    """Two success rates on the episodes that both runs played, and `success` minus `baseline`."""

    pairs: int
    trials: int
    baseline: float
    success: float
    difference: float
    interval: list[float]
    """The bounds of the difference's 95% bootstrap interval."""
    p: float
    """The exact two-sided p-value, which is not corrected for the number of differences."""


class GroupDifference(PairedDifference, frozen=True):
    """The difference on a group of episodes, with infrastructure errors counted as failures."""

    infrastructure_errors: int
    without_infrastructure: PairedDifference | None
    """The difference on the pairs with no such error, or None if there are none."""


class Baseline(msgspec.Struct, frozen=True):
    """The run that others are compared with: its path, its main options and its caveats."""

    run: str
    setting: dict[str, str]
    notes: list[str]


class ComparedRun(msgspec.Struct, frozen=True):
    """A run's differences from the baseline, keyed by condition, by level and by "all"."""

    run: str
    setting: dict[str, str]
    differences: dict[str, GroupDifference]
    notes: list[str]
    warnings: list[str]
    """The reasons why the comparison may mislead, such as different data."""


class RunComparison(msgspec.Struct, frozen=True):
    """A baseline run, and how the success of each other run differs from it. Rates are 0 to 1."""

    baseline: Baseline
    runs: list[ComparedRun]


def compare_runs(baseline: Path | str, *others: Path | str) -> RunComparison:
    """Compares each of the other runs with the baseline, on the episodes that both played.

    Each argument is a run's folder or its bag. Raises InputError if one cannot be read, or has no
    episode in common with the baseline.
    """
    base = read_run(baseline)
    return RunComparison(
        Baseline(str(baseline), setting(base.manifest), method_notes(base.manifest)),
        [_against(base, read_run(other)) for other in others],
    )


def compare(baseline: Path | str, *others: Path | str) -> dict[str, Any]:
    """Returns `compare_runs(...)` as the plain dictionary that `rei compare --json` prints."""
    return dict(msgspec.to_builtins(compare_runs(baseline, *others)))


def comparison_document(comparison: RunComparison) -> Document:
    """Returns the report of a comparison, which has a table for each run."""
    base = comparison.baseline
    tables, notes = [], []
    for run in comparison.runs:
        changed = {k: v for k, v in run.setting.items() if base.setting.get(k) != v}
        head = [run.run, "pairs", "baseline", "this run", "difference", "95% interval", "p"]
        rows = []
        for name, group in run.differences.items():
            rows.append([name, *_cells(group)])
            if group.infrastructure_errors:
                cells = _cells(group.without_infrastructure)
                rows.append([f"{name} without infrastructure errors", *cells])
        tables.append(Table(head, rows))
        notes += [f"{run.run} has {_listed(changed)}."] if changed else []
        notes += [f"warning: {run.run}: {warning}" for warning in run.warnings]
    notes += dict.fromkeys([*base.notes, *(note for run in comparison.runs for note in run.notes)])
    return Document(f"baseline {base.run}, {_listed(base.setting)}", tables, notes)


def _cells(row: PairedDifference | None) -> list[str]:
    if row is None:
        return ["0", *["-"] * 5]
    return [
        str(row.pairs),
        *(f"{rate:.1%}" for rate in (row.baseline, row.success)),
        f"{100 * row.difference:+.1f}",
        "[{:+.1f}, {:+.1f}]".format(*(100 * bound for bound in row.interval)),
        f"{row.p:.2g}",
    ]


def _listed(facts: dict[str, str]) -> str:
    return ", ".join(f"{name}: {value}" for name, value in facts.items())


def _against(base: Run, other: Run) -> ComparedRun:
    theirs = {row.episode: row for row in other.rows}
    pairs = [(row, theirs[row.episode]) for row in base.rows if row.episode in theirs]
    if not pairs:
        raise InputError(f"{base.path} and {other.path} have no episode in common")
    groups = defaultdict(list)
    for pair in pairs:
        for name in (pair[0].condition, pair[0].level, "all"):
            groups[name].append(pair)
    names = (name for name in (*ALL_CONDITIONS, *LEVELS, "all") if name in groups)
    return ComparedRun(
        run=str(other.path),
        setting=setting(other.manifest),
        differences={name: _group_difference(groups[name]) for name in names},
        notes=method_notes(other.manifest),
        warnings=_warnings(base, other, pairs),
    )


def _group_difference(pairs: list[tuple[Row, Row]]) -> GroupDifference:
    valid = [pair for pair in pairs if not any(row.is_infrastructure_error for row in pair)]
    whole = _difference(pairs)
    return GroupDifference(
        **msgspec.structs.asdict(whole),
        infrastructure_errors=sum(row.is_infrastructure_error for pair in pairs for row in pair),
        without_infrastructure=(
            whole if len(valid) == len(pairs) else _difference(valid) if valid else None
        ),
    )


def _difference(pairs: list[tuple[Row, Row]]) -> PairedDifference:
    clusters = by_trial((old.trial, new.success - old.success) for old, new in pairs)
    old, new = (sum(row.success for row in side) / len(pairs) for side in zip(*pairs, strict=True))
    interval, p = list(bootstrap_interval(clusters)), sign_flip_p(clusters)
    return PairedDifference(len(pairs), len(clusters), old, new, new - old, interval, p)


def _warnings(base: Run, other: Run, pairs: list[tuple[Row, Row]]) -> list[str]:
    warnings = []
    if (ours := base.manifest.protocol) != (theirs := other.manifest.protocol):
        warnings.append(
            f"the protocols differ: the baseline has {ours} and this run has {theirs}, so the "
            "planners were not shown the same things"
        )
    if base.manifest.dataset.sha256 != other.manifest.dataset.sha256:
        warnings.append("the data differ, so episodes with one id may not be the same")
    if len(simulators := {run.manifest.options["sim"] for run in (base, other)}) > 1:
        warnings.append(f"the simulators differ: {' and '.join(sorted(simulators))}")
    if unpaired := len(base.rows) + len(other.rows) - 2 * len(pairs):
        warnings.append(f"{unpaired} episodes are in only one of the two runs, and are left out")
    if errors := sum(row.is_infrastructure_error for pair in pairs for row in pair):
        warnings.append(
            f"{errors} infrastructure errors count as failures, except in the rows that leave "
            "their pairs out; --resume plays them again"
        )
    if (trials := len({old.trial for old, _ in pairs})) < _FEW_TRIALS:
        warnings.append(f"with only {trials} trials the intervals are too narrow; go by p")
    return warnings
