"""Finding where a text names things, for scoring runs and for the generator.

No resolver uses this, so that changing a resolver cannot change how it is scored.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, lru_cache
from importlib.resources import files

from rei_core.dialogue import Speaker, Turn
from rei_core.names import spoken, type_key
from rei_core.transcript import FUNCTION_WORDS, Span, Transcript, stem

_LONGEST = 7


class Match(IntEnum):
    """How closely some words name a thing: for a walking frame, "walking" up to "walking frame"."""

    MODIFIER = 0
    HEAD = 1
    SYNONYM = 2
    NAME = 3


@dataclass(frozen=True, slots=True)
class Mention:
    span: Span
    thing: int
    """Its place in the list of names."""
    match: Match
    proper: bool
    """The words look like part of a person's or a brand's name."""


def find_mentions(transcript: Transcript, names: Sequence[str]) -> list[Mention]:
    """In order. The longest name wins, so "pizza box" is no mention of a box."""
    index: dict[str, dict[int, Match]] = defaultdict(dict)
    for thing, name in enumerate(names):
        for key, match in _keys(name).items():
            index[key][thing] = match
    found = []
    for start, end in transcript.turns:
        while start < end:
            words = transcript.lower((start, min(start + _LONGEST, end)))
            length = 0
            if words[0] not in FUNCTION_WORDS and words[0][0].isalnum():
                keys = enumerate(_prefix_keys(words), start=1)
                length, key = max(((n, key) for n, key in keys if key in index), default=(0, ""))
            if length:
                span = (start, start + length)
                proper = all(word.proper for word in transcript.words[slice(*span)])
                # "Table" is any table's head noun, but "coffee" alone means little beside a name.
                floor = Match.HEAD if max(index[key].values()) > Match.MODIFIER else Match.MODIFIER
                found += [Mention(span, t, m, proper) for t, m in index[key].items() if m >= floor]
            start += length or 1
    return found


def names_thing(text: str, name: str, others: Sequence[str] = ()) -> bool:
    """Whether the text calls a thing by its name or a synonym, and not as part of another's."""
    found = find_mentions(Transcript([Turn(Speaker.HUMAN, text)]), [name, *others])
    return any(m.thing == 0 and m.match >= Match.SYNONYM and not m.proper for m in found)


def _prefix_keys(words: Sequence[str]) -> list[str]:
    """A key for the first word, the first two, and so on. Spaces and hyphens do not count."""
    keys, joined = [], ""
    for word in words:
        if word != "-" and not word[0].isalnum():
            break
        keys.append("" if word == "-" else stem(joined + word))
        joined += word.replace("-", "")
    return keys


def _key(phrase: str) -> str:
    return stem("".join(_words(phrase)))


def _words(phrase: str) -> list[str]:
    words = Transcript([Turn(Speaker.HUMAN, phrase)]).words
    return [word.text for word in words if word.text[0].isalnum()]


@lru_cache(maxsize=8192)
def _keys(name: str) -> Mapping[str, Match]:
    words = _words(spoken(name))
    synonyms, vaguer = aliases().get(type_key(name), ((), ()))
    heads = [" ".join(words[start:]) for start in range(1, len(words))]
    if "of" in words[1:]:
        heads.append(" ".join(words[: words.index("of", 1)]))
    ranked = (
        (Match.MODIFIER, words[:-1]),
        (Match.HEAD, [*heads, *vaguer]),
        (Match.SYNONYM, synonyms),
        (Match.NAME, [spoken(name), name.replace("_", " ")]),
    )
    return {key: match for match, phrases in ranked for key in map(_key, phrases) if key}


@cache
def aliases() -> Mapping[str, tuple[tuple[str, ...], tuple[str, ...]]]:
    """By `type_key`: synonyms, and words that may also mean other things."""

    def phrases(text: str) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, text.split(","))))

    table = {}
    for line in (files("rei_core") / "data/aliases.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            name, _, rest = line.partition(":")
            synonyms, _, vaguer = rest.partition("|")
            table[type_key(name)] = phrases(synonyms), phrases(vaguer)
    return table
