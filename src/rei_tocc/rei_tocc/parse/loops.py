"""Removes the loops of a speech recogniser, which may write the same words over and over."""

from rei_tocc import lang
from rei_tocc.parse.words import WORD

_LONGEST_LOOP = 40
"""The length, in words, of the longest sequence whose repeats are detected."""
_FEW_WORDS = 3
"""A sequence shorter than this is a loop only if it comes three times. Others need two."""
_SPOKEN_DIGITS = 4
"""A number may be repeated this many times on purpose, as in "nine nine nine"."""


def without_loops(text: str) -> str:
    """Keeps one of each run of repeats, so "wash it wash it wash it wash" gives "wash it"."""
    found = [match for match in WORD.finditer(text) if match[0][0].isalnum()]
    words, kept, cut, start = [match[0].lower() for match in found], "", 0, 0
    while start < len(words):
        length, end = _loop_at(words, start)
        if length:
            kept += text[cut : found[start + length - 1].end()]
            cut = found[end - 1].end()
        start = end
    return kept + text[cut:]


def _loop_at(words: list[str], start: int) -> tuple[int, int]:
    """Returns the length of the sequence repeated from `start`, or 0, and the index to go on at."""
    for length in range(1, min(_LONGEST_LOOP, (len(words) - start) // 2) + 1):
        end = start + length
        while end < len(words) and words[end] == words[end - length]:
            end += 1
        times = (end - start) // length
        if times > 1 and times >= _fewest_times(words[start : start + length]):
            # An incomplete repeat belongs to the loop only if the text ends with it.
            return length, end if end == len(words) else start + times * length
    return 0, start + 1


def _fewest_times(unit: list[str]) -> float:
    """Returns how many times these words must come in a row to count as a loop."""
    if all(len(word) == 1 and word.isalpha() for word in unit):
        return float("inf")  # Letters are being spelt.
    if all(word.isdigit() or word in lang.table("words")["numbers"] for word in unit):
        return _SPOKEN_DIGITS + 1
    return 3 if len(unit) < _FEW_WORDS else 2
