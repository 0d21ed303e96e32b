"""Telling the robot's own words when its microphone picks them up."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from enum import IntEnum

from rei_tocc import lang
from rei_tocc.parse.loops import without_loops
from rei_tocc.phrases import plain

_ALIKE = 0.85
"""The share of the words heard that the robot must have said, since recognisers get some wrong."""
_FEWEST_WORDS = 3
"""A person could well say a phrase of the robot's that has no more words than this."""
_SECONDS_A_WORD = 0.45
_LAG_SECONDS = 2.0
"""How long a synthesiser and a recogniser may add to the time that the words take."""


class Echo(IntEnum):
    NO = 0
    POSSIBLE = 1
    """A person could have said it too, so whatever it would start must be confirmed."""
    CERTAIN = 2


def find_echo(incoming: str, spoken: Iterable[tuple[str, float]]) -> Echo:
    """Compares what was heard with what the robot has said, each with the seconds since then.

    A stop or a call for help is never an echo.
    """
    kind, words = plain(incoming), _words(without_loops(incoming))
    if not words or kind in ("stop", "alert"):
        return Echo.NO
    found = Echo.NO
    for text, age in spoken:
        speaking = age < _LAG_SECONDS + _SECONDS_A_WORD * len(text.split())
        # A recogniser may hand over one sentence at a time.
        for part in {text, *re.split(r"(?<=[.!?])\s", text)}:
            found = max(found, _likeness(words, kind, part, speaking))
    return found


def is_echo(incoming: str, spoken: Iterable[str]) -> bool:
    """Tells whether words are surely an echo of what the robot has only just said."""
    return find_echo(incoming, ((text, 0.0) for text in spoken)) is Echo.CERTAIN


def _likeness(words: list[str], kind: str, text: str, speaking: bool) -> Echo:
    own = _words(text)
    if not (span := _span(words, own)):
        return Echo.NO
    opens, ends = span.start == 0, span.stop == len(own)
    asks = lang.pattern("asking").search(text) is not None
    alternatives = lang.word_class("alternatives")
    offers = asks and not alternatives.isdisjoint(own)
    if kind in ("yes", "no"):
        # The "sure" of "just to be sure", and the "okay" of "in the sink, okay?".
        return Echo.CERTAIN if speaking and asks and kind == "yes" and not offers else Echo.NO
    if len(span) >= max(_ALIKE * len(own), _FEWEST_WORDS):
        return Echo.CERTAIN
    if offers:
        last_words = lang.pattern("question_end").search(" ".join(own))
        in_frame = bool(last_words and span.stop > len(own) - len(last_words[0].split()))
        if in_frame or not alternatives.isdisjoint(words):
            return Echo.CERTAIN
        # One option alone is an answer, but the last is also what an echo would end in.
        return Echo.POSSIBLE if speaking and (ends or opens) else Echo.NO
    if ends and (asks or len(words) > _FEWEST_WORDS):
        return Echo.CERTAIN
    return Echo.POSSIBLE if speaking and (asks or ends) else Echo.NO


def _span(words: list[str], own: list[str]) -> range | None:
    """Finds where in the robot's words those that were heard come, if nearly all of them do."""
    for start in range(len(own) - len(words), -1, -1):
        if own[start : start + len(words)] == words:
            return range(start, start + len(words))
    blocks = SequenceMatcher(None, words, own, autojunk=False).get_matching_blocks()[:-1]
    matched = {place for block in blocks for place in range(block.a, block.a + block.size)}
    if not blocks:
        return None
    span = range(blocks[0].b, blocks[-1].b + blocks[-1].size)
    # "Yes, throw the letter away" has the question's words, and is an answer.
    replies = lang.word_class("agreement", "refusals", "negations")
    answers = any(word in replies for place, word in enumerate(words) if place not in matched)
    return None if answers or 2 * len(matched) < _ALIKE * (len(words) + len(span)) else span


def _words(text: str) -> list[str]:
    said = lang.pattern("noise").sub(" ", text).lower()
    return re.findall(r"\w+", re.sub("['\u2019]", "", said))
