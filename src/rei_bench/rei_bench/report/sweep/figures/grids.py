"""Draws the exhibits that are grids of shaded cells: the heat maps and the causes of failure."""

from functools import partial
from typing import NamedTuple

from matplotlib import colormaps

from rei_bench.report.sweep import cells
from rei_bench.report.sweep.figures import rows
from rei_bench.report.sweep.figures.canvas import (
    BODY_HEIGHT,
    INK,
    LEFT,
    LINE,
    MUTED,
    RIGHT,
    RULE,
    Canvas,
    Drawing,
    text_width,
    wrapped,
)
from rei_bench.report.sweep.published import MARK
from rei_bench.report.sweep.sections import Section, paginated
from rei_bench.report.sweep.summary import ConfigurationSummary, SweepSummary
from rei_bench.scoring.causes import Cause
from rei_data import CONTEXTS, LEVELS

_MAPS_LEFT, _MAP_GAP = 0.58, 0.07
_MAX_CAUSE_WIDTH = 0.45


class _HeatMap(NamedTuple):
    title: str
    cells: dict[str, tuple[float, str]]
    """The rate and the text of each condition that was played."""


def heat_maps(summary: SweepSummary) -> list[Drawing]:
    """Draws each configuration's success, with contexts as rows and levels as columns."""
    maps = {
        heading: [
            _HeatMap(
                cells.row_label(one),
                {
                    name: (scores.rate, cells.success(scores))
                    for name, scores in one.conditions.items()
                },
            )
            for one in members
        ]
        for heading, members in cells.groups(summary).items()
    }
    if summary.published:
        maps[MARK] = [
            _HeatMap(
                f"{one.planner}, {one.model}",
                {name: (rate, cells.percent(rate)) for name, rate in one.success.items()},
            )
            for one in summary.published.heat_maps
        ]
    contexts = list(dict.fromkeys([*CONTEXTS, *summary.contexts]))
    across = min(max(map(len, maps.values())), 2)
    width = (RIGHT - _MAPS_LEFT - _MAP_GAP * (across - 1)) / across
    sections = [
        Section(heading, [found[n : n + across] for n in range(0, len(found), across)])
        for heading, found in maps.items()
    ]

    def height(side_by_side: list[_HeatMap]) -> float:
        title, cell = _heights(side_by_side, width)
        return title + len(contexts) * cell + LINE + 0.1

    def draw(page: list[Section[list[_HeatMap]]], canvas: Canvas) -> None:
        for section in page:
            rows.write_heading(canvas, section.heading)
            for side_by_side in section.rows:
                _draw_maps(canvas, side_by_side, contexts, width)
                canvas.y += height(side_by_side)
        _colour_bar(canvas, "Blues", "success (%)")

    pages = paginated(sections, BODY_HEIGHT - 0.3, rows.heading_height, height)
    return [partial(draw, page) for page in pages]


def causes(summary: SweepSummary) -> list[Drawing]:
    """Draws a grid with a row for each configuration and a column for each cause of failure."""
    seen, played = cells.causes_seen(summary), summary.configurations
    success_width = max(text_width(cells.success(one.total)) for one in played) + 0.12
    room = RIGHT - LEFT - success_width
    longest = max(text_width(cells.row_label(one)) for one in played)
    label_width = min(longest, rows.MAX_LABEL_WIDTH, room - 0.2 * len(seen))
    width = min((room - label_width) / len(seen), _MAX_CAUSE_WIDTH)
    left = LEFT + label_width + success_width

    def number(rate: float) -> str:
        if not rate:
            return ""
        if width >= 0.34:
            return cells.percent(rate)
        return f"{100 * rate:.0f}" if rate >= 0.01 else "<1"

    def draw(page: list[Section[ConfigurationSummary]], canvas: Canvas) -> None:
        _vertical_heads(canvas, seen, left, width)
        for section in page:
            rows.write_heading(canvas, section.heading)
            for one in section.rows:
                top = canvas.y
                middle = rows.write_label(canvas, cells.row_label(one), label_width)
                canvas.text(left - 0.05, middle, cells.success(one.total), "right")
                for column, cause in enumerate(seen):
                    rate = one.total.causes[cause] / one.total.episodes
                    place = (left + column * width, top, width, canvas.y - top)
                    _cell(canvas, place, rate, [number(rate)], "Oranges")
        canvas.y += 0.08
        _colour_bar(canvas, "Oranges", "episodes (%)")

    pages = paginated(
        (Section(heading, members) for heading, members in cells.groups(summary).items()),
        BODY_HEIGHT - 1.2,
        rows.heading_height,
        lambda one: rows.label_height(cells.row_label(one), label_width),
    )
    return [partial(draw, page) for page in pages]


