"""Reads the lexicon of household objects, which is the language's things.txt."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

from rei_core import spoken
from rei_tocc import lang


@dataclass(frozen=True, slots=True)
class Entry:
    """One line of things.txt: an object type with its synonyms, broader terms and related words."""

    name: str
    kind: str
    """`item`, `in`, `on`, `fixed`, `room` or `animal`. A drawer is `in`, and a table is `on`."""
    synonyms: tuple[str, ...]
    broader: tuple[str, ...]
    associations: tuple[str, ...]


@lru_cache(maxsize=32768)
def name_key(name: str) -> str:
    """Returns a lookup key that ignores case, spaces, hyphens and plural endings."""
    return lang.noun_stem("".join(filter(str.isalnum, name.lower())))


@cache
def entries() -> tuple[Entry, ...]:
    """Returns the whole lexicon."""
    rows = ([field.strip() for field in line.split(";")] for line in lang.lines("things"))
    return tuple(
        Entry(name, kind, _listed(synonyms), _listed(broader), tuple(associations.split()))
        for name, kind, synonyms, broader, associations in rows
    )


@cache
def by_key() -> Mapping[str, Entry]:
    """Maps the key of each name and synonym to its entry. A name wins over a synonym."""
    synonyms = {name_key(name): entry for entry in reversed(entries()) for name in entry.synonyms}
    return synonyms | {name_key(entry.name): entry for entry in reversed(entries())}


@lru_cache(maxsize=8192)
def look_up(name: str) -> Entry | None:
    """Returns the entry for a name, or else for its longest known ending, or None.

    "Blue milk jug" gets the entry of "milk jug" if there is one, and otherwise that of "jug".
    """
    words = spoken(name).split()
    ends = (by_key().get(name_key("".join(words[start:]))) for start in range(len(words)))
    return _by_name().get(spoken(name)) or next(filter(None, ends), None)


def kind_of(name: str) -> str:
    """Returns the `Entry.kind` of an object type, or "" if the lexicon does not have it."""
    entry = look_up(name)
    return entry.kind if entry else ""


@cache
def _by_name() -> Mapping[str, Entry]:
    """Maps exact names to entries, since some names share a key, as "glass" and "glasses" do."""
    return {entry.name: entry for entry in entries()}


def _listed(field: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, field.split(","))))
