"""A figure of one column's width that is drawn from the top down, and is as tall as it needs.

Positions are in inches from the top left corner. Text is measured before it is placed, so a long
name wraps instead of running into its neighbour.
"""

import contextlib
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, cast

import matplotlib
import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.transforms import Affine2D, ScaledTranslation

from rei_core.text import printable

WIDTH = 3.5
"""The width of every figure, in inches. It is one column of an IEEE journal."""
LEFT, RIGHT = 0.04, WIDTH - 0.04
FONT_SIZE = 7.0
LINE = 0.125
"""The height of a line of text."""
BODY_HEIGHT = 6.8
"""The height available on a page between a figure's heading and its caption."""

# The fills differ in lightness as well as in hue, for colour-blind readers and for grey print.
BLUE, ORANGE, PALE = "#2e7ebc", "#f3b142", "#e9e9e9"
INK, MUTED, RULE = "#000000", "#505050", "#cfcfcf"

Drawing = Callable[["Canvas"], None]
"""A function that draws one page of an exhibit."""

_STYLE = {
    "font.family": ["DejaVu Sans", "sans-serif"],
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "font.size": FONT_SIZE,
    "text.parse_math": False,
    "text.hinting": "no_hinting",
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "rei",
    "savefig.dpi": 300,
    "hatch.linewidth": 0.5,
    "lines.linewidth": 0.8,
    "lines.markeredgewidth": 0.7,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    **{f"{axis}tick.major.{key}": 2 for axis in "xy" for key in ("size", "pad")},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
}


@contextlib.contextmanager
def figure_style() -> Iterator[None]:
    """Applies the report's matplotlib settings, in place of the user's, within a `with` block."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # An SVG viewer has its own fonts.
        yield


class ReportFigure(Figure):
    """A figure that keeps the report's style, and is saved undated so that its bytes repeat."""

    def draw(self, renderer: RendererBase) -> None:
        with figure_style():
            super().draw(renderer)

    def savefig(self, fname: Any, **keywords: Any) -> None:
        form = keywords.get("format") or Path(str(fname)).suffix.removeprefix(".")
        if date := {"svg": "Date", "pdf": "CreationDate"}.get(form.lower()):
            keywords.setdefault("metadata", {date: None})
        with figure_style():
            super().savefig(fname, **keywords)


