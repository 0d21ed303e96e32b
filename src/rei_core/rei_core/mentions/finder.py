"""Finds where a text mentions objects, for the scoring of runs and for the episode generator.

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

_MAX_NAME_WORDS = 7


class Match(IntEnum):
    """How closely some words match an object's name. A greater value is a closer match."""

    MODIFIER = 0
    """The words only qualify the name, as "walking" does in "walking frame"."""
    HEAD = 1
    """The words are the name's head noun, such as "frame", or an alias with other meanings."""
    SYNONYM = 2
    """The words are a listed synonym, such as "cupboard" for a cabinet."""
    NAME = 3
    """The words are the full name."""


@dataclass(frozen=True, slots=True)
class Mention:
    """Some words of a transcript that refer to one of the given names."""

    span: Span
    thing: int
    """The index in the list of names."""
    match: Match
    proper: bool
    """Whether the words are capitalised like part of a person's or a brand's name."""


def find_mentions(
    transcript: Transcript, names: Sequence[str], exclusive: bool = False
) -> list[Mention]:
    """Returns the mentions of the names in the transcript, in the order of the text.

    The longest match wins, so "pizza box" is not a mention of a box if both are among the names.
    Words that match several names give one `Mention` for each.

    Args:
        transcript: The text to search.
        names: The object types to look for.
        exclusive: Whether words count fully only for the names that they match best, and at most as
            `Match.HEAD` for the rest. Given both a cushion and a pillow, "cushion" is then no
            synonym of the pillow. Given a glass and glasses, "glass" is not the singular of
            glasses.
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
            words = transcript.lower((start, min(start + _MAX_NAME_WORDS, end)))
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
                # A modifier counts only if the words name nothing better. "Coffee" is no mention
                # of a coffee table if coffee itself is among the names.
                floor = Match.HEAD if max(matches.values()) > Match.MODIFIER else Match.MODIFIER
                found += [Mention(span, t, m, proper) for t, m in matches.items() if m >= floor]
            start += length or 1
    return found


def names_thing(text: str, name: str, others: Sequence[str] = (), exclusive: bool = False) -> bool:
    """Returns whether the text mentions an object by its full name or a synonym.

    Words that belong to a proper name, or to a longer name among `others`, do not count.
    `exclusive` is as in `find_mentions`.
    """
    found = find_mentions(Transcript([Turn(Speaker.HUMAN, text)]), [name, *others], exclusive)
    return any(m.thing == 0 and m.match >= Match.SYNONYM and not m.proper for m in found)


def _closest(matches: Mapping[int, Match], text: str, names: Sequence[str]) -> dict[int, Match]:
    """Keeps the best matches for the text, and lowers all others to at most `Match.HEAD`."""
    ranks = {t: (m, type_key(names[t]) == type_key(text)) for t, m in matches.items()}
    best = max(ranks.values())
    return {t: m if ranks[t] == best else min(m, Match.HEAD) for t, m in matches.items()}


@lru_cache(maxsize=8192)
def _literal(name: str) -> tuple[str, ...]:
    """Returns the tokens of a name that must be matched exactly, such as "salt & pepper", or ()."""
    words = tuple(word.text for word in Transcript([Turn(Speaker.HUMAN, spoken(name))]).words)
    unusual = (
        written(name) != spoken(name)
        or len(words) > _MAX_NAME_WORDS
        or any(not word[0].isalnum() for word in words)
        or (len(words) > 1 and words[0] in FUNCTION_WORDS)
    )
    return words if unusual else ()


def _prefix_keys(words: Sequence[str]) -> list[str]:
    """Returns a key for the first word, the first two, and so on, ignoring hyphens."""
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
    """Returns the key of each phrase that can refer to the name, with how closely it matches."""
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
    """Returns, for each `type_key`, its synonyms and the vaguer words that may also mean it."""

    def phrases(text: str) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, text.split(","))))

    table = {}
    for line in (files("rei_core") / "data/aliases.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            name, _, rest = line.partition(":")
            synonyms, _, vaguer = rest.partition("|")
            table[type_key(name)] = phrases(synonyms), phrases(vaguer)
    return table
