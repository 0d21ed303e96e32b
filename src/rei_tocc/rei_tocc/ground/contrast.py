"""Words that tell instances apart by what differs between them."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rei_core import Scene, SceneObject, spoken, type_key
from rei_tocc import lang
from rei_tocc.ground import geometry
from rei_tocc.ground.geometry import View
from rei_tocc.ground.instances import attributes_of
from rei_tocc.lang import space, things

_APART = 0.04
"""Things are told apart by position only if they are so many metres apart."""
_NEARBY = 1.0


class Contrast(NamedTuple):
    """The words to go before a thing's name and after it."""

    before: str
    after: str


def preposition_for(place: str) -> str:
    """Returns `in` or `on`, whichever things are when they are put at this place."""
    hollow = things.kind_of(place) in ("in", "room") or spoken(place).split()[
        -1
    ] in lang.word_class("vessels")
    return "in" if hollow else "on"


def contrasts(
    group: Sequence[SceneObject], scene: Scene, view: View | None, whom: Sequence[SceneObject] = ()
) -> list[Contrast]:
    """Describes each of `whom`, or of the whole group, with as little as sets it apart from the
    group.

    Things that nothing sets apart get the same words.
    """
    features: list[tuple[bool, Callable[[SceneObject], str]]] = [
        (True, lambda thing: _attribute(thing, group)),
        (False, lambda thing: _place(thing, scene)),
        (False, lambda thing: _neighbour(thing, scene)),
    ]
    described = []
    for thing in whom or group:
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
    """Returns the attribute that the fewest others share, a colour if there is a choice."""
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
    """Names the nearest thing of which there is only one."""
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
    # The axis along which the things are spread the widest is the one that people see.
    side = max(leads, key=lambda side: (round(min(map(abs, leads[side])), 6), min(leads[side])))
    if min(map(abs, leads[side])) < _APART:
        return ""
    return space.say(side if min(leads[side]) > 0 else "middle")