def _heights(side_by_side: list[_HeatMap], width: float) -> tuple[float, float]:
    """Returns the height of the maps' titles, and that of a cell."""
    title = LINE * max(len(wrapped(one.title, width)) for one in side_by_side) + 0.02
    texts = (text for one in side_by_side for _, text in one.cells.values())
    return title, LINE * max(len(text.split()) for text in texts) + 0.07


def _draw_maps(
    canvas: Canvas, side_by_side: list[_HeatMap], contexts: list[str], width: float
) -> None:
    (title_height, cell_height), cell_width = _heights(side_by_side, width), width / len(LEVELS)
    top = canvas.y + title_height
    for row, context in enumerate(contexts):
        canvas.text(
            _MAPS_LEFT - 0.04, top + (row + 0.5) * cell_height, context, "right", colour=MUTED
        )
    for number, one in enumerate(side_by_side):
        left, title = _MAPS_LEFT + number * (width + _MAP_GAP), wrapped(one.title, width)
        canvas.lines(left + width / 2, top - 0.02 - LINE * len(title) / 2, title, align="center")
        for column, level in enumerate(LEVELS):
            x, below = left + column * cell_width, top + len(contexts) * cell_height
            canvas.text(x + cell_width / 2, below + 0.08, level, "center", colour=MUTED)
            for row, context in enumerate(contexts):
                rate, text = one.cells.get(f"{context}-{level}", (None, cells.MISSING))
                place = (x, top + row * cell_height, cell_width, cell_height)
                _cell(canvas, place, rate, text.split(), "Blues")


def _cell(
    canvas: Canvas,
    place: tuple[float, float, float, float],
    rate: float | None,
    lines: list[str],
    colours: str,
) -> None:
    x, y, width, height = place
    fill = (1.0, 1.0, 1.0, 1.0) if rate is None else colormaps[colours](float(rate))
    canvas.box(*place, facecolor=fill, edgecolor=RULE, linewidth=0.4)
    luminance = sum(w * part**2.2 for w, part in zip((0.2126, 0.7152, 0.0722), fill, strict=False))
    # At this luminance, black and white text have the same contrast.
    colour = INK if luminance > 0.18 else "white"
    canvas.lines(x + width / 2, y + height / 2, lines, align="center", colour=colour)


def _vertical_heads(canvas: Canvas, seen: list[Cause], left: float, width: float) -> None:
    length = 0.7 if width >= 2 * LINE + 0.03 else 1.0
    heads = {left - 0.16: ["success"]} | {
        left + (column + 0.5) * width: wrapped(cause.label, length)
        for column, cause in enumerate(seen)
    }
    canvas.y += max(text_width(line) for lines in heads.values() for line in lines)
    for middle, lines in heads.items():
        for number, line in enumerate(lines):
            x = middle + LINE * (number - (len(lines) - 1) / 2)
            canvas.text(x, canvas.y, line, colour=MUTED, vertical=True)


def _colour_bar(canvas: Canvas, colours: str, label: str) -> None:
    steps, left, width = 20, 1.5, 1.5
    canvas.text(left - 0.08, canvas.y + 0.06, label, "right", colour=MUTED)
    for step in range(steps):
        fill = colormaps[colours]((step + 0.5) / steps)
        canvas.box(
            left + step * width / steps,
            canvas.y + 0.02,
            width / steps,
            0.08,
            color=fill,
            linewidth=0.3,
        )
    for percent in (0, 50, 100):
        canvas.text(
            left + width * percent / 100, canvas.y + 0.18, str(percent), "center", colour=MUTED
        )
    canvas.y += 0.25
