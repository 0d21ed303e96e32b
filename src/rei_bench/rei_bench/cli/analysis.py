"""`rei report` and `rei compare`."""

import contextlib
import json
import sys
from pathlib import Path
from typing import Any, TextIO

from rei_core import InputError
from rei_core.cli import Parser
from rei_data.output import new_file

_SUFFIXES = {
    ".txt": "text",
    ".json": "json",
    ".csv": "csv",
    ".md": "markdown",
    ".tex": "latex",
    ".html": "html",
}
_TABLES = ("text", "json", "markdown", "latex")
_REPORTS = (*_TABLES, "csv", "html")


def add_report(parser: Parser) -> None:
    report = parser.command("report", _report, "Print a run's results, from its bag alone.")
    report.add_argument("run", metavar="RUN", help="A run's folder, or the bag in it.")
    _add_output(report, _REPORTS)


def add_compare(parser: Parser) -> None:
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


def _report(run: str, form: str | None, out: Path | None) -> int:
    from rei_bench.report import page, summarise, tables, text
    from rei_bench.report.run import read_run

    form, read = _format(form, out, _REPORTS), read_run(run)
    with _output(out) as file:
        if form == "csv":
            text.write_csv(read.rows, file)
        elif form == "html":
            page.write_html(read, file)
        else:
            summary = summarise(read)
            print(_laid_out(form, summary, tables.document(summary)), file=file)
    return 0


def _compare(baseline: str, others: list[str], form: str | None, out: Path | None) -> int:
    from rei_bench.report.comparison import compare, comparison_document

    form, comparison = _format(form, out, _TABLES), compare(baseline, *others)
    with _output(out) as file:
        print(_laid_out(form, comparison, comparison_document(comparison)), file=file)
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


def _laid_out(form: str, figures: dict[str, Any], document: Any) -> str:
    from rei_bench.report import text

    if form == "json":
        return json.dumps(figures, indent=2)
    layouts = {"text": text.as_text, "markdown": text.as_markdown, "latex": text.as_latex}
    return layouts[form](document)


def _output(out: Path | None) -> contextlib.AbstractContextManager[TextIO]:
    return new_file(out) if out else contextlib.nullcontext(sys.stdout)
