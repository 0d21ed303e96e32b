"""Draws the cost exhibit: a scatter plot of success against cost, above a table of its points."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, NullLocator
from matplotlib.transforms import Bbox

from rei_bench.report.sweep import cells
from rei_bench.report.sweep.figures import rows
from rei_bench.report.sweep.figures.canvas import (
    BLUE,
    BODY_HEIGHT,
    LEFT,
    LINE,
    MUTED,
    RIGHT,
    Canvas,
    Drawing,
    text_width,
)
from rei_bench.report.sweep.sections import Section, paginated
from rei_bench.report.sweep.summary import ConfigurationSummary, SweepSummary

_PLOT_LEFT, _PLOT_WIDTH, _PLOT_HEIGHT = 0.45, 2.9, 2.1
_MAX_POINT_LABEL_WIDTH, _MAX_NAMED_POINTS = 0.8, 10
_LOG_SCALE_RATIO = 30
_SHARED_LABEL_DISTANCE = 0.03


def success_against_cost(summary: SweepSummary) -> list[Drawing]:
    """Draws a point for each configuration, labelled by name or, if crowded, by number."""
    measure, groups = _measure(summary.configurations), cells.groups(summary)
    costs = [getattr(one.cost, measure) for one in summary.configurations]
    labels = [one.label for one in summary.configurations]
    if (
        len(groups) > 1
        or len(labels) > _MAX_NAMED_POINTS
        or max(map(text_width, labels)) > _MAX_POINT_LABEL_WIDTH
    ):
        labels = [str(number) for number in range(1, len(labels) + 1)]
    tags = dict(zip((one.name for one in summary.configurations), labels, strict=True))
    is_numbered = labels[0] != summary.configurations[0].label
    indent = text_width(labels[-1]) + 0.08 if is_numbered else 0.0
    label_width = 1.9 - indent

    def draw(page: list[Section[ConfigurationSummary]], canvas: Canvas) -> None:
        shown = [one for section in page for one in section.rows]
        axes = canvas.axes(_PLOT_LEFT, top := canvas.y + 0.08, _PLOT_WIDTH, _PLOT_HEIGHT)
        is_log = _set_scales(axes, costs)
        _plot(
            canvas, axes, top, [(tags[one.name], getattr(one.cost, measure), one) for one in shown]
        )
        canvas.text(LEFT + LINE / 2, top + _PLOT_HEIGHT / 2, "success (%)", "center", vertical=True)
        name = "model calls" if measure == "calls" else measure
        label = f"{name} per episode{' (log scale)' * is_log}"
        canvas.text(_PLOT_LEFT + _PLOT_WIDTH / 2, top + _PLOT_HEIGHT + 0.24, label, "center")
        canvas.y = top + _PLOT_HEIGHT + 0.36
        edges = (RIGHT - 0.62, RIGHT)
        rows.column_heads(canvas, edges, ("success", measure))
        for section in page:
            rows.write_heading(canvas, section.heading)
            for one in section.rows:
                middle = rows.write_label(canvas, cells.row_label(one), label_width, LEFT + indent)
                if is_numbered:
                    canvas.text(LEFT + indent - 0.08, middle, tags[one.name], "right")
                canvas.text(edges[0], middle, cells.success(one.total), "right")
                canvas.text(edges[1], middle, cells.amount(getattr(one.cost, measure)), "right")

    pages = paginated(
        (Section(heading, members) for heading, members in groups.items()),
        BODY_HEIGHT - _PLOT_HEIGHT - 0.6,
        rows.heading_height,
        lambda one: rows.label_height(cells.row_label(one), label_width),
    )
    return [partial(draw, page) for page in pages]


def _measure(played: Sequence[ConfigurationSummary]) -> str:
    """Returns the first of tokens, calls, seconds and steps that is known for every run."""
    if with_model := [one for one in played if one.cost.calls]:
        return "tokens" if all(one.cost.tokens for one in with_model) else "calls"
    return "steps" if any(one.cost.seconds is None for one in played) else "seconds"


def _set_scales(axes: Axes, costs: Sequence[float]) -> bool:
    """Sets both axes' scales, and returns whether the cost axis is logarithmic."""
    least, most = min(filter(None, costs), default=1.0), max(costs) or 1.0
    is_log = most / least > _LOG_SCALE_RATIO
    if not is_log:
        axes.set_xlim(-0.04 * most, 1.1 * most)
        axes.locator_params(axis="x", nbins=5)
    elif min(costs):
        axes.set_xscale("log")
        axes.set_xlim(least / 2, most * 2)
    else:
        threshold = 10 ** math.floor(math.log10(least))
        axes.set_xscale("symlog", linthresh=threshold, linscale=0.5)
        axes.set_xlim(-0.25 * threshold, most * 2)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda cost, _: f"{cost:,.10g}"))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_ylim(-3, 103)
    return is_log


