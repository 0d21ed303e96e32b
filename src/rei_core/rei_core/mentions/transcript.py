"""Splits a dialogue into one sequence of words, in which names can be searched for."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from rei_core.domain.dialogue import Turn

Span = tuple[int, int]
"""A range of words: the index of the first, and the index after the last."""


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


DETERMINERS = _set("the a an my your his her our their that this those these some")
PRONOUNS = _set("it them that this those these one ones there")
PREPOSITIONS = _set(
    "in on into onto at to from by under with of off beside near inside behind over next up down"
)
NEGATIONS = _set("not no nor never neither don't dont didn't didnt isn't isnt without")
FUNCTION_WORDS = (
    DETERMINERS
    | PRONOUNS
    | PREPOSITIONS
    | NEGATIONS
    | _set(
        "i you we he she they me us him and or but so if as is are was were be been am do did does "
        "have has had can could would will shall should please just for what where which when how "
        "thing things yes oh i'm it's i've i'll i'd that's im its ive there's then now too very"
    )
)

_STRAIGHT = str.maketrans("\u2018\u2019\u02bc\u201c\u201d_", "'''\"\" ")
_WORD = re.compile(r"\w+(?:'\w+)*|[^\w\s]")
_SENTENCE_ENDS = _set(". ! ?")


@dataclass(frozen=True, slots=True)
class Word:
    """A word or a punctuation mark. `start` and `end` are offsets in the text of its turn."""

    text: str
    """The word in lower case."""
    turn: int
    start: int
    end: int
    sentence: int
    proper: bool
    """Whether it is capitalised as part of a proper name, like "Rose" in "ask Mrs Rose"."""


class Transcript:
    """The turns of a dialogue as one sequence of words and punctuation marks.

    Attributes:
        texts: The text of each turn, after `tidy`.
        words: The words of all turns, in order.
        turns: The span of each turn in `words`.
    """

    def __init__(self, turns: Sequence[Turn]) -> None:
        self.texts = [tidy(turn.text) for turn in turns]
        self.words: list[Word] = []
        self.turns: list[Span] = []
        for text in self.texts:
            start = len(self.words)
            self._add(text)
            self.turns.append((start, len(self.words)))

    def text(self, span: Span) -> str:
        """Returns the words of a span as they were written. The span must lie within one turn."""
        first, last = self.words[span[0]], self.words[span[1] - 1]
        return self.texts[first.turn][first.start : last.end]

    def lower(self, span: Span) -> list[str]:
        """Returns the words of a span in lower case."""
        return [word.text for word in self.words[max(span[0], 0) : span[1]]]

    def _add(self, text: str) -> None:
        found = list(_WORD.finditer(text))
        titled = [match[0].istitle() and len(match[0]) > 1 for match in found]
        # Capitals do not mark a proper name in text where most words have them.
        capitals_matter = sum(match[0].islower() for match in found) > sum(titled)
        sentence = self.words[-1].sentence + 1 if self.words else 0
        starts_sentence = True
        for index, match in enumerate(found):
            proper = (
                capitals_matter
                and titled[index]
                and (not starts_sentence or any(titled[index + 1 : index + 2]))
            )
            self.words.append(
                Word(match[0].lower(), len(self.turns), *match.span(), sentence, proper)
            )
            ends_sentence = match[0] in _SENTENCE_ENDS
            sentence += ends_sentence and not starts_sentence
            starts_sentence = ends_sentence or (starts_sentence and not match[0][0].isalnum())


def tidy(text: str) -> str:
    """Returns the text in Unicode NFKC, with straight quotes, single spaces and no underscores."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_STRAIGHT).split())


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    """Returns a key that a noun's singular, plural and possessive share. It need not be a word."""
    word = word.removesuffix("'s")
    if word.endswith("ves"):
        return word[:-3] + "f"
    if word.endswith("s") and not word.endswith("ss") and len(word) > 2:
        word = word[:-1]
    if len(word) > 3 and word.endswith(("fe", "ie", "oe", "xe", "she", "che", "sse")):
        word = word[:-1]
    return word[:-1] + "i" if word.endswith("y") and len(word) > 3 else word
