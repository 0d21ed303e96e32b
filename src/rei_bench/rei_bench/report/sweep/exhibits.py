"""Decides which exhibits a sweep's report has, and writes their headings and captions."""

from collections.abc import Iterable
from enum import StrEnum

from rei_bench.report.sweep.differences import ALPHA
from rei_bench.report.sweep.summary import SweepSummary
from rei_core import InputError
from rei_core.text import nearest
from rei_data import LEVELS

INFRASTRUCTURE_MARK = "†"
INFRASTRUCTURE_NOTE = (
    f"{INFRASTRUCTURE_MARK} Infrastructure errors count as failures here. "
    "The figure without them is in parentheses."
)
_PUBLISHED_CAPTION = (
    "Percentages marked as published are the paper's (arXiv 2505.10872), from real AI2-THOR. "
    "The rest of this caption describes the others."
)


class Exhibit(StrEnum):
    """One table of a sweep's report, or the figure of the same numbers. `--exhibit` picks one."""

    HEATMAPS = "heatmaps"
    METHODS = "methods"
    IMPLICIT = "implicit"
    DIFFERENCES = "differences"
    COST = "cost"
    SEEDS = "seeds"
    CAUSES = "causes"

    @property
    def heading(self) -> str:
        return _HEADINGS[self]


_HEADINGS = {
    Exhibit.HEATMAPS: "Success by context and level",
    Exhibit.METHODS: "Success, object omission and execution error by level",
    Exhibit.IMPLICIT: "Success at the implicit level, by whether the dialogue names the target",
    Exhibit.DIFFERENCES: "Paired differences in success",
    Exhibit.COST: "Success against cost",
    Exhibit.SEEDS: "Spread of success over seeds",
    Exhibit.CAUSES: "Causes of failure",
}


def chosen_exhibits(summary: SweepSummary, name: str = "") -> list[Exhibit]:
    """Returns the named exhibit, or every exhibit that the sweep can have if `name` is empty.

    Raises InputError if the name is unknown, or the sweep lacks the runs for that exhibit.
    """
    if not name:
        return [exhibit for exhibit in Exhibit if not _why_missing(exhibit, summary)]
    exhibit = exhibit_named(name)
    if reason := _why_missing(exhibit, summary):
        raise InputError(f"{summary.name} has no {exhibit} exhibit: {reason}")
    return [exhibit]


def exhibit_named(name: str) -> Exhibit:
    """Returns the exhibit of this name, or raises InputError with the nearest name."""
    try:
        return Exhibit(name.strip().lower())
    except ValueError:
        names = [exhibit.value for exhibit in Exhibit]
        raise InputError(
            f"unknown exhibit {name!r}; the nearest is {nearest(name[:50], names)!r}, "
            f"of {', '.join(names)}"
        ) from None


def report_notes(summary: SweepSummary, name: str = "") -> list[str]:
    """Returns a report's notes. Unless one exhibit is named, they say why any is missing."""
    if not summary.configurations:
        return ["No episode has been played yet.", *summary.notes]
    lacking = [] if name else [(one, _why_missing(one, summary)) for one in Exhibit]
    return summary.notes + [f"No {one} exhibit: {why}." for one, why in lacking if why]


def caption(exhibit: Exhibit, summary: SweepSummary) -> str:
    """Returns the caption that explains an exhibit's numbers, for its table and its figure."""
    if summary.published and exhibit in (Exhibit.HEATMAPS, Exhibit.METHODS):
        return f"{_PUBLISHED_CAPTION} {_own_caption(exhibit, summary)}"
    return _own_caption(exhibit, summary)


def _own_caption(exhibit: Exhibit, summary: SweepSummary) -> str:
    played = summary.configurations
    *others, last = summary.contexts
    contexts = f"{', '.join(others)} and {last} contexts" if others else f"{last} context"
    match exhibit:
        case Exhibit.HEATMAPS:
            counts = _range_text(
                scores.episodes for one in played for scores in one.conditions.values()
            )
            return f"Percent of episodes; n={counts} in each cell."
        case Exhibit.METHODS:
            counts = _range_text(
                scores.episodes for one in played for scores in one.levels.values()
            )
            return f"Percent of episodes in the {contexts}; n={counts} for each rate."
        case Exhibit.IMPLICIT:
            return f"Percent of episodes in the {contexts}, with 95% intervals."
        case Exhibit.DIFFERENCES:
            correction = _correction(summary)
            return f"Percentage points, on the same episodes in the {contexts}. {correction}"
        case Exhibit.COST:
            return (
                f"Percent of episodes in the {contexts}, with 95% intervals. "
                "Costs are means for one episode."
            )
        case Exhibit.SEEDS:
            return f"Percent of episodes in the {contexts}. SD is the sample standard deviation."
        case Exhibit.CAUSES:
            return f"Percent of all episodes in the {contexts}. Each failure has one cause."


def setting_sentence(summary: SweepSummary) -> str:
    """Returns the protocol, data, simulator and caveats, so that an exhibit can stand alone."""
    unfinished = "" if summary.complete else " Some runs are unfinished."
    oracle = " The oracle is given the true goal." * any(
        c.is_oracle for c in summary.configurations
    )
    return f"{summary.setting[0].upper()}{summary.setting[1:]}.{oracle}{unfinished}"


def levels_shown(summary: SweepSummary) -> list[str]:
    """Returns the levels that any configuration played, in the paper's order."""
    played = {level for one in summary.configurations for level in one.levels}
    return [level for level in LEVELS if level in played]


def _correction(summary: SweepSummary) -> str:
    sentence = "The interval is at 95%."
    if (count := summary.comparison_count) > 1:
        sentence = (
            f"The {count} intervals hold together with 95% confidence (Bonferroni), and p is "
            f"corrected for {count} comparisons (Holm)."
        )
    found = (difference for one in summary.comparisons for difference in one.levels.values())
    if any((one.p_corrected < ALPHA) == (one.interval[0] <= 0 <= one.interval[1]) for one in found):
        sentence += " Where an interval and p disagree about 0, go by p, which is exact."
    return sentence


def _range_text(counts: Iterable[int]) -> str:
    found = sorted(set(counts))
    return f"{found[0]:,}" + (f" to {found[-1]:,}" if len(found) > 1 else "")


def _why_missing(exhibit: Exhibit, summary: SweepSummary) -> str:
    """Returns why the sweep cannot have this exhibit, or "" if it can."""
    played = summary.configurations
    if not played:
        return "no episode has been played yet"
    if exhibit in (Exhibit.DIFFERENCES, Exhibit.COST) and len(played) == 1:
        return "it needs runs that differ in more than their seed"
    if exhibit is Exhibit.DIFFERENCES and not summary.comparison_count:
        return "no run shares an episode with a baseline"
    if exhibit is Exhibit.IMPLICIT and not any(one.implicit for one in played):
        return "no episode is of the implicit level"
    if exhibit is Exhibit.SEEDS and not any(one.spread for one in played):
        return "it needs runs that differ only in their seed"
    if exhibit is Exhibit.CAUSES and all(one.total.rate == 1 for one in played):
        return "no episode failed"
    return ""
