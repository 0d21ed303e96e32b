"""Draws success against cost as SVG whose points are links, so the page needs no matplotlib."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple
from xml.etree.ElementTree import Element

from rei_bench.report.run import success_interval
from rei_bench.report.sweep.cells import percent
from rei_bench.report.sweep.summary import ConfigurationSummary
from rei_bench.report.web import cells
from rei_bench.report.web.markup import tag
from rei_bench.report.web.selection import Selection
from rei_bench.scoring.verdict import Verdict

_WIDTH, _HEIGHT = 360, 260
_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 336, 16, 218
_LABEL_OFFSETS = sorted(
    product((14, -14, 28, -28, 42, -42), range(-42, 43, 7)), key=lambda offset: math.hypot(*offset)
)

_Place = tuple[int, int]


class _Point(NamedTuple):
    number: int
    name: str
    cost: float
    episodes: Selection


def cost_charts(played: Sequence[tuple[ConfigurationSummary, Selection]]) -> Iterator[Element]:
    """Yields a chart for each of tokens, model calls and seconds that any configuration spent."""
    for measure, title in (("tokens", "tokens"), ("calls", "model calls"), ("seconds", "seconds")):
        points = [
            _Point(number, one.name, cost, episodes)
            for number, (one, episodes) in enumerate(played, start=1)
            if (cost := getattr(one.cost, measure)) is not None
        ]
        if any(point.cost for point in points):
            yield _chart(points, f"{title} per episode")


def _chart(points: Sequence[_Point], title: str) -> Element:
    ticks = _ticks(max(point.cost for point in points))

    def x(cost: float) -> int:
        return round(_LEFT + (_RIGHT - _LEFT) * cost / ticks[-1])

    parts = []
    for share in (0, 0.25, 0.5, 0.75, 1):
        parts.append(tag("path", d=f"M{_LEFT} {_y(share)}H{_RIGHT}", class_="grid"))
        parts.append(_text(f"{100 * share:.0f}", _LEFT - 8, _y(share) + 4, "end"))
    for tick in ticks:
        parts.append(tag("path", d=f"M{x(tick)} {_TOP}V{_BOTTOM}", class_="grid"))
        parts.append(_text(f"{tick:,.10g}", x(tick), _BOTTOM + 18))
    parts.append(_text(title, (_LEFT + _RIGHT) // 2, _HEIGHT - 6))
    turned = f"translate(11 {_y(0.5)}) rotate(-90)"
    parts.append(tag("g", _text("success, %", 0, 0), transform=turned))

    successes = [point.episodes.where(verdict=Verdict.SUCCESS) for point in points]
    rates = [len(part) / len(point.episodes) for part, point in zip(successes, points, strict=True)]
    centres = [(x(point.cost), _y(rate)) for point, rate in zip(points, rates, strict=True)]
    for point in points:
        low, high = map(_y, success_interval(point.episodes.rows))
        parts.append(tag("path", d=f"M{x(point.cost)} {low}V{high}", class_="interval"))
    for point, part, rate, (left, top), (label_left, label_top) in zip(
        points, successes, rates, centres, _label_places(centres), strict=True
    ):
        name = f"{point.name}: {percent(rate)}% at {point.cost:,.2f} {title}"
        marks = (
            tag("title", name),
            tag("path", d=f"M{left} {top}L{label_left} {label_top}", class_="leader"),
            tag("circle", cx=left, cy=top, r=5),
            _text(str(point.number), label_left, label_top + 4),
        )
        # The table under the charts has the same links, so the Tab key skips these.
        parts.append(cells.link(part.query, len(part), *marks, label=name, tabindex=-1))
    label = f"Success against {title}. The table that follows has the figures."
    box = f"0 0 {_WIDTH} {_HEIGHT}"
    return tag("svg", *parts, viewBox=box, role="img", aria_label=label, class_="chart")


def _y(share: float) -> int:
    return round(_BOTTOM + (_TOP - _BOTTOM) * share)


def _text(text: str, x: int, y: int, anchor: str = "middle") -> Element:
    return tag("text", text, x=x, y=y, text_anchor=anchor)


def _ticks(highest: float) -> list[float]:
    """Returns at most six round numbers from zero to `highest` or just past it."""
    power = 10.0 ** math.floor(math.log10(highest / 5))
    step = next(power * times for times in (1, 2, 5, 10, 20) if 5 * power * times >= highest)
    return [step * count for count in range(math.ceil(highest / step) + 1)]


def _label_places(centres: Sequence[_Place]) -> Iterator[_Place]:
    """Yields for each point the nearest place that is clear of all points and earlier labels."""
    taken = {pixel for centre in centres for pixel in _around(centre)}
    for x, y in centres:
        near = [
            (x + across, y + down)
            for across, down in _LABEL_OFFSETS
            if _LEFT < x + across < _WIDTH - 6 and 6 < y + down <= _BOTTOM
        ]
        place = next((one for one in near if one not in taken), near[0])
        taken.update(_around(place))
        yield place


def _around(place: _Place) -> Iterator[_Place]:
    x, y = place
    return product(range(x - 13, x + 14), range(y - 11, y + 12))
