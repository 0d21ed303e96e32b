"""The paper's own figures, boxed apart and marked as being from real AI2-THOR."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element

from rei_bench.report.sweep.published import MARK, Published
from rei_bench.report.web import cells
from rei_bench.report.web.markup import body, cards, table, tag
from rei_data import CONTEXTS, LEVELS


def heat_maps(published: Published) -> Element:
    def tile(share: float) -> Element:
        style = cells.shade(share, cells.BLUE)
        return tag("td", tag("span", cells.percent(share), class_="tile", style=style))

    maps = (
        table(
            _marked(f"{one.planner}, {one.model}", published),
            ["", *LEVELS],
            body((c, [tile(one.success[f"{c}-{level}"]) for level in LEVELS]) for c in CONTEXTS),
            kind="map",
        )
        for one in published.heat_maps
    )
    return _boxed(MARK, cards(maps, "maps"))


def methods(published: Published) -> Element:
    def rate(rates: Mapping[str, float], level: str) -> str:
        return cells.percent(rates[level]) if level in rates else cells.NOT_PLAYED

    tables = (
        table(
            _marked(level, published),
            ["", "success", "object omission"],
            body(
                (one.method, [rate(one.success, level), rate(one.object_omission, level)])
                for one in published.methods
            ),
        )
        for level in LEVELS
    )
    return _boxed(f"{MARK}: {published.methods_setting}", cards(tables))


def _marked(caption: str, published: Published) -> Element:
    return tag("span", caption, " ", tag("small", published.simulator))


def _boxed(title: str, content: Element) -> Element:
    return tag("div", tag("h3", title), content, class_="published")