def _plot(
    canvas: Canvas, axes: Axes, top: float, points: list[tuple[str, float, ConfigurationSummary]]
) -> None:
    tags, obstacles = defaultdict[tuple[float, float], list[str]](list), []
    to_axes = axes.transScale + axes.transLimits

    def place(cost: float, rate: float) -> tuple[float, float]:
        x, y = to_axes.transform((cost, 100 * rate))
        return _PLOT_LEFT + x * _PLOT_WIDTH, top + (1 - y) * _PLOT_HEIGHT

    for tag, cost, one in points:
        low, high = one.total.success_interval
        axes.plot([cost, cost], [100 * low, 100 * high], color=BLUE, linewidth=0.6)
        axes.plot(cost, 100 * one.total.rate, "o", color=BLUE, markersize=4, zorder=3)
        x, y = place(cost, one.total.rate)
        tags[
            next((p for p in tags if math.dist(p, (x, y)) < _SHARED_LABEL_DISTANCE), (x, y))
        ].append(tag)
        obstacles.append((Bbox.from_bounds(x - 0.035, y - 0.035, 0.07, 0.07), 10))
        obstacles.append((Bbox([(x, place(cost, high)[1]), (x + 0.005, place(cost, low)[1])]), 1))
    plot = Bbox.from_bounds(_PLOT_LEFT, top - 0.08, RIGHT - _PLOT_LEFT, _PLOT_HEIGHT + 0.08)
    for (x, y), names in tags.items():
        text = ", ".join(names)
        if text_width(text) > _PLOT_WIDTH / 2:
            text = f"{names[0]} and {len(names) - 1} more"
        box, is_far = _free_place(x, y, text_width(text), obstacles, plot)
        obstacles.append((box, 10))
        canvas.text(box.x0, (box.y0 + box.y1) / 2, text)
        if is_far:
            end = min(max(x, box.x0), box.x1), min(max(y, box.y0), box.y1)
            canvas.line([x, end[0]], [y, end[1]], color=MUTED, linewidth=0.3)


def _free_place(
    x: float, y: float, width: float, obstacles: list[tuple[Bbox, int]], plot: Bbox
) -> tuple[Bbox, bool]:
    """Returns the best box for a point's label, and whether it needs a leader line to the point.

    Each obstacle is a box with the penalty for covering it. Distance also counts as a penalty.
    """
    candidates = []
    for ring, distance in enumerate((0.055, 0.13, 0.21, 0.3, 0.4)):
        for degrees in (0, 180, -40, 40, -140, 140, -90, 90, -20, 20, -160, 160):
            dx, dy = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
            left = x + distance * dx - width * (0.5 if abs(dx) < 0.1 else dx < 0)
            box = Bbox.from_bounds(left, y + (distance + 0.04) * dy - 0.045, width, 0.09)
            if plot.contains(*box.min) and plot.contains(*box.max):
                covered = sum(
                    cost for other, cost in obstacles if box.padded(0.012).overlaps(other)
                )
                candidates.append((covered + 0.4 * ring, box, ring > 0))
    return min(candidates, key=lambda candidate: candidate[0])[1:]
