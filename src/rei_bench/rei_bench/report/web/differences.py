"""Shows a sweep's paired differences, each with links to the pairs that it is computed from."""

import math
from collections.abc import Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

from rei_bench.report.run import Row
from rei_bench.report.sweep.cells import counted, p_value
from rei_bench.report.sweep.configurations import configurations
from rei_bench.report.sweep.differences import (
    ALL_LEVELS,
    ALPHA,
    Comparison,
    Difference,
    episode_pairs,
)
from rei_bench.report.sweep.runs import SweepRuns
from rei_bench.report.web import cells
from rei_bench.report.web.markup import body, cards, section, table, tag


class Pairing(NamedTuple):
    """A comparison with the pairs of episodes behind it."""

    comparison: Comparison
    pairs: list[tuple[Row, Row]]
    """In each pair, the baseline's episode comes first."""


def pairings(sweep: SweepRuns, comparisons: Sequence[Comparison]) -> list[Pairing]:
    """Finds the pairs of episodes behind each comparison, which a summary does not keep."""
    named = {one.name: one for one in configurations(sweep)}
    return [
        Pairing(one, episode_pairs(named[one.baseline], named[one.configuration])[0])
        for one in comparisons
    ]


def differences_section(pairings: Sequence[Pairing], comparison_count: int) -> Element:
    """Returns the section with a table for each comparison, all drawn to one scale."""
    compared = [pairing for pairing in pairings if pairing.pairs]
    ends = (end for one, _ in compared for level in one.levels.values() for end in level.interval)
    limit = max(math.ceil(10 * max(map(abs, ends))), 1) / 10
    words = (
        "Success minus the baseline's, in points, on the episodes that both played. The 95% "
        "intervals and the p-values (Holm) are corrected for "
        f"{counted(comparison_count, 'comparison')}. A dot is filled where p is "
        f"below {ALPHA}, and the scale runs from \N{MINUS SIGN}{100 * limit:.0f} to "
        f"+{100 * limit:.0f}. A pair is gained if only the baseline failed, and lost if only the "
        "baseline succeeded."
    )
    tables = (_table(pairing, limit) for pairing in compared)
    return section("differences", "Paired differences", words, cards(tables))


def _table(pairing: Pairing, limit: float) -> Element:
    comparison, rows = pairing.comparison, []
    for level, difference in comparison.levels.items():
        query = {"configuration": comparison.configuration, "baseline": comparison.baseline}
        query |= {} if level == ALL_LEVELS else {"level": level}
        pairs = [(old, new) for old, new in pairing.pairs if level in (new.level, ALL_LEVELS)]
        rows.append((level, _row(difference, pairs, query, limit)))
    caption = tag(
        "span", comparison.configuration, " ", tag("small", f"minus {comparison.baseline}")
    )
    return table(caption, ["", "difference", "p", "gained", "lost"], body(rows))


def _row(
    found: Difference, pairs: Sequence[tuple[Row, Row]], query: dict[str, str], limit: float
) -> list[Element | str]:
    def link(text: str, count: int, change: str = "") -> Element:
        size = f"{counted(count, 'pair')} {change.replace('_', ' ')}".strip()
        label = ", ".join([f"{text}: {size}", *(f"{key} {value}" for key, value in query.items())])
        return cells.link(query | ({"change": change} if change else {}), count, text, label=label)

    def place(value: float) -> float:
        return (value + limit) / (2 * limit)

    (low, high), caveat = found.interval, None
    if found.broken_pairs:
        valid = found.difference_without_infrastructure
        words = f"{counted(found.broken_pairs, 'pair')} with an infrastructure error"
        without = f"† {'no figure' if valid is None else _signed(valid)} without "
        errors = link(words, found.broken_pairs, "infrastructure_error")
        caveat = tag("small", without, errors, class_="caveat")
    figures = tag(
        "span",
        tag("b", link(_signed(found.difference), len(pairs))),
        " ",
        tag("small", f"[{_signed(low)}, {_signed(high)}]"),
    )
    drawn = cells.track(
        cells.span("zero", 0.5),
        cells.span("whisker", place(low), place(high)),
        cells.span("dot filled" if found.p_corrected < ALPHA else "dot", place(found.difference)),
    )
    gained = sum(new.success and not old.success for old, new in pairs)
    lost = sum(old.success and not new.success for old, new in pairs)
    return [
        tag("td", figures, drawn, caveat, class_="plot"),
        p_value(found.p_corrected),
        tag("td", link(f"{gained:,}", gained, "gained")),
        tag("td", link(f"{lost:,}", lost, "lost")),
    ]


def _signed(share: float) -> str:
    return f"{100 * share:+z.1f}".replace("-", "\N{MINUS SIGN}")
