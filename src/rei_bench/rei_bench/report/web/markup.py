"""Builds the page's elements as a tree, so that a user's text can never become markup."""

from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element, tostring

from rei_core.text import printable

Child = Element | str | None


def tag(name: str, *children: Child, **attributes: str | int | None) -> Element:
    """Returns an element. `class_` stands for class, and `aria_label` for aria-label.

    Children and attributes that are None are left out.
    """
    element = Element(name)
    for key, value in attributes.items():
        if value is not None:
            element.set(key.rstrip("_").replace("_", "-"), printable(str(value)))
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif child and len(element):
            element[-1].tail = (element[-1].tail or "") + _lines(child)
        elif child:
            element.text = (element.text or "") + _lines(child)
    return element


def as_html(element: Element) -> str:
    """Returns an element as HTML that is pure ASCII."""
    data: bytes = tostring(element, encoding="us-ascii", method="html")
    return data.decode()


def section(name: str, title: str, explanation: str, *content: Child) -> Element:
    """Returns a section of the results, which the address `#name` leads to."""
    heading = tag("h2", title, tabindex=-1)
    if any(isinstance(one, Element) and one.findall(".//*[@class='caveat']") for one in content):
        explanation += " A figure with † under it counts infrastructure errors as failures."
    return tag("section", heading, tag("p", explanation), *content, data_section=name)


def cards(items: Iterable[Child], kind: str = "") -> Element:
    """Returns a container that puts tables or charts side by side, as far as they fit."""
    return tag("div", *items, class_=f"cards {kind}".strip())


def table(
    caption: Child, head: Sequence[str], *bodies: Element, kind: str | None = None
) -> Element:
    """Returns a table that scrolls on its own if the screen is too narrow for it."""
    names = tag("tr", *(tag("th", name, scope="col") if name else tag("td") for name in head))
    whole = tag("table", tag("caption", caption), tag("thead", names), *bodies, class_=kind)
    return tag("div", whole, class_="scroller")


def body(rows: Iterable[tuple[str, Iterable[Element | str]]], heading: str = "") -> Element:
    """Returns a `tbody` under an optional heading. Each row is given as its name and its cells."""
    lines = [
        tag("tr", tag("th", name, scope="row"), *(_cell(cell) for cell in cells))
        for name, cells in rows
    ]
    if heading:
        lines.insert(
            0, tag("tr", tag("th", tag("span", heading), scope="rowgroup", colspan=len(lines[0])))
        )
    return tag("tbody", *lines)


def _cell(content: Element | str) -> Element:
    return tag("td", content) if isinstance(content, str) else content


def _lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))
