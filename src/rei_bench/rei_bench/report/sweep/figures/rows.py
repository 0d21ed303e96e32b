"""A chart of labelled rows that share one horizontal axis, with columns of numbers beside it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import Any

from matplotlib.axes import Axes

from rei_bench.report.sweep.figures.canvas import (
    BODY_HEIGHT,
    LEFT,
    LINE,
    MUTED,
    RIGHT,
    Canvas,
    Drawing,
    text_width,
    wrapped,
)
from rei_bench.report.sweep.sections import Section, paginated

MAX_LABEL_WIDTH = 1.05

_GAP, _ROW_PADDING, _HEADING_PADDING = 0.08, 0.04, 0.07
_SUBHEADING_HEIGHT = LINE + 0.04


@dataclass(frozen=True)
class ChartRow:
    """One row of a chart: a label on the left, marks in the middle and numbers on the right."""

    label: str
    numbers: list[str]
    plot: Callable[[Axes, float], None]
    """Draws the row's marks on the axes, at a height that is given in inches."""
    subheading: str = ""
    """A heading that is written once, above the consecutive rows that share it."""


@dataclass(frozen=True)
class RowChart:
    """A chart of rows. `columns` names their numbers, and `limits` is the axis's range."""

    sections: list[Section[ChartRow]]
    columns: list[str]
    axis_label: str
    limits: tuple[float, float] = (0, 100)
    legend: dict[str, dict[str, Any]] = field(default_factory=dict)

    def drawings(self) -> list[Drawing]:
        """Returns a drawing for each page."""
        rows = [row for section in self.sections for row in section.rows]
        label_width = min(max(text_width(row.label) for row in rows), MAX_LABEL_WIDTH)
        widths = [
            max(map(text_width, (*name.split("\n"), *(row.numbers[n] for row in rows)))) + _GAP
            for n, name in enumerate(self.columns)
        ]
        subheadings = {
            id(next(group)): _SUBHEADING_HEIGHT
            for section in self.sections
            for subheading, group in groupby(section.rows, lambda row: row.subheading)
            if subheading
        }
        pages = paginated(
            self.sections,
            BODY_HEIGHT - 0.7,
            heading_height,
            lambda row: label_height(row.label, label_width) + subheadings.get(id(row), 0),
        )
        return [partial(self._draw, page, label_width, widths) for page in pages]

    def _draw(
        self, page: list[Section[ChartRow]], label_width: float, widths: list[float], canvas: Canvas
    ) -> None:
        if self.legend:
            canvas.legend(self.legend)
        edges = [RIGHT - sum(widths[n + 1 :]) for n in range(len(widths))]
        column_heads(canvas, edges, self.columns)
        marks, blocks = [], []
        for section in page:
            write_heading(canvas, section.heading)
            for subheading, group in groupby(section.rows, lambda row: row.subheading):
                if subheading:
                    canvas.y += _SUBHEADING_HEIGHT
                    canvas.text(LEFT, canvas.y - LINE / 2, subheading, bold=True, colour=MUTED)
                top = canvas.y
                for row in group:
                    middle = write_label(canvas, row.label, label_width)
                    for edge, number in zip(edges, row.numbers, strict=True):
                        canvas.text(edge, middle, number, "right")
                    marks.append((row.plot, middle))
                blocks.append((top, canvas.y))
        left, top = LEFT + label_width + 1.5 * _GAP, blocks[0][0]
        width = RIGHT - sum(widths) - _GAP / 2 - left
        axes = canvas.axes(left, top, width, canvas.y - top)
        axes.set(xlim=self.limits, ylim=(canvas.y, top), yticks=[])
        axes.spines["left"].set_visible(False)
        axes.locator_params(axis="x", nbins=max(int(width / 0.33), 2), steps=[1, 2, 5, 10])
        ticks = [x for x in axes.get_xticks() if self.limits[0] <= x <= self.limits[1]]
        for start, end in blocks:
            # The grid stops at each heading, which may run across the whole figure.
            colours = [MUTED if x == 0 else "#dddddd" for x in ticks]
            axes.vlines(ticks, start, end, colours, linewidth=0.5, zorder=0, clip_on=False)
        for plot, middle in marks:
            plot(axes, middle)
        canvas.text(left + width / 2, canvas.y + 0.24, self.axis_label, "center")
        canvas.y += 0.32


def column_heads(canvas: Canvas, edges: Sequence[float], names: Sequence[str]) -> None:
    """Writes the heads of columns of numbers, each ending at its right edge."""
    canvas.y += LINE * max(name.count("\n") + 1 for name in names)
    for edge, name in zip(edges, names, strict=True):
        lines = name.split("\n")
        canvas.lines(edge, canvas.y - LINE * len(lines) / 2, lines, align="right", colour=MUTED)
    canvas.y -= _HEADING_PADDING / 2


def heading_height(heading: str) -> float:
    """Returns the height that `write_heading` will use."""
    return LINE * len(wrapped(heading, RIGHT - LEFT, bold=True)) + _HEADING_PADDING


def write_heading(canvas: Canvas, heading: str) -> None:
    """Writes a section's heading, and moves the canvas below it."""
    canvas.y += _HEADING_PADDING - 0.02
    canvas.paragraph(heading, bold=True)
    canvas.y += 0.02


def label_height(label: str, width: float) -> float:
    """Returns the height of a row whose label is wrapped to this width."""
    return LINE * len(wrapped(label, width)) + _ROW_PADDING


def write_label(canvas: Canvas, label: str, width: float, x: float = LEFT) -> float:
    """Writes a row's label, moves the canvas below the row, and returns the row's middle."""
    height = label_height(label, width)
    canvas.lines(x, canvas.y + height / 2, wrapped(label, width))
    canvas.y += height
    return canvas.y - height / 2
