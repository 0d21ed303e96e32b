"""Builds each exhibit as a table of plain strings, for the text, Markdown and LaTeX reports."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from rei_bench.report.sweep import cells
from rei_bench.report.sweep.exhibits import (
    INFRASTRUCTURE_MARK,
    INFRASTRUCTURE_NOTE,
    Exhibit,
    levels_shown,
)
from rei_bench.report.sweep.published import MARK
from rei_bench.report.sweep.sections import Section
from rei_bench.report.sweep.summary import ConfigurationSummary, Scores, SweepSummary
from rei_data import CONTEXTS, LEVELS

MAX_SEED_COLUMNS = 5

OUTCOMES = ("success", "object omission", "execution error")


class TableRow(NamedTuple):
    """A row's label and its formatted cells."""

    label: str
    cells: list[str]
    shades: tuple[float | None, ...] = ()
    """For a heat map, the rate that sets each cell's colour."""


@dataclass(frozen=True)
class ExhibitTable:
    """A table whose rows are grouped into sections, each under a heading."""

    corner: str
    """The header of the first column, which holds the rows' labels."""
    columns: list[str]
    sections: list[Section[TableRow]]
    spans: tuple[str, ...] = ()
    """An upper row of headers, which divide the columns equally among them."""
    remark: str = ""

    @property
    def notes(self) -> list[str]:
        """The footnotes: the remark, and what † means if any cell has one."""
        rows = (row for section in self.sections for row in section.rows)
        marked = any(INFRASTRUCTURE_MARK in cell for row in rows for cell in row.cells)
        return [note for note in (self.remark, INFRASTRUCTURE_NOTE if marked else "") if note]


def exhibit_table(exhibit: Exhibit, summary: SweepSummary) -> ExhibitTable:
    """Returns the table of one exhibit."""
    builders = {
        Exhibit.HEATMAPS: _heat_maps,
        Exhibit.METHODS: _methods,
        Exhibit.IMPLICIT: _implicit,
        Exhibit.DIFFERENCES: _differences,
        Exhibit.COST: _cost,
        Exhibit.SEEDS: _seeds,
        Exhibit.CAUSES: _causes,
    }
    return builders[exhibit](summary)


def _by_configuration(
    summary: SweepSummary, row: Callable[[ConfigurationSummary], list[str]]
) -> list[Section[TableRow]]:
    return [
        Section(heading, [TableRow(cells.row_label(one), row(one)) for one in members])
        for heading, members in cells.groups(summary).items()
    ]


def _corner(summary: SweepSummary) -> str:
    return summary.main_axis.replace("_", " ")


def _with_interval(scores: Scores | None) -> str:
    return f"{cells.success(scores)} {cells.success_interval(scores)}" if scores else cells.MISSING


def _heat_maps(summary: SweepSummary) -> ExhibitTable:
    levels = list(LEVELS) if summary.published else levels_shown(summary)
    sections = []
    for one in summary.configurations:
        sections.append(section := Section[TableRow](cells.full_name(one), []))
        for context in summary.contexts:
            found = [one.conditions.get(f"{context}-{level}") for level in levels]
            rates = tuple(scores.rate if scores else None for scores in found)
            section.rows.append(TableRow(context, list(map(_with_interval, found)), rates))
    for paper in summary.published.heat_maps if summary.published else ():
        sections.append(section := Section(f"{MARK}: {paper.planner}, {paper.model}", []))
        for context in CONTEXTS:
            rates = tuple(paper.success[f"{context}-{level}"] for level in levels)
            section.rows.append(TableRow(context, list(map(cells.percent, rates)), rates))
    return ExhibitTable("context", levels, sections, remark="95% intervals are in brackets.")


