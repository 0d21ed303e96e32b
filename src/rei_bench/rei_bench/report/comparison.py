"""Runs side by side, on the episodes that they share."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from rei_bench.report.run import Row, Run, read_run
from rei_bench.report.statistics import bootstrap_interval, by_trial, sign_flip_p
from rei_bench.report.summary import method_notes, protocol_of, setting
from rei_bench.report.tables import Document, Table
from rei_bench.scoring.verdict import Verdict
from rei_core import InputError
from rei_data import ALL_CONDITIONS, LEVELS

_FEW_TRIALS = 20


def compare(baseline: Path | str, *others: Path | str) -> dict[str, Any]:
    """What `rei compare --json` prints: each other run's success minus the baseline's."""
    base = read_run(baseline)
    return {
        "baseline": {
            "run": str(baseline),
            "setting": setting(base.manifest),
            "notes": method_notes(base.manifest),
        },
        "runs": [_against(base, read_run(other)) for other in others],
    }


def comparison_document(comparison: dict[str, Any]) -> Document:
    base = comparison["baseline"]
    tables, notes = [], []
    for run in comparison["runs"]:
        other = {k: v for k, v in run["setting"].items() if base["setting"].get(k) != v}
        head = [run["run"], "pairs", "baseline", "this run", "difference", "95% interval", "p"]
        rows = []
        for name, row in run["differences"].items():
            rows.append([name, *_cells(row)])
            if row["infrastructure_errors"]:
                cells = _cells(row["without_infrastructure"])
                rows.append([f"{name} without infrastructure errors", *cells])
        tables.append(Table(head, rows))
        notes += [f"{run['run']} has {_listed(other)}."] if other else []
        notes += [f"warning: {run['run']}: {warning}" for warning in run["warnings"]]
    notes += dict.fromkeys(note for run in (base, *comparison["runs"]) for note in run["notes"])
    return Document(f"baseline {base['run']}, {_listed(base['setting'])}", tables, notes)


def _cells(row: dict[str, Any] | None) -> list[str]:
    if row is None:
        return ["0", *["-"] * 5]
    return [
        str(row["pairs"]),
        *(f"{row[key]:.1%}" for key in ("baseline", "success")),
        f"{100 * row['difference']:+.1f}",
        "[{:+.1f}, {:+.1f}]".format(*(100 * end for end in row["interval"])),
        f"{row['p']:.2g}",
    ]


def _listed(facts: dict[str, str]) -> str:
    return ", ".join(f"{name}: {value}" for name, value in facts.items())


def _against(base: Run, other: Run) -> dict[str, Any]:
    theirs = {row.episode: row for row in other.rows}
    pairs = [(row, theirs[row.episode]) for row in base.rows if row.episode in theirs]
    if not pairs:
        raise InputError(f"{base.path} and {other.path} have no episode in common")
    groups = defaultdict(list)
    for pair in pairs:
        for name in (pair[0].condition, pair[0].level, "all"):
            groups[name].append(pair)
    names = (name for name in (*ALL_CONDITIONS, *LEVELS, "all") if name in groups)
    return {
        "run": str(other.path),
        "setting": setting(other.manifest),
        "differences": {name: _figures(groups[name]) for name in names},
        "notes": method_notes(other.manifest),
        "warnings": _warnings(base, other, pairs),
    }


def _figures(pairs: list[tuple[Row, Row]]) -> dict[str, Any]:
    """Gives the difference on all pairs, and on those that no infrastructure error touched."""
    judged = [pair for pair in pairs if not any(map(_is_broken, pair))]
    whole = _difference(pairs)
    without = whole if len(judged) == len(pairs) else _difference(judged) if judged else None
    errors = sum(_is_broken(row) for pair in pairs for row in pair)
    return whole | {"infrastructure_errors": errors, "without_infrastructure": without}


def _is_broken(row: Row) -> bool:
    return row.verdict == Verdict.INFRASTRUCTURE_ERROR


def _difference(pairs: list[tuple[Row, Row]]) -> dict[str, Any]:
    clusters = by_trial((old.trial, new.success - old.success) for old, new in pairs)
    old, new = (sum(row.success for row in side) / len(pairs) for side in zip(*pairs, strict=True))
    return {
        "pairs": len(pairs),
        "trials": len(clusters),
        "baseline": old,
        "success": new,
        "difference": new - old,
        "interval": list(bootstrap_interval(clusters)),
        "p": sign_flip_p(clusters),
    }


def _warnings(base: Run, other: Run, pairs: list[tuple[Row, Row]]) -> list[str]:
    warnings = []
    if (ours := protocol_of(base.manifest)) != (theirs := protocol_of(other.manifest)):
        warnings.append(
            f"the protocols differ: the baseline has {ours} and this run has {theirs}, so the "
            "planners were not shown the same things"
        )
    if base.manifest["dataset"]["sha256"] != other.manifest["dataset"]["sha256"]:
        warnings.append("the data differ, so episodes with one id may not be the same")
    if len(simulators := {run.manifest["options"]["sim"] for run in (base, other)}) > 1:
        warnings.append(f"the simulators differ: {' and '.join(sorted(simulators))}")
    if unpaired := len(base.rows) + len(other.rows) - 2 * len(pairs):
        warnings.append(f"{unpaired} episodes are in only one of the two runs, and are left out")
    if broken := sum(_is_broken(row) for pair in pairs for row in pair):
        warnings.append(
            f"{broken} infrastructure errors count as failures, except in the rows that leave "
            "their pairs out; --resume plays them again"
        )
    if (trials := len({old.trial for old, _ in pairs})) < _FEW_TRIALS:
        warnings.append(f"with only {trials} trials the intervals are too narrow; go by p")
    return warnings
