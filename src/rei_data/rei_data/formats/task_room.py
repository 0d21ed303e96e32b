"""Adapts a room to one task: to the names that its goal uses, and the appliances that it needs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

from rei_core import (
    InputError,
    Scene,
    SceneObject,
    TaskType,
    canonical_type,
    known_types,
    spoken,
    type_key,
)
from rei_core.mentions import aliases
from rei_data.episode import Task
from rei_data.formats.records import (
    ROLES,
    GoalRecord,
    Room,
    Thing,
    goal_of,
    object_ids,
    scene_of,
    task_type_of,
)

_APPLIANCES = {
    TaskType.HEAT: ("Microwave",),
    TaskType.COOL: ("Fridge",),
    TaskType.CLEAN: ("SinkBasin", "Faucet"),
}


class TaskRoom:
    """Makes the tasks of one room. Tasks that need the same changes to it share one scene."""

    def __init__(self, room: Room, places: Sequence[str] = ()) -> None:
        """Builds the room's scene. `places` says where each object is written, for errors."""
        self._scene, self._thor = scene_of(room, places), room.thor
        self.things = dict(zip(object_ids(room), room.objects, strict=True))
        """What the file says of each object, by its id."""
        types = set(map(type_key, self._scene.types))
        self._named = {
            object_id: thing
            for object_id, thing in self.things.items()
            if type_key(thing.name) and type_key(thing.name) not in types
        }
        self._names = {type_key(thing.name) for thing in self._named.values()}
        self._scenes: dict[tuple[frozenset[str], tuple[str, ...]], Scene] = {}

    def task(self, record: GoalRecord, task_id: str, trial: str = "") -> Task:
        """Returns a task with no dialogues yet."""
        key = self._ids_known_by_name(record), _APPLIANCES.get(task_type_of(record), ())
        if key not in self._scenes:
            self._scenes[key] = reduce(self._with_appliance, key[1], self._with_names(key[0]))
        scene = self._scenes[key]
        listed = None if key[0] or scene is self._scene else self._scene
        goal = goal_of(record, scene)
        return Task(task_id, trial or task_id, scene, goal, {}, self._thor, listed_scene=listed)

    def _ids_known_by_name(self, record: GoalRecord) -> frozenset[str]:
        """Returns the ids of the objects that this task calls by their own name, not by type.

        There are none unless the goal uses an object's own name, such as "red mug".
        """
        asked = {type_key(getattr(record, role)) for role in ROLES}
        if asked.isdisjoint(self._names):
            return frozenset()
        if self._thor:
            raise InputError("in a room with `thor`, a goal names types, as AI2-THOR does")
        return frozenset(
            object_id
            for object_id, thing in self._named.items()
            if type_key(thing.name) in asked
            or not (type_key(thing.type) in asked or _is_numbered(thing))
        )

    def _with_names(self, ids: frozenset[str]) -> Scene:
        """Returns the scene in which each of these objects has its name as its type.

        A planner that can name only types can then tell the red mug from the blue mug.
        """
        spellings: dict[str, str] = {}
        changed = {}
        for object_id in sorted(ids):
            name, thing = self.things[object_id].name, self._scene[object_id]
            own = spellings.setdefault(type_key(name), canonical_type(name))
            changed[object_id] = replace(thing, type=own, supertype=thing.type)
        return _with_objects(self._scene, changed)

    def _with_appliance(self, scene: Scene, appliance: str) -> Scene:
        """Lets an object stand in for an appliance that the room lacks, as a tap for a faucet."""
        changed = {}
        for object_id in () if scene.of_type(appliance) else _stand_ins(scene, appliance):
            listed, usual = self.things[object_id], known_types()[appliance]
            flags: dict[str, Any] = {f: True for f in usual if getattr(listed, f) is None}
            changed[object_id] = replace(scene[object_id], supertype=appliance, **flags)
        return _with_objects(scene, changed)


def _is_numbered(thing: Thing) -> bool:
    """Returns whether the name is one like "shelf #2", which `room_of` writes and nobody says."""
    kind, _, number = thing.name.rpartition(" #")
    return number.isdecimal() and type_key(kind) == type_key(thing.type)


def _with_objects(scene: Scene, changed: Mapping[str, SceneObject]) -> Scene:
    objects = tuple(changed.get(thing.id, thing) for thing in scene.objects)
    return replace(scene, objects=objects) if changed else scene


def _stand_ins(scene: Scene, appliance: str) -> set[str]:
    """Returns the ids of the objects that can stand in for an appliance.

    They are those whose type is a synonym of it. If there are none, they are those whose name ends
    with such a word, as "kitchen sink" does.
    """
    names = (spoken(appliance), *aliases()[type_key(appliance)][0])
    keys, endings = set(map(type_key, names)), tuple(f" {name}" for name in names)
    exact = {o.id for o in scene.objects if type_key(o.base_type) in keys}
    return exact or {o.id for o in scene.objects if spoken(o.base_type).endswith(endings)}
