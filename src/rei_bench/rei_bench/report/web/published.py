"""Shows the paper's results in a box of their own, marked as coming from real AI2-THOR."""

from xml.etree.ElementTree import Element

from rei_bench.report.sweep.cells import percent
from rei_bench.report.sweep.published import MARK, Published
from rei_bench.report.web import cells
from rei_bench.report.web.markup import body, cards, table, tag
from rei_data import CONTEXTS, LEVELS


def heat_maps(published: Published) -> Element:
    """Returns the paper's heat maps of success."""

    def tile(share: float) -> Element:
        style = cells.shade(share, cells.BLUE)
        return tag("td", tag("span", percent(share), class_="tile", style=style))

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
    """Returns the paper's Table 3, as one table for each level."""
    tables = (
        table(
            _marked(level, published),
            ["", "success", "object omission"],
            body(
                (one.method, [percent(r.get(level)) for r in (one.success, one.object_omission)])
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
