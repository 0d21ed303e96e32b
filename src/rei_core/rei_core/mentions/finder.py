"""Finding where a text names things, for scoring runs and for the generator.

No resolver uses this, so that changing a resolver cannot change how it is scored.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, lru_cache
from importlib.resources import files

from rei_core.domain.dialogue import Speaker, Turn
from rei_core.domain.names import spoken, type_key, written
from rei_core.mentions.transcript import FUNCTION_WORDS, Span, Transcript, stem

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


def find_mentions(
    transcript: Transcript, names: Sequence[str], exclusive: bool = False
) -> list[Mention]:
    """In order. The longest name wins, so "pizza box" is no mention of a box.

    With `exclusive`, one thing's own name does not name another: beside a cushion and a glass,
    "cushion" is no synonym of a pillow, and "glass" is not the singular of glasses.
    """
    index: dict[str, dict[int, Match]] = defaultdict(dict)
    literals: dict[str, list[tuple[list[str], int]]] = defaultdict(list)
    for thing, name in enumerate(names):
        for key, match in _keys(name).items():
            index[key][thing] = match
        if literal := _literal(name):
            literals[literal[0]].append((list(literal), thing))
    found = []
    for start, end in transcript.turns:
        while start < end:
            words = transcript.lower((start, min(start + _LONGEST, end)))
            length = 0
            whole = [
                (len(literal), thing)
                for literal, thing in literals.get(words[0], ())
                if transcript.lower((start, min(start + len(literal), end))) == literal
            ]
            if words[0] not in FUNCTION_WORDS and words[0][0].isalnum():
                keys = enumerate(_prefix_keys(words), start=1)
                length, key = max(((n, key) for n, key in keys if key in index), default=(0, ""))
            if whole and max(whole)[0] >= length:
                length, thing = max(whole)
                found.append(Mention((start, start + length), thing, Match.NAME, proper=False))
            elif length:
                span = (start, start + length)
                matches = index[key]
                if exclusive:
                    matches = _closest(matches, transcript.text(span), names)
                proper = all(word.proper for word in transcript.words[slice(*span)])
                # "Table" is any table's head noun, but "coffee" alone means little beside a name.
                floor = Match.HEAD if max(matches.values()) > Match.MODIFIER else Match.MODIFIER
                found += [Mention(span, t, m, proper) for t, m in matches.items() if m >= floor]
            start += length or 1
    return found


def names_thing(text: str, name: str, others: Sequence[str] = (), exclusive: bool = False) -> bool:
    """Whether the text calls a thing by its name or a synonym, and not as part of another's."""
    found = find_mentions(Transcript([Turn(Speaker.HUMAN, text)]), [name, *others], exclusive)
    return any(m.thing == 0 and m.match >= Match.SYNONYM and not m.proper for m in found)


def _closest(matches: Mapping[int, Match], said: str, names: Sequence[str]) -> dict[int, Match]:
    """Leaves the words to the things that they name best. For the rest they are a vague word."""
    ranks = {t: (m, type_key(names[t]) == type_key(said)) for t, m in matches.items()}
    best = max(ranks.values())
    return {t: m if ranks[t] == best else min(m, Match.HEAD) for t, m in matches.items()}


@lru_cache(maxsize=8192)
def _literal(name: str) -> tuple[str, ...]:
    """The words and marks of a name that only they can find, such as "salt & pepper"."""
    words = tuple(word.text for word in Transcript([Turn(Speaker.HUMAN, spoken(name))]).words)
    unusual = (
        written(name) != spoken(name)
        or len(words) > _LONGEST
        or any(not word[0].isalnum() for word in words)
        or (len(words) > 1 and words[0] in FUNCTION_WORDS)
    )
    return words if unusual else ()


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
