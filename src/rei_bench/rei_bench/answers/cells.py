"""Escapes text so that a spreadsheet does not run it as a formula or read it as a number."""

import re

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u200b\ufeff\ud800-\udfff]")
_RISKY = re.compile(r"'*(?:[=+\-@]|[\W\d]+$)")


def one_line(text: str) -> str:
    """Returns the text with single spaces for line breaks, tabs and control characters."""
    return " ".join(_CONTROL.sub(" ", text).split())


def to_cell(text: str) -> str:
    """Returns the text, after an apostrophe if a spreadsheet would take it for something else."""
    return f"'{text}" if _RISKY.match(text) else text


def from_cell(cell: str) -> str:
    """Returns the text of a cell, without the apostrophe that `to_cell` may have added."""
    return cell[1:] if cell.startswith("'") and _RISKY.match(cell, 1) else cell
