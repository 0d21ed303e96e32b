"""Lays out a sweep's tables as a LaTeX document that pdflatex compiles.

tabulate cannot write these tables, because their headers and section headings span several columns.
"""

import re
import textwrap
import unicodedata

from rei_bench.report.sweep.exhibits import (
    Exhibit,
    caption,
    chosen_exhibits,
    report_notes,
    setting_sentence,
)
from rei_bench.report.sweep.sections import Section, paginated
from rei_bench.report.sweep.summary import SweepSummary
from rei_bench.report.sweep.tables import ExhibitTable, TableRow, exhibit_table
from rei_bench.report.sweep.text import title
from rei_bench.report.text import latex_text

LINES_PER_TABLE = 40

_LABEL_CHARACTERS, _HEADING_CHARACTERS, _HEAD_CHARACTERS = 26, 80, 10
_PREAMBLE = r"""% Compile this with pdflatex. To use a table in your own paper, copy its
% table environment, and load booktabs, graphicx, xcolor and colortbl.
\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx}
\usepackage{xcolor,colortbl} % Only the heat maps need these.
\setlength{\parindent}{0pt}
\setlength{\parskip}{4pt}
\begin{document}"""
_ACCENTS = {
    unicodedata.lookup(f"COMBINING {name}"): command
    for name, command in (
        *(("GRAVE ACCENT", "`"), ("ACUTE ACCENT", "'"), ("CIRCUMFLEX ACCENT", "^"), ("TILDE", "~")),
        *(("MACRON", "="), ("BREVE", "u"), ("DOT ABOVE", "."), ("DIAERESIS", '"'), ("CARON", "v")),
        *(("RING ABOVE", "r"), ("DOUBLE ACUTE ACCENT", "H"), ("CEDILLA", "c")),
    )
}
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi - pi rho varsigma "
    "sigma tau upsilon phi chi psi omega"
).split()
_SYMBOLS = {
    "†": r"$^\dagger$",
    "\N{MINUS SIGN}": "$-$",
    "\N{EN DASH}": "{--}",
    "\N{EM DASH}": "{---}",
    "\N{MULTIPLICATION SIGN}": r"$\times$",
    "\N{MICRO SIGN}": r"$\mu$",
    "\N{RIGHT SINGLE QUOTATION MARK}": "{'}",
    **{
        c: f"{{\\{name}}}"
        for c, name in zip("ßæÆœŒøØłŁ", "ss ae AE oe OE o O l L".split(), strict=True)
    },
    **{chr(0x3B1 + n): f"$\\{name}$" for n, name in enumerate(_GREEK) if name != "-"},
    # In LaTeX's usual fonts these would be quotation marks.
    '"': r"\texttt{\char34}",
    "`": r"\`{}",
}


def sweep_as_latex(summary: SweepSummary, exhibit: str = "") -> str:
    """Returns a whole document with the named exhibit, or with all if `exhibit` is empty."""
    blocks = [_PREAMBLE, rf"\section*{{{_breakable(title(summary))}}}", _breakable(summary.setting)]
    blocks += [
        rf"{{\raggedright {_breakable(note)}\par}}" for note in report_notes(summary, exhibit)
    ]
    for one in chosen_exhibits(summary, exhibit):
        table = exhibit_table(one, summary)
        pages = paginated(
            table.sections,
            LINES_PER_TABLE,
            lambda heading: len(_lines(heading, _HEADING_CHARACTERS)) + 0.4,
            lambda row: len(_lines(row.label, _LABEL_CHARACTERS)),
        )
        for number, sections in enumerate(pages, start=1):
            blocks.append(_float(one, summary, table, sections, number))
            # LaTeX can hold only so many tables that wait for a page.
            blocks += [r"\clearpage"] * (len(pages) > 1)
    return "\n\n".join([*blocks, r"\end{document}"])


def _float(
    exhibit: Exhibit,
    summary: SweepSummary,
    table: ExhibitTable,
    sections: list[Section[TableRow]],
    number: int,
) -> str:
    heading = f"{exhibit.heading}{', continued' * (number > 1)}."
    sentences = [heading, caption(exhibit, summary), *table.notes, setting_sentence(summary)]
    return "\n".join(
        [
            r"\begin{table}[!htbp]",
            r"\centering\small\setlength{\tabcolsep}{4pt}",
            rf"\caption{{{_breakable(' '.join(sentences))}}}",
            rf"\label{{tab:rei-{exhibit}{f'-{number}' * (number > 1)}}}\smallskip",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{l{'r' * len(table.columns)}}}",
            r"\toprule",
            *_head(table),
            *(line for section in sections for line in _section(section, len(table.columns) + 1)),
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
    )


def _head(table: ExhibitTable) -> list[str]:
    lines = []
    if table.spans:
        each = len(table.columns) // len(table.spans)
        lines.append(_row(["", *(rf"\multicolumn{{{each}}}{{c}}{{{s}}}" for s in table.spans)]))
        starts = range(2, len(table.columns) + 2, each)
        lines.append(" ".join(rf"\cmidrule(lr){{{n}-{n + each - 1}}}" for n in starts))
    heads = (
        textwrap.wrap(name, _HEAD_CHARACTERS, break_long_words=False) for name in table.columns
    )
    return [*lines, _row([_escaped(table.corner), *(_stacked(head, "b", "r") for head in heads)])]


def _section(section: Section[TableRow], columns: int) -> list[str]:
    lines = [r"\midrule"]
    for part in _lines(section.heading, _HEADING_CHARACTERS):
        lines.append(_row([rf"\multicolumn{{{columns}}}{{l}}{{\textit{{{_escaped(part)}}}}}"]))
    for row in section.rows:
        cells = list(map(_escaped, row.cells))
        for number, rate in enumerate(row.shades):
            if rate is not None:
                colour = f"{1 - 0.7 * rate:.2f},{1 - 0.4 * rate:.2f},{1 - 0.15 * rate:.2f}"
                cells[number] = rf"\cellcolor[rgb]{{{colour}}}{cells[number]}"
        lines.append(_row([_stacked(_lines(row.label, _LABEL_CHARACTERS), "t", "l"), *cells]))
    return lines


def _row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _lines(text: str, characters: int) -> list[str]:
    return textwrap.wrap(text, characters) or [""]


def _stacked(lines: list[str], anchor: str, side: str) -> str:
    """Returns a cell that shows these lines one below another."""
    text = r"\\".join(map(_escaped, lines))
    if len(lines) == 1:
        return text
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"


def _breakable(text: str) -> str:
    """Escapes running text, and lets a line break inside a long name such as a path."""
    words = (textwrap.wrap(word, 24) for word in text.split())
    return " ".join(r"\allowbreak{}".join(map(_escaped, pieces)) for pieces in words)


def _escaped(text: str) -> str:
    """Escapes text as pure ASCII, which compiles whatever fonts and encoding a paper uses."""
    plain = re.sub(r"([-'])(?=\1)", r"\1{}", latex_text(unicodedata.normalize("NFC", text)))
    return "".join(map(_character, plain))


def _character(character: str) -> str:
    if character in _SYMBOLS or character.isascii():
        return _SYMBOLS.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    letter, accent = parts[0], parts[1:]
    if letter.isascii() and letter.isalpha() and accent in _ACCENTS:
        dotless = rf"\{letter}" if letter in "ij" else letter
        return rf"{{\{_ACCENTS[accent]}{{{dotless}}}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"
