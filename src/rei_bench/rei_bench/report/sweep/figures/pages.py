"""Puts the figures of a report on pages, each with its heading, its caption and its notes."""

from collections.abc import Callable, Iterator
from typing import BinaryIO

from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from rei_bench.report.sweep import exhibits
from rei_bench.report.sweep.exhibits import Exhibit
from rei_bench.report.sweep.figures import charts, cost, grids
from rei_bench.report.sweep.figures.canvas import MUTED, Canvas, Drawing, figure_style
from rei_bench.report.sweep.summary import SweepSummary
from rei_bench.report.sweep.text import title

_DRAWINGS: dict[Exhibit, Callable[[SweepSummary], list[Drawing]]] = {
    Exhibit.HEATMAPS: grids.heat_maps,
    Exhibit.METHODS: charts.methods,
    Exhibit.IMPLICIT: charts.implicit,
    Exhibit.DIFFERENCES: charts.differences,
    Exhibit.COST: cost.success_against_cost,
    Exhibit.SEEDS: charts.seeds,
    Exhibit.CAUSES: grids.causes,
}
_NOTES_PER_PAGE = 12


def one_page(summary: SweepSummary, exhibit: str, keeps_all_text: bool) -> Figure:
    """Returns one figure with the named exhibit, or with all of them if `exhibit` is empty.

    Set `keeps_all_text` for SVG, whose viewer has fonts for the letters that our font lacks.
    """
    with figure_style():
        canvas = Canvas(keeps_all_text)
        for number, draw in enumerate(_pages(summary, exhibit)):
            canvas.y += 0.3 * bool(number)
            draw(canvas)
        return canvas.finished()


def write_pdf(summary: SweepSummary, exhibit: str, file: BinaryIO) -> None:
    """Writes the named exhibit, or all of them, as a PDF with a page for each drawing."""
    with figure_style(), PdfPages(file, metadata={"CreationDate": None}) as pdf:
        for draw in _pages(summary, exhibit):
            draw(canvas := Canvas(keeps_all_text=False))
            pdf.savefig(canvas.finished())


def _pages(summary: SweepSummary, name: str) -> Iterator[Drawing]:
    for exhibit in exhibits.chosen_exhibits(summary, name):
        drawings = _DRAWINGS[exhibit](summary)
        for number, drawing in enumerate(drawings, start=1):
            part = f" ({number} of {len(drawings)})" if len(drawings) > 1 else ""
            yield _framed(drawing, exhibit, summary, part)
    notes = [] if name else [summary.setting, *exhibits.report_notes(summary)]
    for start in range(0, len(notes), _NOTES_PER_PAGE):
        yield _notes(title(summary), notes[start : start + _NOTES_PER_PAGE])


def _framed(drawing: Drawing, exhibit: Exhibit, summary: SweepSummary, part: str) -> Drawing:
    def draw(canvas: Canvas) -> None:
        canvas.paragraph(exhibit.heading + part, bold=True, size=8)
        canvas.y += 0.06
        start = len(canvas.written)
        drawing(canvas)
        written = " ".join(canvas.written[start:])
        canvas.y += 0.06
        sentences = [exhibits.caption(exhibit, summary), exhibits.setting_sentence(summary)]
        canvas.paragraph(" ".join(sentences), colour=MUTED)
        if exhibits.INFRASTRUCTURE_MARK in written:
            canvas.paragraph(exhibits.INFRASTRUCTURE_NOTE, colour=MUTED)

    return draw


def _notes(heading: str, notes: list[str]) -> Drawing:
    def draw(canvas: Canvas) -> None:
        canvas.paragraph(heading, bold=True, size=8)
        for note in notes:
            canvas.y += 0.05
            canvas.paragraph(note)

    return draw
