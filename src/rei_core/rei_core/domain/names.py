"""Converts between the spellings of object types, and lists the types that AI2-THOR has."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files

_SPOKEN = {
    "SinkBasin": "sink",
    "BathtubBasin": "bathtub",
    "BasketBall": "basketball",
    "ArmChair": "armchair",
    "Glassbottle": "glass bottle",
}
_WORD_BOUNDARY = re.compile(r"(?<=[a-z])(?<!^[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|_+")
"""Matches between the words of CamelCase or snake_case, but not inside "iPad"."""
_ALIASES = {"sinkbasin": "sink", "bathtubbasin": "bathtub"}


@lru_cache(maxsize=4096)
def spoken(object_type: str) -> str:
    """Returns a type as lower-case words: "counter top" for CounterTop, "sink" for SinkBasin."""
    name = " ".join(object_type.split()).strip("_ ")
    words = name.replace("_", " ").split() if " " in name else _WORD_BOUNDARY.split(name)
    return _SPOKEN.get(object_type) or " ".join(filter(None, words)).lower()


def written(object_type: str) -> str:
    """Returns a type as it should appear in a sentence.

    This is the same as `spoken`, except that a name such as "TV remote" or "iPad", which
    `canonical_type` leaves as it was typed, keeps its capitals.
    """
    name = " ".join(object_type.split()).strip("_ ")
    as_typed = " " in name or re.match(r"[a-z][A-Z]|[A-Z][^\w'][A-Z]", name)  # iPad, M&M's
    return " ".join(name.replace("_", " ").split()) if as_typed else spoken(object_type)


@lru_cache(maxsize=4096)
def type_key(name: str) -> str:
    """Returns a key for comparing types, which CounterTop, counter_top and "counter top" share."""
    key = "".join(filter(str.isalnum, name.casefold()))
    return _ALIASES.get(key, key)


@cache
def known_types() -> Mapping[str, frozenset[str]]:
    """Returns AI2-THOR's object types, each with the `SceneObject` flags that are true at first."""
    lines = (files("rei_core") / "data/object_types.txt").read_text("utf-8").splitlines()
    rows = (line.split() for line in lines if not line.startswith("#"))
    return {name: frozenset(flags) for name, *flags in rows}


@lru_cache(maxsize=4096)
def canonical_type(name: str) -> str:
    """Returns the standard spelling of a type: AI2-THOR's if it has the type, or else CamelCase.

    A name that CamelCase would garble, such as "salt & pepper" or "TV remote", stays as it is.
    """
    for known in known_types():
        if type_key(known) == type_key(name):
            return known
    typed = written(name)
    camel = "".join(word.capitalize() for word in spoken(name).split())
    # Ordinary capitalisation is ignored, so "Pill Organiser" and "pill organiser" give one type.
    plain = typed.isupper() or typed in (typed.title(), typed.capitalize())
    is_words = all(word.isalpha() for word in typed.split())
    fits = typed == spoken(name) or (plain and is_words)
    return camel if fits and spoken(camel) == spoken(name) else typed
