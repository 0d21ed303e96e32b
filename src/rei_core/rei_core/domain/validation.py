"""Finding the parts of a scene or a turn that cannot be right, and leaving them out."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from rei_core.domain.dialogue import Turn
from rei_core.domain.names import type_key
from rei_core.domain.scene import Scene

MAX_NAME_LENGTH = 200
MAX_ATTRIBUTES = 32
MAX_PEOPLE = 100


def sanitize_scene(scene: Scene) -> tuple[Scene, list[str]]:
    """Returns the scene without its bad parts, and what was wrong with each of those.

    The text of each fault is its kind, a colon, and the id that it is about.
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
    """Does the same for a turn. What a robot has handled may have left the scene since."""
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
