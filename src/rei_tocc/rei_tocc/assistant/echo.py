"""Detects echoes: the robot's own speech, picked up by its microphone and recognised as text."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from enum import IntEnum

from rei_tocc import lang
from rei_tocc.lang.verbs import is_verb
from rei_tocc.parse.loops import without_loops
from rei_tocc.phrases import fixed_phrase_kind

_MIN_MATCHING_SHARE = 0.85
"""The share of words that must match. It is below 1 because recognisers get some words wrong."""
_SHORT_PHRASE_WORDS = 3
"""A phrase this short may well come from a person, even if the robot has just said it."""
_SECONDS_PER_WORD = 0.45
_LAG_SECONDS = 2.0
"""The delay that speech synthesis and recognition may add to the time spent speaking."""


class Echo(IntEnum):
    """How sure it is that a turn is an echo. A certain echo is dropped."""

    NO = 0
    POSSIBLE = 1
    """A person could also have said it, so any instruction from it must be confirmed."""
    CERTAIN = 2


def find_echo(incoming: str, spoken: Iterable[tuple[str, float]]) -> Echo:
    """Compares incoming speech with what the robot has said recently.

    `spoken` has each text of the robot with its age in seconds. After "On the shelf or on the
    table?", the words "shelf or on the table" are a certain echo. "On the table" is a possible echo
    while the robot may still be speaking, and an ordinary answer afterwards. A stop or a call for
    help is never an echo.
    """
    kind, words = fixed_phrase_kind(incoming), _words(without_loops(incoming))
    if not words or kind in ("stop", "alert"):
        return Echo.NO
    found = Echo.NO
    for text, age in spoken:
        speaking = age < _LAG_SECONDS + _SECONDS_PER_WORD * len(text.split())
        # A recogniser may hand over one sentence at a time.
        for part in {text, *re.split(r"(?<=[.!?])\s", text)}:
            found = max(found, _compare(words, kind, part, speaking))
    return found


def is_echo(incoming: str, spoken: Iterable[str]) -> bool:
    """Returns whether speech is certainly an echo of texts that the robot has just spoken."""
    return find_echo(incoming, ((text, 0.0) for text in spoken)) is Echo.CERTAIN


def _compare(words: list[str], kind: str, text: str, speaking: bool) -> Echo:
    """Compares the incoming words with one text of the robot.

    `kind` is what `fixed_phrase_kind` makes of the words, and `speaking` is whether the robot
    may still be saying the text.
    """
    robot_words = _words(text)
    if not (span := _matching_span(words, robot_words)):
        return Echo.NO
    opens, ends = span.start == 0, span.stop == len(robot_words)
    asks = lang.pattern("asking").search(text) is not None
    alternatives = lang.word_class("alternatives")
    offers = asks and not alternatives.isdisjoint(robot_words)
    if kind in ("yes", "no"):
        # A word of the robot's question can sound like a yes, such as the "sure" of "just to be
        # sure" or the "okay" of "in the sink, okay?".
        return Echo.CERTAIN if speaking and asks and kind == "yes" and not offers else Echo.NO
    if len(span) >= max(_MIN_MATCHING_SHARE * len(robot_words), _SHORT_PHRASE_WORDS):
        return Echo.CERTAIN
    if offers:
        last_words = lang.pattern("question_end").search(" ".join(robot_words))
        in_frame = bool(last_words and span.stop > len(robot_words) - len(last_words[0].split()))
        if in_frame or not alternatives.isdisjoint(words):
            return Echo.CERTAIN
        # One option alone is normally an answer, but an echo may also be cut down to the first or
        # the last words of the question.
        return Echo.POSSIBLE if speaking and (ends or opens) else Echo.NO
    # Nobody asks for anything with the "opened the door" that ends the robot's report.
    is_report = len(words) > 1 and not is_verb(words[0]) and is_verb(lang.plain_verb(words[0]))
    # Nor does anybody ask for a thing while the robot is still saying that it has seen to it.
    is_report = is_report or (
        speaking and len(words) > 1 and bool(lang.pattern("done").search(text))
    )
    if ends and (asks or is_report or len(words) > _SHORT_PHRASE_WORDS):
        return Echo.CERTAIN
    return Echo.POSSIBLE if speaking and (asks or ends) else Echo.NO


def _matching_span(words: list[str], robot_words: list[str]) -> range | None:
    """Returns where the incoming words occur in the robot's, or None if too few of them match."""
    for start in range(len(robot_words) - len(words), -1, -1):
        if robot_words[start : start + len(words)] == words:
            return range(start, start + len(words))
    blocks = SequenceMatcher(None, words, robot_words, autojunk=False).get_matching_blocks()[:-1]
    matched = {place for block in blocks for place in range(block.a, block.a + block.size)}
    if not blocks:
        return None
    span = range(blocks[0].b, blocks[-1].b + blocks[-1].size)
    # "Yes, throw the letter away" repeats the question's words, but the added "yes" makes it an
    # answer.
    replies = lang.word_class("agreement", "refusals", "negations")
    answers = any(word in replies for place, word in enumerate(words) if place not in matched)
    return (
        None
        if answers or 2 * len(matched) < _MIN_MATCHING_SHARE * (len(words) + len(span))
        else span
    )


def _words(text: str) -> list[str]:
    cleaned = lang.pattern("noise").sub(" ", text).lower()
    return re.findall(r"\w+", re.sub("['\u2019]", "", cleaned))
