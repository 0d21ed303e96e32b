"""Writes the HTML report, a single file that fetches nothing. docs/report-page.md describes it.

report/web builds the results as static HTML. The scripts in report/data, which are embedded in the
page, list and show the episodes.
"""

import base64
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from string import Template
from typing import TextIO
from xml.etree.ElementTree import Element

from rei_bench.report.notes import setting
from rei_bench.report.run import Run
from rei_bench.report.summary import summarise_run
from rei_bench.report.sweep.runs import SweepRuns
from rei_bench.report.sweep.summary import SweepSummary
from rei_bench.report.tables import document
from rei_bench.report.web import cells
from rei_bench.report.web.differences import pairings
from rei_bench.report.web.markup import Child, as_html, tag
from rei_bench.report.web.packing import packed
from rei_bench.report.web.run_sections import run_sections
from rei_bench.report.web.selection import Episode, Selection
from rei_bench.report.web.sweep_sections import SweepSections

_STYLES = ("report", "results", "episodes")
_SCRIPTS = ("elements", "store", "address", "filters", "list", "episode", "focus", "main")


def write_html(run: Run, file: TextIO) -> None:
    """Writes the page of one run."""
    summary, episodes = summarise_run(run), Selection([Episode(row) for row in run.rows])
    results = _results(document(summary).notes, run_sections(run, summary, episodes))
    data = packed(episodes, {"": run}, [])
    file.write(_page(run.path.resolve().name, setting(run.manifest), episodes, results, data))


def write_sweep_html(sweep: SweepRuns, summary: SweepSummary, file: TextIO) -> None:
    """Writes the page of a sweep. `summary` is what `summarise_sweep` returns for it."""
    runs = {one.name: one for one in sweep.runs}
    episodes = Selection(
        [
            Episode(row, name, configuration.name, str(runs[name].options["seed"]))
            for configuration in summary.configurations
            for name in configuration.runs
            for row in runs[name].run.rows
        ]
    )
    facts = {
        "protocol": " and ".join(summary.protocols),
        "data": " and ".join(summary.datasets),
        "simulator": " and ".join(summary.simulators),
        "varies": ", ".join(axis.replace("_", " ") for axis in summary.axes),
        "runs": f"{len(runs):,}",
    }
    paired = pairings(sweep, summary.comparisons)
    results = _results(summary.notes, SweepSections(sweep, summary, episodes).all(paired))
    data = packed(episodes, {name: one.run for name, one in runs.items()}, paired)
    file.write(_page(summary.name, facts, episodes, results, data))


def _results(notes: Sequence[str], sections: Iterable[Element]) -> Element:
    parts = list(sections)
    contents = (tag("a", one[0].text, href=f"#{one.get('data-section')}") for one in parts)
    return tag(
        "div",
        tag("nav", *contents, id="contents", aria_label="Contents"),
        tag("ul", *(tag("li", note) for note in notes), id="notes", aria_label="Notes"),
        *parts,
        id="results",
    )


def _page(
    name: str, facts: Mapping[str, str], episodes: Selection, results: Element, data: str
) -> str:
    folder = files("rei_bench.report") / "data"
    style = "".join((folder / f"{one}.css").read_text("utf-8") for one in _STYLES)
    scripts = ((folder / f"{one}.js").read_text("utf-8") for one in _SCRIPTS)
    script = "\n".join(['"use strict";', *scripts])
    stated: dict[str, Child] = {key: value for key, value in facts.items() if value}
    stated |= {"episodes": cells.episodes_link(episodes, f"{len(episodes):,}")}
    entries = (tag("div", tag("dt", key), tag("dd", value)) for key, value in stated.items())
    title = f"rei report: {name}"
    return Template((folder / "report.html").read_text("utf-8")).substitute(
        title=as_html(tag("title", title)),
        heading=as_html(tag("h1", title, id="title", tabindex=-1)),
        setting=as_html(tag("dl", *entries, id="setting")),
        results=as_html(results),
        style=style,
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=data,
    )
