"""Reads and writes the JSON Lines format of `rei resolve`, which docs/resolve.md describes."""

from rei_tocc.lines.answers import answer_lines

__all__ = ["answer_lines"]
