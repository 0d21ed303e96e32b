"""Telling text in another language, of which the parser would make something all the same."""

from collections.abc import Collection, Sequence
from functools import cache

from rei_tocc import lang
from rei_tocc.lang import things
from rei_tocc.model import Model
from rei_tocc.parse.words import Word


def is_foreign(words: Sequence[Word], named: Collection[int], model: Model, readable: bool) -> bool:
    """Tells whether strange words outweigh known ones. `named` are the places of things' names.

    Rare words alone do not make a turn foreign if the parser found it `readable`, as "defrost
    gnocchi" is.
    """
    strange = known = rare = 0
    for word in words:
        base = word.lower.partition("'")[0]
        if word.index in named or not base.isalpha() or (word.proper and base.isascii()):
            continue
        if not lang.has_content(word.lower):
            # "In", "a" and "me" are words of many languages.
            known += (
                2
                if len(word.lower) > 2
                or word.lower in lang.word_class("pronouns", "determiners") - {"a", "an"}
                else 1
            )
        elif base in _foreign() or not base.isascii():
            strange += 1
        elif len(model.pieces([base])[0]) > 3 and things.name_key(base) not in things.by_key():
            rare += 1
        else:
            known += 1
    strange += rare if strange or not readable else 0
    return strange > known and (strange > 1 or not named)


@cache
def _foreign() -> frozenset[str]:
    return frozenset(word for line in lang.lines("foreign") for word in line.split())