def _methods(summary: SweepSummary) -> ExhibitTable:
    levels = levels_shown(summary)

    def outcomes(scores: Scores | None) -> list[str]:
        if not scores:
            return [cells.MISSING] * len(OUTCOMES)
        return [cells.success(scores), *map(cells.percent, cells.failure_rates(scores))]

    sections = _by_configuration(
        summary, lambda one: [cell for level in levels for cell in outcomes(one.levels.get(level))]
    )
    if summary.published:
        section = Section[TableRow](f"{MARK}: {summary.published.methods_setting}", [])
        sections.append(section)
        for row in summary.published.methods:
            rates = [(row.success[at], row.object_omission.get(at), None) for at in levels]
            section.rows.append(TableRow(row.method, [cells.percent(r) for t in rates for r in t]))
    return ExhibitTable(_corner(summary), [*OUTCOMES] * len(levels), sections, tuple(levels))


def _implicit(summary: SweepSummary) -> ExhibitTable:
    def row(one: ConfigurationSummary) -> list[str]:
        parts = map(one.implicit.get, cells.IMPLICIT_LABELS)
        return [c for s in parts for c in (_with_interval(s), f"{s.episodes if s else 0:,}")]

    spans = tuple(f"dialogue {label}" for label in cells.IMPLICIT_LABELS.values())
    sections = _by_configuration(summary, row)
    return ExhibitTable(_corner(summary), ["success", "episodes"] * 2, sections, spans)


def _differences(summary: SweepSummary) -> ExhibitTable:
    columns = ["pairs", "trials", "baseline", "success", "difference", "interval", "p"]
    sections = [
        Section(
            heading,
            [
                TableRow(
                    level,
                    [
                        *(f"{count:,}" for count in (found.pairs, found.trials)),
                        *map(cells.percent, (found.baseline_rate, found.rate)),
                        cells.difference(found),
                        f"[{', '.join(map(cells.points, found.interval))}]",
                        cells.p_value(found.p_corrected),
                    ],
                )
                for level, found in one.levels.items()
            ],
        )
        for heading, one in cells.comparison_headings(summary)
    ]
    return ExhibitTable("level", columns, sections)


def _cost(summary: SweepSummary) -> ExhibitTable:
    def row(one: ConfigurationSummary) -> list[str]:
        costs = (one.cost.calls, one.cost.tokens, one.cost.steps, one.cost.seconds)
        return [_with_interval(one.total), f"{one.total.episodes:,}", *map(cells.amount, costs)]

    columns = ["success", "episodes", "model calls", "tokens", "steps", "seconds"]
    return ExhibitTable(_corner(summary), columns, _by_configuration(summary, row))


def _seeds(summary: SweepSummary) -> ExhibitTable:
    spreads = [one.spread for one in summary.configurations if one.spread]
    seeds = sorted({seed for spread in spreads for seed in spread.rates}, key=int)
    listed = seeds if len(seeds) <= MAX_SEED_COLUMNS else []
    columns = ["seeds", "mean", "SD", "lowest", "highest", *(f"seed {seed}" for seed in listed)]

    def row(one: ConfigurationSummary) -> list[str]:
        if not (spread := one.spread):
            return ["1", cells.mean_over_seeds(one), *[cells.MISSING] * (len(columns) - 2)]
        rates = (spread.standard_deviation, spread.lowest, spread.highest)
        percents = map(cells.percent, (*rates, *map(spread.rates.get, listed)))
        return [str(len(spread.rates)), cells.mean_over_seeds(one), *percents]

    return ExhibitTable(_corner(summary), columns, _by_configuration(summary, row))


def _causes(summary: SweepSummary) -> ExhibitTable:
    causes = cells.causes_seen(summary)

    def row(one: ConfigurationSummary) -> list[str]:
        rates = (one.total.causes[cause] / one.total.episodes for cause in causes)
        return [cells.success(one.total), *map(cells.percent, rates)]

    columns = ["success", *(cause.label for cause in causes)]
    return ExhibitTable(_corner(summary), columns, _by_configuration(summary, row))
