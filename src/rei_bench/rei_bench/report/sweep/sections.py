"""Rows under headings, of which both tables and figures are made."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

RowType = TypeVar("RowType")


@dataclass(frozen=True)
class Section(Generic[RowType]):
    heading: str
    rows: list[RowType]


def paginated(
    sections: Iterable[Section[RowType]],
    page_height: float,
    heading_height: Callable[[str], float],
    row_height: Callable[[RowType], float],
) -> list[list[Section[RowType]]]:
    """Shares sections among pages. One too long for any page is cut, and keeps its heading."""
    pages: list[list[Section[RowType]]] = []
    room = 0.0
    for section in sections:
        heading, heights = heading_height(section.heading), list(map(row_height, section.rows))
        if heading + sum(heights) > room:
            room = 0.0
        part: Section[RowType] | None = None
        for row, height in zip(section.rows, heights, strict=True):
            if height > room + 1e-9:
                pages.append([])
                room, part = page_height, None
            if part is None:
                pages[-1].append(part := Section(section.heading, []))
                room -= heading
            part.rows.append(row)
            room -= height
    return pages