class Canvas:
    """A figure in the making. Callers draw at `y` and then increase it.

    Unless `keeps_all_text` is set, a letter that the font lacks is written as its code point.
    """

    def __init__(self, keeps_all_text: bool) -> None:
        self.y = LEFT
        """The distance from the top at which the next element will be drawn."""
        self.written: list[str] = []
        self._keeps_all_text = keeps_all_text
        self._figure = figure = ReportFigure(figsize=(WIDTH, 1), dpi=150)
        top = ScaledTranslation(0, 1, cast("Any", figure.transFigure))
        self._inches = Affine2D().scale(1, -1) + figure.dpi_scale_trans + top
        self._axes: list[tuple[Axes, float, float, float, float]] = []

    def text(
        self,
        x: float,
        y: float,
        text: str,
        align: Literal["left", "center", "right"] = "left",
        *,
        bold: bool = False,
        size: float = FONT_SIZE,
        colour: str = INK,
        vertical: bool = False,
    ) -> None:
        """Writes one line of text, centred on `y`. A `vertical` line is centred on `x`."""
        self.written.append(text)
        to_baseline = 0.35 * size / 72
        self._figure.text(
            x + to_baseline * vertical,
            y + to_baseline * (not vertical),
            printable(text) if self._keeps_all_text else _drawable(text),
            transform=self._inches,
            horizontalalignment=align,
            verticalalignment="baseline",
            rotation=90 * vertical,
            rotation_mode="anchor",
            fontsize=size,
            fontweight="bold" if bold else "normal",
            color=colour,
        )

    def lines(self, x: float, y: float, lines: Sequence[str], **style: Any) -> None:
        """Writes lines one below another, as a block that is centred on `y`."""
        for number, line in enumerate(lines):
            self.text(x, y + LINE * (number - (len(lines) - 1) / 2), line, **style)

    def paragraph(
        self, text: str, *, bold: bool = False, size: float = FONT_SIZE, colour: str = INK
    ) -> None:
        """Writes wrapped text across the full width, and moves `y` below it."""
        height = LINE * size / FONT_SIZE
        for line in wrapped(text, RIGHT - LEFT, bold, size):
            self.text(LEFT, self.y + height / 2, line, bold=bold, size=size, colour=colour)
            self.y += height

    def box(self, x: float, y: float, width: float, height: float, **style: Any) -> None:
        """Draws a rectangle whose top left corner is at `x`, `y`."""
        self._add(Rectangle((x, y), width, height, **style))

    def line(self, xs: Sequence[float], ys: Sequence[float], **style: Any) -> None:
        """Draws a line through the points."""
        self._add(Line2D(xs, ys, **style))

    def legend(self, entries: dict[str, dict[str, Any]]) -> None:
        """Draws a legend. A style with a marker is shown as that marker, and others as a box."""
        x = LEFT
        for label, style in entries.items():
            if x + 0.14 + text_width(label) > RIGHT:
                x, self.y = LEFT, self.y + LINE
            if "marker" in style:
                self.line([x + 0.05], [self.y + LINE / 2], **style)
            else:
                self.box(x, self.y + 0.015, 0.1, LINE - 0.03, **style)
            self.text(x + 0.14, self.y + LINE / 2, label)
            x += 0.24 + text_width(label)
        self.y += LINE + 0.06

    def axes(self, x: float, y: float, width: float, height: float) -> Axes:
        """Returns new axes. `finished` places them, once the figure's height is known."""
        axes = self._figure.add_axes((0, 0, 1, 1), zorder=-1)
        self._axes.append((axes, x, y, width, height))
        return axes

    def finished(self) -> Figure:
        """Returns the figure, cut to the height that has been used."""
        total = self.y + LEFT
        self._figure.set_size_inches(WIDTH, total)
        for axes, x, y, width, height in self._axes:
            axes.set_position((x / WIDTH, 1 - (y + height) / total, width / WIDTH, height / total))
        return self._figure

    def _add(self, artist: Artist) -> None:
        artist.set_transform(self._inches)
        self._figure.add_artist(artist)


def text_width(text: str, bold: bool = False, size: float = FONT_SIZE) -> float:
    """Returns the width of a line of text, in inches."""
    return sum(_advance(character, bold) for character in _drawable(text)) * size / 72


def wrapped(text: str, width: float, bold: bool = False, size: float = FONT_SIZE) -> list[str]:
    """Splits text into lines. A word that is too long breaks after -, _ or /, or else anywhere."""
    lines = [""]
    for word in printable(text).split():
        is_long = text_width(word, bold, size) > width
        for number, part in enumerate(re.split(r"(?<=[-_/])", word) if is_long else [word]):
            pieces = list(part) if text_width(part, bold, size) > width else [part]
            for place, piece in enumerate(pieces):
                longer = (lines[-1] + " " * (not number and not place) + piece).lstrip()
                if text_width(longer, bold, size) <= width + 1e-9 or not lines[-1]:
                    lines[-1] = longer
                else:
                    lines.append(piece)
    return lines


def _drawable(text: str) -> str:
    """Replaces each letter that the font lacks by its code point, so that names stay distinct."""
    return "".join(c if _has_glyph(c) else f"[U+{ord(c):04X}]" for c in printable(text))


@cache
def _has_glyph(character: str) -> bool:
    return all(_font(bold).get_char_index(ord(character)) for bold in (False, True))


@cache
def _advance(character: str, bold: bool) -> float:
    """Returns the width of a letter, as a share of the font's size."""
    return float(_font(bold).load_char(ord(character)).linearHoriAdvance) / 65536 / 100


@cache
def _font(bold: bool) -> FT2Font:
    name = f"fonts/ttf/DejaVuSans{'-Bold' * bold}.ttf"
    font = FT2Font(str(Path(matplotlib.get_data_path(), name)))
    font.set_size(100, 72)
    return font
