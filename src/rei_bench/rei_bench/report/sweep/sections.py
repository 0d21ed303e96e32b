"""Groups the rows of a table or a figure under headings, and splits them into pages."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

RowType = TypeVar("RowType")


@dataclass(frozen=True)
class Section(Generic[RowType]):
    """A heading and the rows under it."""

    heading: str
    rows: list[RowType]


def paginated(
    sections: Iterable[Section[RowType]],
    page_height: float,
    heading_height: Callable[[str], float],
    row_height: Callable[[RowType], float],
) -> list[list[Section[RowType]]]:
    """Splits sections into pages. A section is cut only if no page can hold it whole.

    Each part of a section that is cut repeats its heading.
    """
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
