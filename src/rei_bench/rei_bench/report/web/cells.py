"""The cells of the page's tables. Each number is a link to the episodes that it counts."""

from collections.abc import Callable, Mapping
from xml.etree.ElementTree import Element

from rei_bench.report.run import Row, success_interval
from rei_bench.report.sweep.cells import MISSING, counted, percent
from rei_bench.report.web.markup import Child, tag
from rei_bench.report.web.selection import FILTERS, Selection, list_address
from rei_bench.scoring.verdict import Verdict

Colour = tuple[int, int, int]

Score = Callable[[Row], tuple[int, int]]
"""Returns what one episode adds to a rate's numerator and to its denominator."""

BLUE, ORANGE, PURPLE = (0, 76, 140), (150, 62, 0), (112, 36, 88)
"""The dark ends of scales that start near white, and so can be read without colour vision."""

_PALEST = (244, 247, 251)
_LUMINANCE_FOR_WHITE_TEXT = 0.179


def link(
    query: Mapping[str, str], count: int, *content: Child, label: str, **attributes: str | int
) -> Element:
    """Returns a link to a list of `count` entries. `label` is what a screen reader calls it."""
    address = list_address(query)
    return tag("a", *content, href=address, data_count=count, aria_label=label, **attributes)


def episodes_link(
    episodes: Selection, text: str, *more: Child, of: int = 0, **attributes: str | int
) -> Element:
    """Returns a link to a list of episodes. `of` is the size of the set that they are part of."""
    size = (f"{len(episodes):,} of " if of else "") + counted(of or len(episodes), "episode")
    filters = ", ".join(
        f"{FILTERS[key].label.lower()} {FILTERS[key].choices.get(value, value)}"
        for key, value in episodes.query.items()
    )
    label = ", ".join(filter(None, (f"{text}: {size}", filters)))
    return link(episodes.query, len(episodes), text, *more, label=label, **attributes)


def count_cell(episodes: Selection, whole: int = 0) -> Element:
    """Returns a cell with a count, which is shaded by its share of `whole` if that is given."""
    count = episodes_link(episodes, f"{len(episodes):,}", of=whole)
    if whole and episodes:
        return tag("td", count, class_="shaded", style=shade(len(episodes) / whole, ORANGE))
    return tag("td", count, class_=None if episodes else "none")


def share_cell(whole: Selection, score: Score | None = None, **values: str) -> Element:
    """Returns a cell with the percentage of `whole` that passes the filters in `values`.

    If `score` is given, the cell also shows the rate without infrastructure errors.
    """
    if not whole:
        return tag("td", MISSING, class_="none")
    part = whole.where(**values)
    share = episodes_link(part, percent(len(part) / len(whole)), of=len(whole))
    return tag("td", share, fraction(part, whole), caveat(whole, score) if score else None)


def success_cell(whole: Selection) -> Element:
    """Returns a cell with the success rate and its interval, as numbers and as a bar."""
    if not whole:
        return tag("td", MISSING, class_="none")
    part, (low, high) = whole.where(verdict=Verdict.SUCCESS), success_interval(whole.rows)
    share = len(part) / len(whole)
    rate = episodes_link(part, percent(share), of=len(whole))
    figures = tag("span", tag("b", rate), " ", tag("small", f"[{percent(low)}, {percent(high)}]"))
    drawn = track(span("bar", 0, share), span("whisker", low, high))
    return tag("td", figures, drawn, caveat(whole), class_="plot")


def fraction(part: Selection, whole: Selection) -> Element:
    """Returns small text such as "2/7"."""
    return tag("small", f"{len(part)}/{len(whole)}")


def succeeded(row: Row) -> tuple[int, int]:
    """Scores an episode for the success rate."""
    return row.success, 1


def rate_without_errors(whole: Selection, score: Score = succeeded) -> str:
    """Returns a rate among the episodes that had no infrastructure error."""
    scores = [score(row) for row in whole.rows if not row.is_infrastructure_error]
    possible = sum(most for _, most in scores)
    return percent(sum(got for got, _ in scores) / possible) if possible else "no rate"


def errors_link(whole: Selection) -> Element | None:
    """Returns a link to the episodes with an infrastructure error, or None if there are none."""
    errors = whole.where(verdict=Verdict.INFRASTRUCTURE_ERROR)
    return episodes_link(errors, counted(len(errors), "infrastructure error")) if errors else None


def caveat(whole: Selection, score: Score = succeeded) -> Element | None:
    """Returns a note with the rate without infrastructure errors, or None if there are none."""
    if (errors := errors_link(whole)) is None:
        return None
    without = rate_without_errors(whole, score)
    return tag("small", f"† {without} without ", errors, class_="caveat")


def track(*marks: Element) -> Element:
    """Returns a small horizontal chart that holds marks from `span`."""
    return tag("div", *marks, class_="track", aria_hidden="true")


def span(kind: str, start: float, end: float | None = None) -> Element:
    """Returns a mark on a track, at or between places from 0 to 1."""
    width = "" if end is None else f";width:{percent(end - start)}%"
    return tag("div", class_=kind, style=f"left:{percent(start)}%{width}")


def shade(share: float, darkest: Colour) -> str:
    """Returns the CSS for a shaded cell. Its text has a contrast of 4.5 to 1 or more."""
    colour = [round(a + (b - a) * share) for a, b in zip(_PALEST, darkest, strict=True)]
    linear = [((value / 255 + 0.055) / 1.055) ** 2.4 for value in colour]
    luminance = 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]
    ink = "#fff" if luminance < _LUMINANCE_FOR_WHITE_TEXT else "#000"
    return f"background:#{bytes(colour).hex()};color:{ink}"
