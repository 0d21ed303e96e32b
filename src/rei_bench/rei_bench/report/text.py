"""Lays out reports as terminal text, Markdown, LaTeX and CSV, with users' text escaped for each."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

import msgspec
from tabulate import TableFormat, simple_separated_format, tabulate

from rei_bench.report.run import Row
from rei_bench.report.summary import RunSummary
from rei_bench.report.tables import Document, document
from rei_core.text import printable

_MARKDOWN = re.compile(
    r"[\\`*_{}\[\]<>|~#&!$@]|(?<=\w):(?=//)|(?<=www)\.|^[-+=]|(?<=^\d)[.)](?!\d)"
)
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    # After \\ or \toprule, LaTeX would take these for an argument.
    **{character: f"{{{character}}}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def render(summary: dict[str, Any]) -> str:
    """Returns the text that `rei report` prints, given the dictionary that `summarise` returns."""
    return as_text(document(msgspec.convert(summary, RunSummary)))


def as_text(content: Document) -> str:
    """Returns a report for a terminal. Control characters become spaces."""
    lines = [content.title, ""]
    for table in content.tables:
        rows = [list(map(printable, row)) for row in (table.head, *table.rows)]
        lines += [*_tabulated(rows, simple_separated_format("   ")), ""]
    return "\n".join(map(printable, lines + content.notes)).rstrip()


def as_markdown(content: Document) -> str:
    """Returns a report as Markdown."""
    blocks = [markdown_text(content.title)]
    for table in content.tables:
        blocks.append(
            markdown_table([list(map(markdown_text, r)) for r in (table.head, *table.rows)])
        )
    return "\n\n".join([*blocks, *map(markdown_text, content.notes)])


def markdown_text(text: str) -> str:
    """Escapes text so that Markdown shows it literally, with no links or formatting."""
    return _MARKDOWN.sub(lambda match: f"\\{match[0]}", printable(text).strip())


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """Returns a Markdown table whose first row is the header. The cells must be escaped already."""
    return "\n".join(_tabulated(rows[1:], "pipe", head=rows[0]))


def as_latex(content: Document) -> str:
    """Returns a report as a LaTeX fragment, for a document that loads the booktabs package."""
    blocks = [latex_text(content.title)]
    for table in content.tables:
        rows = [list(map(latex_text, row)) for row in (table.head, *table.rows)]
        # tabulate's "latex_booktabs" does its own escaping, which misses some characters, so
        # this takes the raw format and puts booktabs' rules in place of its two \hline.
        begin, _, header, *body, _, end = _tabulated(rows, "latex_raw")
        lines = [begin, r"\toprule", header, r"\midrule", *body, r"\bottomrule", end]
        blocks.append("\n".join(lines))
    return "\n\n".join([*blocks, *map(latex_text, content.notes)])


def latex_text(text: str) -> str:
    """Escapes text so that LaTeX prints it literally."""
    return printable(text).translate(str.maketrans(_LATEX))


def write_csv(
    rows: Iterable[Iterable[object]], file: TextIO, columns: Sequence[str] = Row._fields
) -> None:
    """Writes rows as CSV, with an apostrophe before any cell that looks like a formula."""

    def escaped(value: object) -> object:
        # A spreadsheet would run such a cell as a formula.
        risky = isinstance(value, str) and (
            value.lstrip().startswith(("=", "+", "-", "@")) or value.startswith(("\t", "\r", "\n"))
        )
        return f"'{value}" if risky else value

    writer = csv.writer(file)
    writer.writerow(columns)
    writer.writerows(map(escaped, row) for row in rows)


def _tabulated(
    rows: Sequence[Sequence[str]], style: str | TableFormat, head: Sequence[str] = ()
) -> list[str]:
    """Returns a table's lines, with the first column on the left and no cell read as a number."""
    first = ["left"] if rows else None
    text = tabulate(rows, head, style, stralign="right", colalign=first, disable_numparse=True)
    return text.split("\n")
