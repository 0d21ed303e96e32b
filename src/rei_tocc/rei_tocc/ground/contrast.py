"""Finds words that tell an object from others of its type, such as "red" or "on the shelf"."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rei_core import Scene, SceneObject, spoken, type_key
from rei_tocc import lang
from rei_tocc.ground import geometry
from rei_tocc.ground.geometry import View
from rei_tocc.ground.instances import attributes_of
from rei_tocc.lang import space, things

_MIN_SEPARATION = 0.04
"""Objects are told apart by position only if they are at least this many metres apart."""
_NEARBY = 1.0
"""An object is described as near a landmark only within this many metres."""


class Contrast(NamedTuple):
    """The words to put before an object's name and after it."""

    before: str
    after: str


def preposition_for(place: str) -> str:
    """Returns "in" or "on" for a place: objects go in a drawer, but on a table."""
    hollow = things.kind_of(place) in ("in", "room") or spoken(place).split()[
        -1
    ] in lang.word_class("vessels")
    return "in" if hollow else "on"


def contrasts(
    group: Sequence[SceneObject],
    scene: Scene,
    view: View | None,
    targets: Sequence[SceneObject] = (),
) -> list[Contrast]:
    """Returns for each of `targets` the words that set it apart from the rest of `group`.

    Without `targets`, it describes the whole group. It tries an attribute, then the parent, then a
    nearby landmark, and last the position as seen from `view`, and keeps only what rules out a
    rival. Objects that cannot be told apart get the same words.
    """
    features: list[tuple[bool, Callable[[SceneObject], str]]] = [
        (True, lambda thing: _attribute(thing, group)),
        (False, lambda thing: _place(thing, scene)),
        (False, lambda thing: _neighbour(thing, scene)),
    ]
    described = []
    for thing in targets or group:
        rivals = [
            other
            for other in group
            if other is not thing and type_key(other.type) == type_key(thing.type)
        ]
        before, after = list[str](), list[str]()
        for leads, feature in features:
            own = feature(thing) if rivals else ""
            left = [other for other in rivals if feature(other) == own] if own else rivals
            if len(left) < len(rivals):
                (before if leads else after).append(own)
                rivals = left
        after += [_position(thing, rivals, view)] if rivals else []
        described.append(Contrast(" ".join(before), " ".join(filter(None, after))))
    return described


def _attribute(thing: SceneObject, group: Sequence[SceneObject]) -> str:
    """Returns the attribute that the fewest others share, and prefers a colour in a tie."""
    own = [*(text.lower() for text in thing.attributes), *attributes_of(thing)]

    def shared(word: str) -> int:
        return sum(set(word.split()) <= set(attributes_of(other)) for other in group)

    return min(
        own,
        key=lambda word: (
            shared(word),
            space.attribute(word)[0] != "colour",
            -len(word.split()),
            word,
        ),
        default="",
    )


def _place(thing: SceneObject, scene: Scene) -> str:
    holder = scene.get(thing.parent)
    return space.say(preposition_for(holder.type), place=spoken(holder.type)) if holder else ""


def _neighbour(thing: SceneObject, scene: Scene) -> str:
    """Describes an object by the nearest landmark that is the only one of its type."""
    if not (point := thing.position):
        return ""
    kinds = (scene.of_type(kind) for kind in scene.types)
    single = [found[0] for found in kinds if len(found) == 1 and found[0].id != thing.parent]
    near = [(round(math.dist(point, o.position), 6), spoken(o.type)) for o in single if o.position]
    distance, name = min(near, default=(math.inf, ""))
    return space.say("near", place=name) if distance < _NEARBY else ""


def _position(thing: SceneObject, rivals: Sequence[SceneObject], view: View | None) -> str:
    points = [other.position for other in rivals if other.position]
    if not thing.position or len(points) < len(rivals):
        return ""
    view = view and view.turned_to([thing.position, *points])
    leads = {
        side: [geometry.offset(side, point, thing.position, view) for point in points]
        for side in ("left", "right", "top", "bottom", "front", "back")
    }
    # People notice the axis along which the objects are furthest apart, so use that one.
    side = max(leads, key=lambda side: (round(min(map(abs, leads[side])), 6), min(leads[side])))
    if min(map(abs, leads[side])) < _MIN_SEPARATION:
        return ""
    return space.say(side if min(leads[side]) > 0 else "middle")
