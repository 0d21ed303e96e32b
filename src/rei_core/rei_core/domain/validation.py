"""Finds the invalid parts of a scene or a turn, and removes them."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from rei_core.domain.dialogue import Turn
from rei_core.domain.names import type_key
from rei_core.domain.scene import Scene

MAX_NAME_LENGTH = 200
"""The most characters in an id or a name."""
MAX_ATTRIBUTES = 32
"""The most attributes of one object."""
MAX_PEOPLE = 100
"""The most people in a scene."""


def sanitize_scene(scene: Scene) -> tuple[Scene, list[str]]:
    """Returns the scene without its invalid parts, and a description of each fault.

    Objects and people that share an id are removed, as are objects with no id or type. An invalid
    position or facing is cleared, and so is a parent that is missing or makes a cycle. Each
    description has the kind of fault, a colon, and the id that it is about.
    """
    counts = Counter(one.id for group in (scene.objects, scene.people) for one in group)
    faults = [f"an id is given twice: {one!r}" for one, count in counts.items() if count > 1]
    faults += [
        f"an object has no id or no type: {o.id!r}"
        for o in scene.objects
        if not (o.id and type_key(o.type))
    ]
    things = {o.id: o for o in scene.objects if counts[o.id] == 1 and o.id and type_key(o.type)}
    people = [person for person in scene.people if counts[person.id] == 1][:MAX_PEOPLE]
    rooted = {""}
    for thing in list(things.values()):
        if not _is_finite(thing.position):
            faults.append(f"a position is not three finite numbers: {thing.id!r}")
            things[thing.id] = replace(things[thing.id], position=None)
        path, at = set[str](), thing.id
        while at not in rooted:
            path.add(at)
            parent = things[at].parent
            if parent and (parent not in things or parent in path):
                fault = "circular" if parent in things else "missing"
                faults.append(f"a parent is {fault}: {parent!r}, of {at!r}")
                things[at], parent = replace(things[at], parent=""), ""
            at = parent
        rooted |= path
    for place, person in enumerate(people):
        if not _is_finite(person.position):
            faults.append(f"a position is not three finite numbers: {person.id!r}")
            people[place] = replace(people[place], position=None)
        if person.facing is not None and not (
            _is_finite(person.facing) and math.hypot(*person.facing) > 1e-9
        ):
            faults.append(f"a facing has no length: {person.id!r}")
            people[place] = replace(people[place], facing=None)
    located = scene.robot_located and _is_finite((scene.robot.x, scene.robot.y, scene.robot.yaw))
    if not faults and located == scene.robot_located:
        return scene, []
    return replace(
        scene, objects=tuple(things.values()), people=tuple(people), robot_located=located
    ), faults


def sanitize_turn(turn: Turn, scene: Scene | None) -> tuple[Turn, list[str]]:
    """Returns the turn without an invalid pointing ray, and a description of each fault.

    A speaker who is not among the scene's people is reported, but kept. The ids in `turn.objects`
    are not checked, since an object that the robot handled may have left the scene.
    """
    faults = []
    if turn.pointing and not (
        all(map(_is_finite, turn.pointing)) and math.dist(*turn.pointing) > 1e-9
    ):
        faults.append("a pointing ray has no length: its two points must be finite, and differ")
        turn = replace(turn, pointing=None)
    if turn.person and not (scene and any(person.id == turn.person for person in scene.people)):
        faults.append(f"a person is unknown: {turn.person!r}")
    return turn, faults


def _is_finite(numbers: Iterable[float] | None) -> bool:
    return numbers is None or all(abs(number) < 1e9 for number in numbers)
