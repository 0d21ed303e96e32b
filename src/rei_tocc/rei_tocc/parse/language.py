"""Detects text that is not English, which the parser would otherwise read as if it were."""

from collections.abc import Collection, Sequence
from functools import cache

from rei_tocc import lang
from rei_tocc.lang import things
from rei_tocc.model import Model
from rei_tocc.parse.words import Word


def is_foreign(words: Sequence[Word], named: Collection[int], model: Model, readable: bool) -> bool:
    """Tells whether a turn has more foreign words than English ones.

    `named` has the indexes of the words that name objects, which count for neither side. A rare
    word counts as foreign only if the turn also has a clearly foreign word, or is not `readable`,
    which means that the parser is sure of a request in it. So "defrost gnocchi" passes as English.
    """
    foreign = known = rare = 0
    for word in words:
        base = word.lower.partition("'")[0]
        if word.index in named or not base.isalpha() or (word.proper and base.isascii()):
            continue
        if not lang.has_content(word.lower):
            # A function word is good evidence of English, and counts twice. Most short ones, such
            # as "in" and "a", occur in many languages and count once.
            known += (
                2
                if len(word.lower) > 2
                or word.lower in lang.word_class("pronouns", "determiners") - {"a", "an"}
                else 1
            )
        elif base in _foreign() or not base.isascii():
            foreign += 1
        elif len(model.pieces([base])[0]) > 3 and things.name_key(base) not in things.by_key():
            rare += 1
        else:
            known += 1
    foreign += rare if foreign or not readable else 0
    return foreign > known and (foreign > 1 or not named)


@cache
def _foreign() -> frozenset[str]:
    return frozenset(word for line in lang.lines("foreign") for word in line.split())
