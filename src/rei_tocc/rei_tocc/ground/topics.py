"""Tracks which thing each clause of the dialogue is about, and what is said about it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from rei_tocc import lang
from rei_tocc.ground.meaning import content_words
from rei_tocc.ground.mentions import Mention
from rei_tocc.parse.words import Word

_TURNS = 10
"""Only this many of the latest turns are read."""


@dataclass(frozen=True, slots=True)
class Remark:
    """A word said about a thing. `denied` is set if its clause has a negation."""

    word: str
    place: tuple[int, int]
    denied: bool


def follows(words: Sequence[Word], mention: Mention, word_class: str, reach: int = 3) -> bool:
    """Returns whether a word of this class comes within `reach` words before the mention.

    `words` are those of the mention's turn. The search stops at punctuation.
    """
    for word in reversed(words[max(mention.start - reach, 0) : mention.start]):
        if word.is_mark:
            break
        if word.lower in lang.word_class(word_class):
            return True
    return False


class Topics:
    """The subjects of the recent clauses, and the remarks and places that go with each thing.

    A clause is about the things that it names outside of prepositional phrases. A clause that names
    none, such as "it fell in the night", keeps the topic of the clause before it.
    """

    def __init__(self, turns: Sequence[Sequence[Word]], mentions: Sequence[Mention]) -> None:
        self.subjects: list[Mention] = []
        self.remarks: dict[str, list[Remark]] = defaultdict(list)
        self.places: dict[str, list[Mention]] = defaultdict(list)
        """For each thing, the places that were named while it was the topic."""
        about: list[str] = []
        for number in range(max(len(turns) - _TURNS, 0), len(turns)):
            own = [mention for mention in mentions if mention.turn == number]
            for clause in _clauses(turns[number]):
                inside = [m for m in own if clause[0].index <= m.start <= clause[-1].index]
                placed = [m for m in inside if follows(turns[number], m, "prepositions")]
                subjects = [m for m in inside if m not in placed]
                about = [mention.thing for mention in subjects] or about
                self.subjects += subjects
                named = {
                    place for mention in subjects for place in range(mention.start, mention.end)
                }
                denied = any(
                    word.lower in lang.word_class("negations") or word.lower.endswith("n't")
                    for word in clause
                )
                remarks = [
                    Remark(w.lower, (number, w.index), denied)
                    for w in clause
                    if w.index not in named and content_words([w])
                ]
                for thing in dict.fromkeys([*about, *(mention.thing for mention in placed)]):
                    self.remarks[thing] += remarks
                for thing in about:
                    self.places[thing] += placed


def _clauses(words: Sequence[Word]) -> list[list[Word]]:
    clauses: list[list[Word]] = [[]]
    for word in words:
        if word.lower in lang.word_class("clause_breaks"):
            clauses.append([])
        else:
            clauses[-1].append(word)
    return [clause for clause in clauses if clause]
