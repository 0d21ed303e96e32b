"""Tables with a row for each context and a column for each level, such as the heat map."""

from collections.abc import Callable, Iterable
from xml.etree.ElementTree import Element

from rei_bench.report.sweep.cells import MISSING, percent
from rei_bench.report.web import cells
from rei_bench.report.web.markup import body, table, tag
from rei_bench.report.web.selection import Selection
from rei_bench.scoring.verdict import Verdict
from rei_data import LEVELS

_SCALES = {
    Verdict.SUCCESS: cells.BLUE,
    Verdict.OBJECT_OMISSION: cells.ORANGE,
    Verdict.EXECUTION_ERROR: cells.PURPLE,
    Verdict.INFRASTRUCTURE_ERROR: (40, 40, 40),
}


def condition_grid(
    caption: str,
    episodes: Selection,
    cell: Callable[[Selection], Element],
    css_class: str | None = None,
) -> Element:
    """Returns a table in which `cell` makes each cell from the episodes of one condition."""
    rows: Iterable[tuple[str, Iterable[Element]]] = (
        (name, [cell(context.where(level=level)) for level in LEVELS])
        for name, context in episodes.contexts().items()
    )
    return table(caption, ["", *LEVELS], body(rows), kind=css_class)


def heat_map(caption: str, episodes: Selection, verdict: Verdict = Verdict.SUCCESS) -> Element:
    """Returns a grid whose tiles are shaded by the share of episodes with this verdict."""

    def tile(whole: Selection) -> Element:
        if not whole:
            return tag("td", tag("span", MISSING, class_="tile"), class_="none")
        part, rate_note = whole.where(verdict=verdict), None
        share = len(part) / len(whole)
        if verdict is Verdict.SUCCESS and whole.where(verdict=Verdict.INFRASTRUCTURE_ERROR):
            # The tile also gives the success rate with the infrastructure errors left out.
            rate_note = f"† {cells.rate_without_errors(whole)}"
        link = cells.episodes_link(
            part,
            percent(share),
            cells.fraction(part, whole),
            tag("small", rate_note) if rate_note else None,
            of=len(whole),
            class_="tile",
            style=cells.shade(share, _SCALES[verdict]),
        )
        if rate_note:
            link.attrib["aria-label"] += f"; {rate_note} without infrastructure errors"
        return tag("td", link)

    footnote = None
    if verdict is Verdict.SUCCESS and (errors := cells.errors_link(episodes)) is not None:
        words = " as failed. The figure after † is the rate without."
        footnote = tag("p", "† Counts ", errors, words, class_="footnote")
    return tag("div", condition_grid(caption, episodes, tile, "map"), footnote)
