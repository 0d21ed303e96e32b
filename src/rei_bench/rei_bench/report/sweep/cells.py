"""Formats a sweep's numbers and names, so that tables, figures and the HTML page agree."""

from rei_bench.report.sweep.differences import Comparison, Difference
from rei_bench.report.sweep.exhibits import INFRASTRUCTURE_MARK
from rei_bench.report.sweep.summary import ConfigurationSummary, Scores, SweepSummary
from rei_bench.scoring.causes import Cause

MISSING = "\N{EN DASH}"
IMPLICIT_LABELS = {"named": "names it", "unnamed": "never names it"}


def counted(number: int, noun: str) -> str:
    """Returns a count with its noun, such as "1 run" or "1,200 runs"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(rate: float | None) -> str:
    """Formats 0.469 as "46.9", and None as a dash."""
    return MISSING if rate is None else f"{100 * rate:.1f}"


def success(scores: Scores) -> str:
    """Formats the success rate. "40.0† (50.0)" adds the rate without infrastructure errors."""
    if not scores.infrastructure_error:
        return percent(scores.rate)
    without = percent(scores.success_without_infrastructure)
    return f"{percent(scores.rate)}{INFRASTRUCTURE_MARK} ({without})"


def success_interval(scores: Scores) -> str:
    """Formats the 95% interval of success, such as "[23.7, 76.3]"."""
    return f"[{', '.join(map(percent, scores.success_interval))}]"


def failure_rates(scores: Scores) -> tuple[float, float]:
    """Returns the rates of object omission and of execution error."""
    return scores.object_omission / scores.episodes, scores.execution_error / scores.episodes


def points(difference: float | None) -> str:
    """Formats a difference of rates in percentage points, such as "+14.3"."""
    if difference is None:
        return MISSING
    text = f"{100 * difference:+.1f}"
    return text.replace("-", "\N{MINUS SIGN}") if float(text) else "0.0"


def difference(found: Difference) -> str:
    """Formats a paired difference, with the † and the second number that `success` has."""
    if not found.broken_pairs:
        return points(found.difference)
    without = points(found.difference_without_infrastructure)
    return f"{points(found.difference)}{INFRASTRUCTURE_MARK} ({without})"


def p_value(p: float) -> str:
    """Formats a p-value to three decimal places."""
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def amount(value: float | None) -> str:
    """Formats a cost, with fewer decimal places the larger it is."""
    if value is None:
        return MISSING
    return f"{value:,.0f}" if value >= 100 or not value else f"{value:.{1 if value >= 1 else 3}f}"


def mean_over_seeds(one: ConfigurationSummary) -> str:
    """Formats the mean of the seeds' success rates, in the manner of `success`."""
    mean = percent(one.spread.mean if one.spread else one.total.rate)
    if not one.total.infrastructure_error:
        return mean
    without = percent(one.total.success_without_infrastructure)
    return f"{mean}{INFRASTRUCTURE_MARK} ({without})"


def row_label(one: ConfigurationSummary) -> str:
    """Returns a configuration's name for a row that stands under its group's heading."""
    return one.label if one.complete else f"{one.label} (unfinished)"


def full_name(one: ConfigurationSummary) -> str:
    """Returns a configuration's name for a place where its group is not shown."""
    return one.name if one.complete else f"{one.name} (unfinished)"


def groups(summary: SweepSummary) -> dict[str, list[ConfigurationSummary]]:
    """Returns the configurations under the headings that they have in a table."""
    found: dict[str, list[ConfigurationSummary]] = {}
    for one in summary.configurations:
        # Only the oracle planner has no method, no model, and so nothing to be grouped by.
        found.setdefault(one.group or "no method", []).append(one)
    return found


def comparison_headings(summary: SweepSummary) -> list[tuple[str, Comparison]]:
    """Returns the comparisons that have pairs, with headings such as "saycan: tocc minus none"."""
    named, headed = {one.name: one for one in summary.configurations}, []
    for comparison in filter(lambda comparison: comparison.levels, summary.comparisons):
        one, base = named[comparison.configuration], named[comparison.baseline]
        heading = f"{full_name(one)} minus {full_name(base)}"
        if one.group and one.group == base.group:
            heading = f"{one.group}: {row_label(one)} minus {row_label(base)}"
        headed.append((heading, comparison))
    return headed


def causes_seen(summary: SweepSummary) -> list[Cause]:
    """Returns the causes of failure that occur in the sweep."""
    return [c for c in Cause if any(one.total.causes[c] for one in summary.configurations)]
