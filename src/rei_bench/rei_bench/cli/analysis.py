"""The commands `rei report` and `rei compare`."""

import contextlib
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from rei_core import InputError
from rei_core.cli import Parser, print_notice
from rei_core.files import new_file
from rei_data import ALL_CONDITIONS

if TYPE_CHECKING:
    from rei_bench.report.tables import Document

_SUFFIXES = {
    ".txt": "text",
    ".json": "json",
    ".csv": "csv",
    ".md": "markdown",
    ".tex": "latex",
    ".html": "html",
    ".svg": "svg",
    ".pdf": "pdf",
}
_TABLES = ("text", "json", "markdown", "latex")
_FIGURES = ("svg", "pdf")
_REPORTS = (*_TABLES, "csv", "html", *_FIGURES)
_UNUSED_CHOICES = {
    "json": ("exhibit",),
    "html": ("exhibit", "context"),
    "csv": ("exhibit", "baseline", "published"),
}


def add_report(parser: Parser) -> None:
    """Adds `rei report` to the command line."""
    report = parser.command("report", _report, "Print the results of a run or of a sweep.")
    report.add_argument(
        "run", metavar="RUN|SWEEP_FOLDER", help="A run's folder, its bag, or a folder of runs."
    )
    _add_output(report, _REPORTS)
    report.add_argument(
        "--exhibit",
        default="",
        metavar="NAME",
        help="Only this one: heatmaps, methods, implicit, differences, cost, seeds or causes.",
    )
    report.add_argument(
        "--baseline",
        default="",
        metavar="VALUE",
        help="What differences are taken from, such as tocc, planner=dag or a run's name. "
        "Without it, the first row of each table.",
    )
    report.add_argument(
        "--context",
        default="",
        choices=list(dict.fromkeys(name.partition("-")[0] for name in ALL_CONDITIONS)),
        help="Count only this context's episodes. The paper's Table 3 has standard.",
    )
    report.add_argument(
        "--published",
        action="store_true",
        help="Add the paper's own figures, which are from real AI2-THOR.",
    )


def add_compare(parser: Parser) -> None:
    """Adds `rei compare` to the command line."""
    compare = parser.command("compare", _compare, "Print paired differences between runs.")
    compare.add_argument("baseline", metavar="A", help="The run to measure against.")
    compare.add_argument("others", metavar="B", nargs="+")
    _add_output(compare, _TABLES)


def _add_output(parser: Parser, formats: tuple[str, ...]) -> None:
    one = parser.add_mutually_exclusive_group()
    one.add_argument(
        "--format", dest="form", choices=formats, help="Default: by --out's suffix, or text."
    )
    one.add_argument("--json", dest="form", action="store_const", const="json", help="One object.")
    parser.add_argument("--out", type=Path, metavar="FILE", help="A new file to write to.")


def _report(run: str, form: str | None, out: Path | None, exhibit: str, **choices: Any) -> int:
    from rei_bench.report.sweep.runs import is_sweep_folder

    form = _format(form, out, _REPORTS)
    _check_choices(form, out, {"exhibit": exhibit, **choices})
    if form in _FIGURES or exhibit or any(choices.values()) or is_sweep_folder(run):
        _report_sweep(run, form, out, exhibit, choices)
    else:
        _report_run(run, form, out)
    return 0


def _check_choices(form: str, out: Path | None, choices: dict[str, Any]) -> None:
    """Refuses options that cannot work, before the runs are read, which may take a minute."""
    from rei_bench.report.sweep.exhibits import exhibit_named
    from rei_bench.report.sweep.figures import check_matplotlib

    for name in _UNUSED_CHOICES.get(form, ()):
        if choices[name]:
            raise InputError(f"--{name} does not apply to the {form} format")
    if choices["exhibit"]:
        exhibit_named(choices["exhibit"])
    if form in _FIGURES:
        check_matplotlib()
    if form == "pdf" and not out and sys.stdout.isatty():
        raise InputError("a PDF cannot be shown on a terminal; give --out FILE.pdf")


def _report_run(run: str, form: str, out: Path | None) -> None:
    from rei_bench.report import page, summarise, summarise_run, tables, text
    from rei_bench.report.run import read_run

    read = read_run(run)
    with _output(out) as file:
        if form == "csv":
            text.write_csv(read.rows, file)
        elif form == "html":
            page.write_html(read, file)
        elif form == "json":
            print(_as_json(summarise(read)), file=file)
        else:
            print(_laid_out(form, tables.document(summarise_run(read))), file=file)


def _report_sweep(
    folder: str, form: str, out: Path | None, exhibit: str, choices: dict[str, Any]
) -> None:
    from rei_bench.report import page, summarise_sweep
    from rei_bench.report.sweep import episodes, figures, latex, text
    from rei_bench.report.sweep.runs import read_runs
    from rei_bench.report.text import write_csv

    sweep = read_runs(folder)
    if form == "csv":
        sweep = sweep.in_context(choices["context"])
        with _output(out) as file:
            write_csv(episodes.episode_rows(sweep), file, episodes.episode_columns(sweep))
        if sweep.unfinished:
            print_notice(
                f"These runs are unfinished, and are left out: {', '.join(sweep.unfinished)}"
            )
        return
    summary = summarise_sweep(sweep, **choices)
    layouts = {
        "text": text.sweep_as_text,
        "markdown": text.sweep_as_markdown,
        "latex": latex.sweep_as_latex,
        "svg": figures.sweep_as_svg,
    }
    with _output(out) as file:
        if form == "html":
            page.write_sweep_html(sweep, summary, file)
        elif form == "json":
            print(_as_json(summary), file=file)
        elif form == "pdf":
            file.buffer.write(figures.sweep_as_pdf(summary, exhibit))
        else:
            print(layouts[form](summary, exhibit).rstrip(), file=file)


def _compare(baseline: str, others: list[str], form: str | None, out: Path | None) -> int:
    from rei_bench.report.comparison import compare_runs, comparison_document

    form, comparison = _format(form, out, _TABLES), compare_runs(baseline, *others)
    with _output(out) as file:
        if form == "json":
            print(_as_json(comparison), file=file)
        else:
            print(_laid_out(form, comparison_document(comparison)), file=file)
    return 0


def _format(form: str | None, out: Path | None, formats: tuple[str, ...]) -> str:
    if form or not (out and out.suffix):
        return form or "text"
    known = {suffix: name for suffix, name in _SUFFIXES.items() if name in formats}
    if out.suffix.lower() not in known:
        raise InputError(
            f"cannot write a {out.suffix} file: end the name in one of {', '.join(known)}, "
            "or give --format"
        )
    return known[out.suffix.lower()]


def _as_json(record: object) -> str:
    import msgspec

    return json.dumps(msgspec.to_builtins(record), indent=2)


def _laid_out(form: str, document: "Document") -> str:
    from rei_bench.report import text

    layouts = {"text": text.as_text, "markdown": text.as_markdown, "latex": text.as_latex}
    return layouts[form](document)


def _output(out: Path | None) -> contextlib.AbstractContextManager[TextIO]:
    return new_file(out) if out else contextlib.nullcontext(sys.stdout)
