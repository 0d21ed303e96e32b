"""Tables for a terminal, Markdown and LaTeX, and episodes as CSV. Users' text stays text."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

from rei_bench.report.run import Row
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
    blocks = [markdown_text(content.title)]
    for table in content.tables:
        blocks.append(
            markdown_table([list(map(markdown_text, r)) for r in (table.head, *table.rows)])
        )
    return "\n\n".join([*blocks, *map(markdown_text, content.notes)])


def markdown_text(text: str) -> str:
    return _MARKDOWN.sub(lambda match: f"\\{match[0]}", printable(text).strip())


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the head. The cells are Markdown already."""
    alignment = ["---", *["---:"] * (len(rows[0]) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (rows[0], alignment, *rows[1:]))


def as_latex(content: Document) -> str:
    """For a document that uses the booktabs package."""
    blocks = [latex_text(content.title)]
    for table in content.tables:
        head, *rows = (
            " & ".join(map(latex_text, row)) + r" \\" for row in (table.head, *table.rows)
        )
        opening = rf"\begin{{tabular}}{{l{'r' * (len(table.head) - 1)}}}"
        lines = [opening, r"\toprule", head, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"]
        blocks.append("\n".join(lines))
    return "\n\n".join([*blocks, *map(latex_text, content.notes)])


def latex_text(text: str) -> str:
    return printable(text).translate(str.maketrans(_LATEX))


def write_csv(
    rows: Iterable[Iterable[object]], file: TextIO, columns: Sequence[str] = Row._fields
) -> None:
    def inert(value: object) -> object:
        # A spreadsheet would run such a cell as a formula.
        risky = isinstance(value, str) and (
            value.lstrip().startswith(("=", "+", "-", "@")) or value.startswith(("\t", "\r", "\n"))
        )
        return f"'{value}" if risky else value

    writer = csv.writer(file)
    writer.writerow(columns)
    writer.writerows(map(inert, row) for row in rows)
