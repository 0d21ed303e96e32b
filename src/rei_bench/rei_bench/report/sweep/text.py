"""Lays out a sweep's tables for a terminal and as Markdown.

tabulate cannot lay out the terminal's tables, because their headers and section headings span
several columns.
"""

import textwrap
import unicodedata
from itertools import zip_longest

from rei_bench.report.sweep.cells import counted
from rei_bench.report.sweep.exhibits import caption, chosen_exhibits, report_notes
from rei_bench.report.sweep.summary import SweepSummary
from rei_bench.report.sweep.tables import ExhibitTable, exhibit_table
from rei_bench.report.text import markdown_table, markdown_text
from rei_core.text import printable

_GAP = "  "


def sweep_as_text(summary: SweepSummary, exhibit: str = "") -> str:
    """Returns the report as plain text, with the named exhibit or with all of them."""
    lines = [title(summary), summary.setting, ""]
    for one in chosen_exhibits(summary, exhibit):
        table = exhibit_table(one, summary)
        lines += [one.heading, caption(one, summary), "", *_aligned(table), *table.notes, ""]
    return "\n".join(printable(line).rstrip() for line in lines + report_notes(summary, exhibit))


def sweep_as_markdown(summary: SweepSummary, exhibit: str = "") -> str:
    """Returns the report as Markdown, with the named exhibit or with all of them."""
    blocks = [f"# {markdown_text(title(summary))}", markdown_text(summary.setting)]
    for one in chosen_exhibits(summary, exhibit):
        table = exhibit_table(one, summary)
        blocks += [f"## {one.heading}", caption(one, summary), _markdown(table), *table.notes]
    if notes := report_notes(summary, exhibit):
        blocks += ["## Notes", "\n".join(f"- {markdown_text(note)}" for note in notes)]
    return "\n\n".join(blocks)


def title(summary: SweepSummary) -> str:
    """Returns the title of a report, such as "grid: 4 runs, 24 episodes"."""
    runs, episodes = counted(len(summary.runs), "run"), counted(summary.episodes, "episode")
    return f"{summary.name}: {runs}, {episodes}"


def _markdown(table: ExhibitTable) -> str:
    head = table.columns
    if table.spans:
        each = len(head) // len(table.spans)
        head = [f"{table.spans[number // each]}: {name}" for number, name in enumerate(head)]
    rows = [[table.corner, *head]]
    for section in table.sections:
        rows.append([f"**{markdown_text(section.heading)}**", *[""] * len(head)])
        rows += [[markdown_text(row.label), *row.cells] for row in section.rows]
    return markdown_table(rows)


def _aligned(table: ExhibitTable) -> list[str]:
    rows = [row for section in table.sections for row in section.rows]
    first = max(len(table.corner), *(_display_width(_GAP + row.label) for row in rows))
    widths = [
        max(*map(len, name.split()), *(len(row.cells[number]) for row in rows))
        for number, name in enumerate(table.columns)
    ]

    def line(label: str, cells: list[str]) -> str:
        padding = " " * (first - _display_width(label))
        return _GAP.join([label + padding, *map(str.rjust, cells, widths)])

    lines = []
    if table.spans:
        each = len(widths) // len(table.spans)
        rules = []
        for start, span in zip(range(0, len(widths), each), table.spans, strict=True):
            width = sum(widths[start : start + each]) + len(_GAP) * (each - 1)
            widths[start] += max(len(span) + 2 - width, 0)
            rules.append(f" {span} ".center(width, "-"))
        lines.append(_GAP.join([" " * first, *rules]))
    # Headers that wrap are aligned on their last line.
    heads = [textwrap.wrap(*pair)[::-1] for pair in zip(table.columns, widths, strict=True)]
    last, *upper = map(list, zip_longest(*heads, fillvalue=""))
    lines += [*(line("", cells) for cells in reversed(upper)), line(table.corner, last)]
    for section in table.sections:
        lines += [section.heading, *(line(_GAP + row.label, row.cells) for row in section.rows)]
    return lines


def _display_width(text: str) -> int:
    """Returns how many columns of a terminal the text fills. A Chinese character fills two."""
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))
