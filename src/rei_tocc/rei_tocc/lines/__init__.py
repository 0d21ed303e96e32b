"""The JSON Lines that `rei resolve` reads and writes."""

from rei_tocc.lines.answers import answer_lines

__all__ = ["answer_lines"]
