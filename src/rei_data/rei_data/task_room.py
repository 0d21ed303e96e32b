"""A room as one task needs it: with the things that its goal names, and with its appliances."""

import re
from dataclasses import replace

from rei_core import (
    InputError,
    Scene,
    TaskType,
    canonical_type,
    known_types,
    spoken,
    type_key,
)
from rei_core.mentions import aliases
from rei_data.episode import Task
from rei_data.records import ROLES, GoalRecord, Room, goal_of, object_ids, task_type_of

_APPLIANCES = {
    TaskType.HEAT: ("Microwave",),
    TaskType.COOL: ("Fridge",),
    TaskType.CLEAN: ("SinkBasin", "Faucet"),
}


def task_in(room: Room, scene: Scene, record: GoalRecord, task_id: str, trial: str = "") -> Task:
    """Returns a task with no dialogues yet. `scene` is what `scene_of` made of the room."""
    named = _with_named_things(room, scene, record)
    working = _with_appliances(room, named, task_type_of(record))
    goal = goal_of(record, working)
    listed = scene if named is scene and working is not scene else None
    return Task(task_id, trial or task_id, working, goal, {}, room.thor, listed_scene=listed)


def _with_named_things(room: Room, scene: Scene, record: GoalRecord) -> Scene:
    """If the goal uses a thing's own name, each named thing becomes a type of that name.

    So "red mug" is told from "blue mug" by whatever names things by type, as most planners do.
    """
    asked = {type_key(getattr(record, role)) for role in ROLES} - {""}
    types = set(map(type_key, scene.types))
    if (asked - types).isdisjoint(type_key(item.name) for item in room.objects):
        return scene
    if scene.alfred:
        raise InputError("in a room with `thor`, a goal names types, as AI2-THOR does")
    names = {}
    for item, object_id in zip(room.objects, object_ids(room), strict=True):
        key, kind = type_key(item.name), scene[object_id].type
        # The file's writer numbers what holds things, and nobody says such a name.
        numbered = re.fullmatch(rf"{re.escape(spoken(kind))} #\d+", item.name)
        if key and key not in types and (key in asked or not (numbered or type_key(kind) in asked)):
            names[object_id] = item.name
    spellings = {type_key(name): canonical_type(name) for name in names.values()}
    objects = (
        replace(o, type=spellings[type_key(names[o.id])], supertype=o.type) if o.id in names else o
        for o in scene.objects
    )
    return replace(scene, objects=tuple(objects))


def _with_appliances(room: Room, scene: Scene, task_type: TaskType) -> Scene:
    """Lets a tap stand in for the faucet that the task needs and the room lacks, and so on."""
    for appliance in _APPLIANCES.get(task_type, ()):
        if scene.of_type(appliance) or not (found := _stand_ins(scene, appliance)):
            continue
        changed = {}
        for item, object_id in zip(room.objects, object_ids(room), strict=True):
            if object_id in found:
                unset = (flag for flag in known_types()[appliance] if getattr(item, flag) is None)
                flags = dict.fromkeys(unset, True)
                changed[object_id] = replace(scene[object_id], supertype=appliance, **flags)  # type: ignore[arg-type]
        scene = replace(scene, objects=tuple(changed.get(o.id, o) for o in scene.objects))
    return scene


def _stand_ins(scene: Scene, appliance: str) -> set[str]:
    """The ids of things called by a synonym, or else by a longer name, as a kitchen sink is."""
    names = (spoken(appliance), *aliases()[type_key(appliance)][0])
    keys, endings = set(map(type_key, names)), tuple(f" {name}" for name in names)
    exact = {o.id for o in scene.objects if type_key(o.base_type) in keys}
    return exact or {o.id for o in scene.objects if spoken(o.base_type).endswith(endings)}
