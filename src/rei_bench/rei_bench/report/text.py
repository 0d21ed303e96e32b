"""Tables for a terminal, Markdown and LaTeX, and episodes as CSV. Users' text stays text."""

import csv
import re
from collections.abc import Iterable
from typing import Any, TextIO

from rei_bench.report.run import Row
from rei_bench.report.tables import Document, document
from rei_core.text import printable

_MARKDOWN = re.compile(r"[\\`*_{}\[\]<>|~#&!$@]|(?<=\w):(?=//)|(?<=www)\.|^[-+=]|(?<=^\d)[.)]")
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
    """What `rei report` prints."""
    return as_text(document(summary))


def as_text(content: Document) -> str:
    lines = [content.title, ""]
    for table in content.tables:
        rows = [table.head, *table.rows]
        first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        for name, *cells in rows:
            lines.append("   ".join([name.ljust(first), *map(str.rjust, cells, widths)]))
        lines.append("")
    return "\n".join(map(printable, lines + content.notes)).rstrip()


def as_markdown(content: Document) -> str:
    def escaped(text: str) -> str:
        return _MARKDOWN.sub(lambda match: f"\\{match[0]}", printable(text).strip())

    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    blocks = [escaped(content.title)]
    for table in content.tables:
        head, *rows = (line(map(escaped, row)) for row in (table.head, *table.rows))
        blocks.append("\n".join([head, line(["---", *["---:"] * (len(table.head) - 1)]), *rows]))
    return "\n\n".join([*blocks, *map(escaped, content.notes)])


def as_latex(content: Document) -> str:
    """For a document that uses the booktabs package."""

    def escaped(text: str) -> str:
        return printable(text).translate(str.maketrans(_LATEX))

    blocks = [escaped(content.title)]
    for table in content.tables:
        head, *rows = (" & ".join(map(escaped, row)) + r" \\" for row in (table.head, *table.rows))
        opening = rf"\begin{{tabular}}{{l{'r' * (len(table.head) - 1)}}}"
        lines = [opening, r"\toprule", head, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"]
        blocks.append("\n".join(lines))
    return "\n\n".join([*blocks, *map(escaped, content.notes)])


def write_csv(rows: Iterable[Row], file: TextIO) -> None:
    def inert(value: object) -> object:
        # A spreadsheet would run such a cell as a formula.
        risky = isinstance(value, str) and (
            value.lstrip().startswith(("=", "+", "-", "@")) or value.startswith(("\t", "\r", "\n"))
        )
        return f"'{value}" if risky else value

    writer = csv.writer(file)
    writer.writerow(Row._fields)
    writer.writerows(map(inert, row) for row in rows)
