"""Draws the exhibits with a bar or a dot in each row: methods, implicit, differences and seeds."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from matplotlib.axes import Axes

from rei_bench.report.sweep import cells
from rei_bench.report.sweep.differences import ALPHA
from rei_bench.report.sweep.exhibits import levels_shown
from rei_bench.report.sweep.figures.canvas import BLUE, INK, MUTED, ORANGE, PALE, Drawing
from rei_bench.report.sweep.figures.rows import ChartRow, RowChart
from rei_bench.report.sweep.published import MARK
from rei_bench.report.sweep.sections import Section
from rei_bench.report.sweep.summary import ConfigurationSummary, Scores, SweepSummary

_FILLED: dict[str, Any] = {"marker": "o", "markersize": 3.5, "color": BLUE, "linestyle": ""}
_HOLLOW = _FILLED | {"markerfacecolor": "white"}
_MEAN: dict[str, Any] = {
    "marker": "|",
    "markersize": 8,
    "markeredgewidth": 1.2,
    "color": INK,
    "linestyle": "",
}
_EDGE = {"edgecolor": MUTED, "linewidth": 0.4}
_OUTCOMES: dict[str, dict[str, Any]] = {
    "success": {"facecolor": BLUE, **_EDGE},
    "object omission": {"facecolor": ORANGE, **_EDGE},
    "execution error": {"facecolor": PALE, **_EDGE},
    "infrastructure error": {"facecolor": "white", "hatch": "//////", **_EDGE},
}
_BAR_HEIGHT = 0.115


def methods(summary: SweepSummary) -> list[Drawing]:
    """Draws a stacked bar of verdicts for each configuration at each level."""
    levels = levels_shown(summary)
    sections = [
        Section(
            heading,
            [
                _outcome_row(cells.row_label(one), one.levels[level], level)
                for level in levels
                for one in members
                if level in one.levels
            ],
        )
        for heading, members in cells.groups(summary).items()
    ]
    if summary.published:
        section = Section[ChartRow](f"{MARK}: {summary.published.methods_setting}", [])
        sections.append(section)
        for level in levels:
            for row in summary.published.methods:
                rates = (row.success[level], row.object_omission.get(level), None)
                numbers = list(map(cells.percent, rates))
                section.rows.append(
                    ChartRow(row.method, numbers, partial(_bar, rates, None), level)
                )
    has_errors = any(one.total.infrastructure_error for one in summary.configurations)
    legend = dict(list(_OUTCOMES.items())[: 3 + has_errors])
    label = "episodes (%), with the 95% interval of success"
    return RowChart(sections, ["succ.", "omis.", "exec."], label, legend=legend).drawings()


def implicit(summary: SweepSummary) -> list[Drawing]:
    """Draws success at the implicit level, split by whether the dialogue names the target."""

    def row(one: ConfigurationSummary, part: str) -> ChartRow:
        scores = one.implicit[part]
        return ChartRow(
            cells.row_label(one),
            [cells.success(scores), f"{scores.episodes:,}"],
            partial(_dot, scores.rate, scores.success_interval, _FILLED),
            f"dialogue {cells.IMPLICIT_LABELS[part]}",
        )

    sections = [
        Section(
            heading,
            [
                row(one, part)
                for part in cells.IMPLICIT_LABELS
                for one in members
                if part in one.implicit
            ],
        )
        for heading, members in cells.groups(summary).items()
    ]
    return RowChart(sections, ["success", "n"], "success (%)").drawings()


def differences(summary: SweepSummary) -> list[Drawing]:
    """Draws each paired difference with its interval. A filled dot means it is significant."""
    sections, bounds = [], [0.0]
    for heading, one in cells.comparison_headings(summary):
        sections.append(section := Section[ChartRow](heading, []))
        for level, found in one.levels.items():
            style = _FILLED if found.p_corrected < ALPHA else _HOLLOW
            numbers = [cells.difference(found), cells.p_value(found.p_corrected)]
            plot = partial(_dot, found.difference, found.interval, style)
            section.rows.append(ChartRow(level, numbers, plot))
            bounds += found.interval
    legend = {f"p < {ALPHA}": _FILLED, "not significant": _HOLLOW}
    label = "difference in success (points)"
    return RowChart(sections, ["diff.", "p"], label, _axis_limits(bounds, -1), legend).drawings()


def seeds(summary: SweepSummary) -> list[Drawing]:
    """Draws each configuration's success as a ring for each seed and a tick for their mean."""

    def rates(one: ConfigurationSummary) -> list[float]:
        return list(one.spread.rates.values()) if one.spread else [one.total.rate]

    def row(one: ConfigurationSummary) -> ChartRow:
        deviation = cells.percent(one.spread.standard_deviation if one.spread else None)
        numbers = [cells.mean_over_seeds(one), deviation, str(len(rates(one)))]
        return ChartRow(cells.row_label(one), numbers, partial(_strip, rates(one)))

    sections = [
        Section(heading, list(map(row, members)))
        for heading, members in cells.groups(summary).items()
    ]
    limits = _axis_limits([rate for one in summary.configurations for rate in rates(one)], 0)
    legend = {"one seed": _HOLLOW, "mean": _MEAN}
    return RowChart(sections, ["mean", "SD", "seeds"], "success (%)", limits, legend).drawings()


def _axis_limits(rates: Sequence[float], least: float) -> tuple[float, float]:
    """Returns axis limits in percent that leave a margin on both sides of these rates."""
    room = max(0.06 * (max(rates) - min(rates)), 0.025)
    return 100 * max(min(rates) - room, least), 100 * min(max(rates) + room, 1)


def _outcome_row(label: str, scores: Scores, level: str) -> ChartRow:
    failures = cells.failure_rates(scores)
    rates = (scores.rate, *failures, scores.infrastructure_error / scores.episodes)
    numbers = [cells.success(scores), *map(cells.percent, failures)]
    return ChartRow(label, numbers, partial(_bar, rates, scores.success_interval), level)


def _bar(
    rates: Sequence[float | None], interval: tuple[float, float] | None, axes: Axes, y: float
) -> None:
    left = 0.0
    for rate, style in zip(rates, _OUTCOMES.values(), strict=False):
        if rate:
            axes.barh(y, 100 * rate, _BAR_HEIGHT, left, clip_on=False, **style)
            left += 100 * rate
    if interval:
        bounds = [100 * bound for bound in interval]
        axes.plot(bounds, [y, y], color=INK, marker="|", markersize=3, clip_on=False)


def _dot(
    rate: float, interval: tuple[float, float], style: dict[str, Any], axes: Axes, y: float
) -> None:
    axes.plot([100 * bound for bound in interval], [y, y], color=BLUE, clip_on=False)
    axes.plot([100 * rate], [y], clip_on=False, **style)


def _strip(rates: list[float], axes: Axes, y: float) -> None:
    # Each seed is a little below the last, so that equal rates can be counted.
    step = min(0.04, 0.08 / max(len(rates) - 1, 1))
    heights = [y + step * (number - (len(rates) - 1) / 2) for number in range(len(rates))]
    hollow: dict[str, Any] = _HOLLOW | {"markerfacecolor": "none"}
    axes.plot([100 * rate for rate in rates], heights, clip_on=False, **hollow)
    axes.plot([100 * sum(rates) / len(rates)], [y], clip_on=False, **_MEAN)
