"""The records of an episode file, and the rooms and goals that they stand for."""

from collections import Counter
from dataclasses import replace
from typing import Annotated, Any, Literal

import msgspec

from rei_core import (
    MAX_OBJECTS,
    MAX_TURN_LENGTH,
    Goal,
    InputError,
    Point,
    Pose,
    Scene,
    SceneObject,
    TaskType,
    canonical_type,
    known_types,
    spoken,
    type_key,
)

_Name = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
_Metres = Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]
Text = Annotated[str, msgspec.Meta(max_length=MAX_TURN_LENGTH, pattern=r"^[^\x00]*$")]
_FLAGS = ("pickupable", "receptacle", "openable", "toggleable", "sliceable", "is_open", "is_on")
_NEEDS = {"target": "pickupable", "destination": "receptacle", "lamp": "toggleable"}


class _Part(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Thing(_Part):
    type: _Name
    name: str = ""
    parent: str = msgspec.field(default="", name="in")
    at: tuple[_Metres, _Metres, _Metres] | None = None
    pickupable: bool | None = None
    receptacle: bool | None = None
    openable: bool | None = None
    toggleable: bool | None = None
    sliceable: bool | None = None
    is_open: bool | None = None
    is_on: bool | None = None


class GoalRecord(_Part):
    task_type: str
    target: _Name
    destination: str = ""
    container: str = ""
    lamp: str = ""
    sliced: bool = False


class TurnRecord(_Part):
    speaker: Literal["human", "robot"]
    text: str


class LinkRecord(_Part):
    turn: int
    expression: str
    referent: _Name
    role: Literal["target", "destination", "container", "lamp"]
    start: int | None = None


class Header(_Part, tag_field="kind", tag="rei-episodes"):
    version: int
    name: str = ""
    note: str = ""


class Room(_Part, tag_field="kind", tag="room"):
    id: _Name
    objects: Annotated[list[Thing], msgspec.Meta(max_length=MAX_OBJECTS)]
    robot: tuple[_Metres, _Metres, _Metres] = (0.0, 0.0, 0.0)
    thor: str = ""


class TaskRecord(_Part, tag_field="kind", tag="task"):
    id: _Name
    room: _Name
    goal: GoalRecord
    trial: str = ""


class EpisodeRecord(_Part, tag_field="kind", tag="episode"):
    task: _Name
    condition: str
    turns: list[TurnRecord]
    links: list[LinkRecord] = []


def scene_of(room: Room) -> Scene:
    counts: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    things: dict[str, SceneObject] = {}
    named: dict[str, list[str]] = {}
    for item in room.objects:
        if not type_key(item.type):
            raise InputError(f"{item.type!r} is no name for a type")
        object_type = spellings.setdefault(type_key(item.type), canonical_type(item.type))
        counts[object_type] += 1
        flags = {k: v for k, v in msgspec.structs.asdict(item).items() if isinstance(v, bool)}
        thing = SceneObject.of_type(f"{object_type}|{counts[object_type]}", object_type, **flags)
        if item.parent:
            holders = named.get(type_key(item.parent), [])
            if len(holders) != 1:
                fault = (
                    "several things; give each a name" if holders else "nothing listed before it"
                )
                raise InputError(f"{item.type} is in {item.parent!r}, which names {fault}")
            holder = things[holders[0]]
            if not holder.receptacle:
                raise InputError(f"{item.type} is in {item.parent!r}, which is no receptacle")
            thing = replace(thing, parent=holder.id, position=holder.position)
        things[thing.id] = replace(thing, position=Point(*item.at)) if item.at else thing
        named.setdefault(type_key(item.name or item.type), []).append(thing.id)
    return Scene(tuple(things.values()), robot=Pose(*room.robot), alfred=bool(room.thor))


def goal_of(record: GoalRecord, scene: Scene) -> Goal:
    types = {name: kind for kind in TaskType for name in (kind.name.lower(), kind.value)}
    if record.task_type not in types:
        known = ", ".join(kind.name.lower() for kind in TaskType)
        raise InputError(f"unknown task_type {record.task_type!r}; choose from {known}")
    roles = {}
    for role in ("target", "destination", "container", "lamp"):
        if name := getattr(record, role):
            things = scene.of_type(name)
            if not things:
                raise InputError(f"the goal's {role}, {name!r}, is not in the room")
            needs = [_NEEDS[role]] if role in _NEEDS else ["pickupable", "receptacle"]
            for flag in needs + ["sliceable"] * (role == "target" and record.sliced):
                if not any(getattr(thing, flag) for thing in things):
                    raise InputError(f'the goal\'s {role}, {name!r}, needs "{flag}": true')
            roles[role] = things[0].type
    return Goal(types[record.task_type], sliced=record.sliced, **roles)


def room_of(name: str, scene: Scene, thor_json: str = "") -> Room:
    """The opposite of `scene_of`, but for the objects' ids."""
    names, counts = {}, Counter[str]()
    for thing in scene.objects:
        counts[thing.type] += 1
        names[thing.id] = f"{spoken(thing.type)} #{counts[thing.type]}"
    parents = {t.id: t.parent for t in scene.objects if t.parent and scene[t.parent].receptacle}
    things = []
    for thing in sorted(scene.objects, key=lambda thing: len(list(scene.holders(thing)))):
        usual = known_types().get(thing.type, frozenset())
        flags: dict[str, Any] = {f: v for f in _FLAGS if (v := getattr(thing, f)) != (f in usual)}
        own = names[thing.id] if thing.id in parents.values() else ""
        at = thing.position and (*(round(metres, 3) + 0.0 for metres in thing.position),)
        things.append(Thing(thing.type, own, names.get(parents.get(thing.id, ""), ""), at, **flags))  # type: ignore[arg-type]
    return Room(name, things, (scene.robot.x, scene.robot.y, scene.robot.yaw), thor_json)
