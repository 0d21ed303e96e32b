"""Finds idioms such as "throw in the towel", whose noun means no object in the room."""

import re
from collections.abc import Sequence
from functools import cache

from rei_tocc import lang


def in_idioms(words: Sequence[str]) -> set[int]:
    """Returns the index of each of these lower-case words that is part of a listed idiom."""
    said = " ".join(word.replace("'", "") or "-" for word in words)
    spans = ((said.count(" ", 0, m.start()), m[0].count(" ") + 1) for m in _idioms().finditer(said))
    return {place for start, length in spans for place in range(start, start + length)}


@cache
def _idioms() -> re.Pattern[str]:
    owner = f"(?:{'|'.join(sorted(lang.word_class('owners')))})"
    listed = (line.replace("*", owner) for line in lang.lines("idioms"))
    return re.compile(rf"\b(?:{'|'.join(listed)})\b")
