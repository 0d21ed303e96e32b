"""The objects that the paper's protocol lets a model name, which are the same in every room.

They are AI2-THOR's types, and whatever any room of the data set adds to those. Scenery, such as a
window, is left out, since no skill can handle it and nothing can be put there.
"""

import json
from collections.abc import Iterable
from functools import lru_cache

from rei_core import Scene, SceneObject, known_types, rules, type_key

CATALOGUE = "catalogue"
"""The key, in the `extras` of an episode's first scene, that carries what `additions_of` gave."""

_FLAGS = frozenset({*rules.CAPABILITY.values(), "receptacle"})


def additions_of(rooms: Iterable[Scene]) -> str:
    """Returns the types and capabilities that these rooms have and AI2-THOR lacks.

    The result is a JSON object from each type to its flags, such as `{"trowel": ["pickupable"]}`.
    It is an empty string if the rooms add nothing.
    """
    known = {type_key(name): name for name in known_types()}
    found: dict[str, set[str]] = {}
    for room in rooms:
        for thing in room.objects:
            name = known.get(type_key(thing.type), thing.type)
            found.setdefault(name, set()).update(flag for flag in _FLAGS if getattr(thing, flag))
    added = {
        name: sorted(flags)
        for name, flags in sorted(found.items())
        if flags.difference(known_types().get(name, ()))
    }
    return json.dumps(added) if added else ""


@lru_cache(maxsize=4)
def catalogue(additions: str = "") -> tuple[SceneObject, ...]:
    """Returns one object of each type, given the result of `additions_of` for the data set."""
    added = json.loads(additions or "{}")
    things = (
        SceneObject.of_type(name, name, **dict.fromkeys(_FLAGS & {*added.get(name, ())}, True))
        for name in sorted({*known_types(), *added})
    )
    return tuple(thing for thing in things if any(getattr(thing, flag) for flag in _FLAGS))
