"""A sweep's paired differences, each with links to the pairs that it is made of."""

import math
from collections.abc import Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

from rei_bench.report.run import Row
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
from rei_bench.scoring.verdict import Verdict

_SMALLEST_P = 0.001


class Pairing(NamedTuple):
    comparison: Comparison
    pairs: list[tuple[Row, Row]]
    """Each has the baseline's episode first."""


def pairings(sweep: SweepRuns, comparisons: Sequence[Comparison]) -> list[Pairing]:
    named = {one.name: one for one in configurations(sweep)}
    return [
        Pairing(one, episode_pairs(named[one.baseline], named[one.configuration])[0])
        for one in comparisons
    ]


def differences_section(pairings: Sequence[Pairing], comparison_count: int) -> Element:
    compared = [pairing for pairing in pairings if pairing.pairs]
    ends = (end for one, _ in compared for level in one.levels.values() for end in level.interval)
    reach = max(math.ceil(10 * max(map(abs, ends))), 1) / 10
    words = (
        "Success minus the baseline's, in points, on the episodes that both played. The 95% "
        "intervals and the p-values (Holm) are corrected for "
        f"{cells.counted(comparison_count, 'comparison')}. A dot is filled where p is "
        f"below {ALPHA}, and the scale runs from \N{MINUS SIGN}{100 * reach:.0f} to "
        f"+{100 * reach:.0f}. A pair is gained if only the baseline failed, and lost if only the "
        "baseline succeeded."
    )
    tables = (_table(pairing, reach) for pairing in compared)
    return section("differences", "Paired differences", words, cards(tables))


def _table(pairing: Pairing, reach: float) -> Element:
    comparison, rows = pairing.comparison, []
    for level, difference in comparison.levels.items():
        query = {"configuration": comparison.configuration, "baseline": comparison.baseline}
        query |= {} if level == ALL_LEVELS else {"level": level}
        pairs = [(old, new) for old, new in pairing.pairs if level in (new.level, ALL_LEVELS)]
        rows.append((level, _row(difference, pairs, query, reach)))
    caption = tag(
        "span", comparison.configuration, " ", tag("small", f"minus {comparison.baseline}")
    )
    return table(caption, ["", "difference", "p", "gained", "lost"], body(rows))


def _row(
    found: Difference, pairs: Sequence[tuple[Row, Row]], query: dict[str, str], reach: float
) -> list[Element | str]:
    def link(text: str, count: int, change: str = "") -> Element:
        size = f"{cells.counted(count, 'pair')} {change.replace('_', ' ')}".strip()
        label = ", ".join([f"{text}: {size}", *(f"{key} {value}" for key, value in query.items())])
        return cells.link(query | ({"change": change} if change else {}), count, text, label=label)

    def place(value: float) -> float:
        return (value + reach) / (2 * reach)

    (low, high), caveat = found.interval, None
    if broken := sum(Verdict.INFRASTRUCTURE_ERROR in (a.verdict, b.verdict) for a, b in pairs):
        sound = found.difference_without_infrastructure
        words = f"{cells.counted(broken, 'pair')} with an infrastructure error"
        without = f"† {'no figure' if sound is None else _signed(sound)} without "
        errors = link(words, broken, "infrastructure_error")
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
        f"<{_SMALLEST_P}" if found.p_corrected < _SMALLEST_P else f"{found.p_corrected:.3f}",
        tag("td", link(f"{gained:,}", gained, "gained")),
        tag("td", link(f"{lost:,}", lost, "lost")),
    ]


def _signed(share: float) -> str:
    return f"{100 * share:+z.1f}".replace("-", "\N{MINUS SIGN}")
