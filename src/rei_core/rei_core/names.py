"""Names of object types: how they are spoken, how they compare, and which are known."""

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
_WORD_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[\s_]+")
_ALIASES = {"sinkbasin": "sink", "bathtubbasin": "bathtub"}


@lru_cache(maxsize=4096)
def spoken(object_type: str) -> str:
    """The words for a type: "counter top" for CounterTop, "sink" for SinkBasin."""
    words = filter(None, _WORD_BOUNDARY.split(object_type))
    return _SPOKEN.get(object_type) or " ".join(words).lower()


@lru_cache(maxsize=4096)
def type_key(name: str) -> str:
    """What all spellings of one type share: CounterTop, counter_top and "counter top"."""
    key = "".join(filter(str.isalnum, name.casefold()))
    return _ALIASES.get(key, key)


@cache
def known_types() -> Mapping[str, frozenset[str]]:
    """AI2-THOR's types, each with the `SceneObject` flags that it starts with."""
    lines = (files("rei_core") / "data/object_types.txt").read_text("utf-8").splitlines()
    rows = (line.split() for line in lines if not line.startswith("#"))
    return {name: frozenset(flags) for name, *flags in rows}


@lru_cache(maxsize=4096)
def canonical_type(name: str) -> str:
    """The known type that a name spells, or else the name in CamelCase."""
    for known in known_types():
        if type_key(known) == type_key(name):
            return known
    return "".join(word.capitalize() for word in spoken(name).split())
