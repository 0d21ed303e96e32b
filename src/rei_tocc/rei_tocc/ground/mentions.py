"""Finds the words that name an object type of the scene, or one that only the lexicon knows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, lru_cache

from rei_core import spoken
from rei_tocc import lang
from rei_tocc.lang import things
from rei_tocc.lang.things import name_key
from rei_tocc.parse.words import Word, punctuated_names, text_of

_LONGEST_NAME = 7


class Match(IntEnum):
    """How closely words name an object type. A higher value is closer.

    For a coffee table, "furniture" is `BROADER`, "table" is `HEAD`, "cocktail table" is `SYNONYM`
    and "coffee table" is `NAME`.
    """

    BROADER = 0
    HEAD = 1
    SYNONYM = 2
    NAME = 3


@dataclass(frozen=True, slots=True)
class Mention:
    """A run of words in one turn that names a thing. `end` is the index after its last word."""

    turn: int
    start: int
    end: int
    thing: str
    match: Match
    proper: bool = False
    """True if the words look like part of a person's or a brand's name."""

    @property
    def place(self) -> tuple[int, int]:
        """The index of the turn, and of the mention's first word in it."""
        return self.turn, self.start


class NameIndex:
    """An index from all the ways of naming the scene's object types to those types."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names, self.listed = tuple(names), frozenset(names)
        self._by_key: dict[str, dict[str, Match]] = defaultdict(dict)
        for name in names:
            for key, match in _keys(name).items():
                self._by_key[key][name] = match
        self._beginnings = _beginnings(self._by_key)
        self.punctuated = punctuated_names(map(spoken, names))

    def named_by(self, key: str) -> Mapping[str, Match]:
        """Returns the types that words with this `name_key` can mean, and how closely."""
        return self._by_key.get(key, {})

    def find(self, words: Sequence[Word]) -> list[Mention]:
        """Returns the mentions in order. The longest name wins, so "pizza box" names no box."""
        found, start = [], 0
        while start < len(words):
            keys = reversed(list(self._keys_from(words[start : start + _LONGEST_NAME])))
            known = ((n, key) for n, key in keys if key in self._by_key or key in things.by_key())
            length, key = next(known, (1, ""))
            if not key:
                start += 1
                continue
            name_words = words[start : start + length]
            matches = dict(self.named_by(key))
            unlisted = key in things.by_key() and max(matches.values(), default=0) < Match.HEAD
            if unlisted and _opens_noun(words[max(start - 3, 0) : start]):
                matches[text_of(name_words).lower().removesuffix("'s")] = Match.NAME
            where = name_words[0].turn, name_words[0].index, name_words[-1].index + 1
            proper = all(word.proper for word in name_words)
            found += [Mention(*where, thing, match, proper) for thing, match in matches.items()]
            start += length
        return found

    def _keys_from(self, words: Sequence[Word]) -> Iterator[tuple[int, str]]:
        """Yields the length and key of ever longer prefixes, while they could begin a name."""
        if not (lang.has_content(words[0].lower) or words[0].lower[0].isdigit()):
            return
        joined = ""
        for length, word in enumerate(words, start=1):
            if word.is_mark:
                if word.text not in "-&/":
                    return
                continue
            yield length, name_key(joined + word.lower.removesuffix("'s"))
            joined += word.lower.replace("'", "")
            if joined not in self._beginnings and joined not in _lexicons_beginnings():
                return


def _opens_noun(before: Sequence[Word]) -> bool:
    """Returns whether a noun follows these words: "watch" is one after "my old", not after "I"."""
    for word in reversed(before):
        if word.lower in lang.word_class("determiners") or word.lower.endswith("'s"):
            return True
        if not lang.has_content(word.lower):
            return word.lower in lang.table("words")["numbers"]
    return False


def _beginnings(keys: Iterable[str]) -> frozenset[str]:
    return frozenset(key[:end] for key in keys for end in range(1, len(key)))


@cache
def _lexicons_beginnings() -> frozenset[str]:
    return _beginnings(things.by_key())


@lru_cache(maxsize=8192)
def _keys(name: str) -> Mapping[str, Match]:
    """Returns the `name_key` of each way to name an object type, with how close it is."""
    words, entry = spoken(name).split(), things.look_up(name)
    heads = [" ".join(words[start:]) for start in range(1, len(words))]
    heads = [head for head in heads if head not in lang.word_class("positions")]
    synonyms = []
    if "of" in words[1:-1]:
        cut = words.index("of", 1)
        heads, synonyms = (
            [" ".join(words[:cut]), *heads],
            [" ".join(words[cut + 1 :] + words[:cut])],
        )
    elif len(words) > 1 and words[-1] in lang.word_class("containers"):
        heads.append(" ".join(words[:-1]))
        synonyms.append(" ".join([words[-1], "of", *words[:-1]]))
    broader: Sequence[str] = ()
    if entry:
        others, broader = [entry.name, *entry.synonyms], entry.broader
        known = {name_key(other) for other in others}
        # The synonyms of a "blue sofa" are "blue couch" and so on, and "couch" is as good as
        # "sofa".
        cut = next(n for n in range(len(words)) if name_key("".join(words[n:])) in known)
        synonyms += [" ".join([*words[:cut], other]) for other in others]
        # "Gate" is only the head noun of "garden gate" and no synonym, since it also fits a side
        # gate.
        synonyms = [other for other in synonyms if other not in heads or spoken(name) == entry.name]
        heads += others
    ranked = (
        (Match.BROADER, set(broader) - lang.word_class("positions")),
        (Match.HEAD, heads),
        (Match.SYNONYM, synonyms),
        (Match.NAME, [spoken(name), name]),
    )
    return {key: match for match, texts in ranked for key in map(name_key, texts) if key}
