"""Draws a sweep's exhibits with matplotlib, which is imported only when a figure is asked for."""

import importlib.util
import io
from pathlib import Path
from typing import TYPE_CHECKING

from rei_bench.report.sweep.exhibits import chosen_exhibits
from rei_bench.report.sweep.summary import SweepSummary, summarise_sweep
from rei_core import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def sweep_figure(sweep: SweepSummary | Path | str, exhibit: str) -> "Figure":
    """Returns one exhibit of a sweep as a matplotlib Figure, 3.5 inches wide.

    Args:
        sweep: A sweep's folder, one run's folder, or what `summarise_sweep` returned.
        exhibit: One of heatmaps, methods, implicit, differences, cost, seeds and causes.

    Raises:
        InputError: If matplotlib is missing, the name is unknown, or the sweep lacks the runs for
            this exhibit.
    """
    check_matplotlib()
    from rei_bench.report.sweep.figures.pages import one_page

    summary = sweep if isinstance(sweep, SweepSummary) else summarise_sweep(sweep)
    return one_page(summary, chosen_exhibits(summary, exhibit)[0], keeps_all_text=False)


def sweep_as_svg(summary: SweepSummary, exhibit: str = "") -> str:
    """Returns an SVG image of one exhibit, or of all exhibits one below another."""
    check_matplotlib()
    from rei_bench.report.sweep.figures.pages import one_page

    file = io.StringIO()
    one_page(summary, exhibit, keeps_all_text=True).savefig(file, format="svg")
    return file.getvalue()


def sweep_as_pdf(summary: SweepSummary, exhibit: str = "") -> bytes:
    """Returns a PDF of one exhibit or of all. Each page is only as tall as its content."""
    check_matplotlib()
    from rei_bench.report.sweep.figures.pages import write_pdf

    file = io.BytesIO()
    write_pdf(summary, exhibit, file)
    return file.getvalue()


def check_matplotlib() -> None:
    """Raises InputError, saying what to install, if matplotlib is missing."""
    if not importlib.util.find_spec("matplotlib"):
        raise InputError("a figure needs matplotlib: pip install matplotlib")
