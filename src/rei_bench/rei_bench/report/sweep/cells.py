"""Writes a summary's numbers and names as text, the same in a table as in a figure."""

from rei_bench.report.sweep.differences import Comparison, Difference
from rei_bench.report.sweep.exhibits import INFRASTRUCTURE_MARK
from rei_bench.report.sweep.summary import ConfigurationSummary, Scores, SweepSummary
from rei_bench.scoring.causes import Cause

MISSING = "\N{EN DASH}"
IMPLICIT_LABELS = {"named": "names it", "unnamed": "never names it"}


def percent(rate: float | None) -> str:
    return MISSING if rate is None else f"{100 * rate:.1f}"


def success(scores: Scores) -> str:
    """Returns the rate of success, and beside it the rate without any infrastructure errors."""
    if not scores.infrastructure_error:
        return percent(scores.rate)
    without = percent(scores.success_without_infrastructure)
    return f"{percent(scores.rate)}{INFRASTRUCTURE_MARK} ({without})"


def success_interval(scores: Scores) -> str:
    return f"[{', '.join(map(percent, scores.success_interval))}]"


def failure_rates(scores: Scores) -> tuple[float, float]:
    """Returns the rates of object omission and of execution error."""
    return scores.object_omission / scores.episodes, scores.execution_error / scores.episodes


def points(difference: float | None) -> str:
    if difference is None:
        return MISSING
    text = f"{100 * difference:+.1f}"
    return text.replace("-", "\N{MINUS SIGN}") if float(text) else "0.0"


def difference(found: Difference) -> str:
    if not found.broken_pairs:
        return points(found.difference)
    without = points(found.difference_without_infrastructure)
    return f"{points(found.difference)}{INFRASTRUCTURE_MARK} ({without})"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def amount(value: float | None) -> str:
    if value is None:
        return MISSING
    return f"{value:,.0f}" if value >= 100 or not value else f"{value:.{1 if value >= 1 else 3}f}"


def mean_over_seeds(one: ConfigurationSummary) -> str:
    mean = percent(one.spread.mean if one.spread else one.total.rate)
    if not one.total.infrastructure_error:
        return mean
    without = percent(one.total.success_without_infrastructure)
    return f"{mean}{INFRASTRUCTURE_MARK} ({without})"


def row_label(one: ConfigurationSummary) -> str:
    return one.label if one.complete else f"{one.label} (unfinished)"


def full_name(one: ConfigurationSummary) -> str:
    return one.name if one.complete else f"{one.name} (unfinished)"


def groups(summary: SweepSummary) -> dict[str, list[ConfigurationSummary]]:
    """Returns the configurations under the headings that they have in a table."""
    found: dict[str, list[ConfigurationSummary]] = {}
    for one in summary.configurations:
        # Only the oracle planner has no method, no model, and so nothing to be grouped by.
        found.setdefault(one.group or "no method", []).append(one)
    return found


def comparison_headings(summary: SweepSummary) -> list[tuple[str, Comparison]]:
    """Returns each comparison that has pairs, with a heading that says once what is shared."""
    named, headed = {one.name: one for one in summary.configurations}, []
    for comparison in filter(lambda comparison: comparison.levels, summary.comparisons):
        one, base = named[comparison.configuration], named[comparison.baseline]
        heading = f"{full_name(one)} minus {full_name(base)}"
        if one.group and one.group == base.group:
            heading = f"{one.group}: {row_label(one)} minus {row_label(base)}"
        headed.append((heading, comparison))
    return headed


def causes_seen(summary: SweepSummary) -> list[Cause]:
    return [c for c in Cause if any(one.total.causes[c] for one in summary.configurations)]
