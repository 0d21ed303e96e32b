"""What the language's lexicon says about household things."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

from rei_core import spoken
from rei_tocc import lang


@dataclass(frozen=True, slots=True)
class Entry:
    """One line of things.txt."""

    name: str
    kind: str
    """`item`, `in`, `on`, `fixed`, `room` or `animal`. Things go in an `in` and on an `on`."""
    synonyms: tuple[str, ...]
    broader: tuple[str, ...]
    associations: tuple[str, ...]


@lru_cache(maxsize=32768)
def name_key(name: str) -> str:
    """Returns what the spellings of a name share, whatever their spaces, hyphens and number."""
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
    """Returns the lexicon by the key of each name and synonym. A name beats a synonym."""
    synonyms = {name_key(name): entry for entry in reversed(entries()) for name in entry.synonyms}
    return synonyms | {name_key(entry.name): entry for entry in reversed(entries())}


@lru_cache(maxsize=8192)
def look_up(name: str) -> Entry | None:
    """Returns the entry of a name, or else of its end: a "blue milk jug" is a milk jug or a jug."""
    words = spoken(name).split()
    ends = (by_key().get(name_key("".join(words[start:]))) for start in range(len(words)))
    return _by_name().get(spoken(name)) or next(filter(None, ends), None)


def kind_of(name: str) -> str:
    """Returns a thing's `Entry.kind`, or nothing if the lexicon does not know it."""
    entry = look_up(name)
    return entry.kind if entry else ""


@cache
def _by_name() -> Mapping[str, Entry]:
    """Some names share a key, as "glass" and "glasses" do."""
    return {entry.name: entry for entry in entries()}


def _listed(field: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, field.split(","))))
