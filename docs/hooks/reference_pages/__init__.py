"""The pages of the reference, as Markdown. Each module reads one kind of source."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[3]


def escaped(text: str) -> str:
    """Returns plain text as Markdown that shows the same characters, even in a table's cell.

    A span between backticks is left alone, so that it is shown as code.
    """
    return re.sub(r"(`[^`]*`)|[<>&|*\[\]\\]", lambda m: m[1] or f"&#{ord(m[0])};", text)


def table(header: list[str], rows: list[list[str]]) -> str:
    """Returns a Markdown table of cells that are Markdown already."""
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
