"""The records of an episode file, and their conversion to and from scenes and goals.

docs/episodes.md explains every field.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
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
    written,
)

Name = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
_Metres = Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]
Text = Annotated[str, msgspec.Meta(max_length=MAX_TURN_LENGTH, pattern=r"^[^\x00]*$")]
FLAGS = ("pickupable", "receptacle", "openable", "toggleable", "sliceable", "is_open", "is_on")
ROLES = ("target", "destination", "container", "lamp")
_NEEDS = {"target": "pickupable", "destination": "receptacle", "lamp": "toggleable"}


class _Part(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """The base of all records. An unknown field is an error, and a default is not written."""


class Thing(_Part):
    """An object in a room. A flag that is None takes the usual value for the object's type."""

    type: Name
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
    """A task's goal, with the objects named as the file spells them."""

    task_type: str
    target: Name
    destination: str = ""
    container: str = ""
    lamp: str = ""
    sliced: bool = False


class TurnRecord(_Part):
    """One turn of a dialogue."""

    speaker: Literal["human", "robot"]
    text: str


class LinkRecord(_Part):
    """What an expression refers to. Without `start`, its first occurrence in the turn is meant."""

    turn: int
    expression: str
    referent: Name
    role: Literal["target", "destination", "container", "lamp"]
    start: int | None = None


class Header(_Part, tag_field="kind", tag="rei-episodes"):
    """The first record of a file."""

    version: int
    name: str = ""
    note: str = ""


class Room(_Part, tag_field="kind", tag="room"):
    """A room, which tasks refer to by its id."""

    id: Name
    objects: Annotated[list[Thing], msgspec.Meta(max_length=MAX_OBJECTS)]
    robot: tuple[_Metres, _Metres, _Metres] = (0.0, 0.0, 0.0)
    thor: str = ""


class TaskRecord(_Part, tag_field="kind", tag="task"):
    """A goal in a room that is defined earlier in the file."""

    id: Name
    room: Name
    goal: GoalRecord
    trial: str = ""


class EpisodeRecord(_Part, tag_field="kind", tag="episode"):
    """The dialogue, in one condition, of a task that is defined earlier in the file."""

    task: Name
    condition: str
    turns: list[TurnRecord]
    links: list[LinkRecord] = []


def object_ids(room: Room) -> list[str]:
    """Returns the id that `scene_of` gives to each object, such as `Mug|2`, in the room's order."""
    counts: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    ids = []
    for item in room.objects:
        object_type = spellings.setdefault(type_key(item.type), canonical_type(item.type))
        counts[object_type] += 1
        ids.append(f"{object_type}|{counts[object_type]}")
    return ids


def holders_of(
    things: Sequence[Thing], places: Sequence[str] = (), earlier_first: bool = False
) -> dict[int, int]:
    """Maps the index of each object that is in another to the index of the one that holds it.

    Args:
        things: The room's objects. The `in` of each gives its holder's name, or else its type.
        places: Where each object is written, for error messages.
        earlier_first: Whether to settle a name that fits several objects by taking the only one
            that is listed earlier.

    Raises:
        InputError: An `in` fits no object, or several.
    """
    by_name: dict[str, list[int]] = defaultdict(list)
    by_type: dict[str, list[int]] = defaultdict(list)
    for index, item in enumerate(things):
        by_name[type_key(item.name or item.type)].append(index)
        by_type[type_key(item.type)].append(index)
    holders = {}
    for index, item in enumerate(things):
        if not item.parent:
            continue
        key = type_key(item.parent)
        fitting = by_name[key] or by_type[key]
        earlier = [other for other in fitting if other < index] if earlier_first else []
        found = earlier or [other for other in fitting if other != index] or fitting
        if len(found) != 1:
            fault = "names several things; give each a name" if found else "the room does not have"
            raise _fault(places, index, f"{item.type} is in {item.parent!r}, which {fault}")
        holders[index] = found[0]
    return holders


def scene_of(room: Room, places: Sequence[str] = ()) -> Scene:
    """Builds the scene of a room, whose objects may be listed in any order.

    `places` says where each object is written, for error messages. An object with no position of
    its own takes that of its holder.
    """
    items, ids = room.objects, object_ids(room)
    holders = holders_of(items, places, earlier_first=True)
    try:
        graph = {index: [holders[index]] if index in holders else [] for index in range(len(ids))}
        outermost_first = list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        circle = error.args[1][::-1]
        names = " is in ".join(items[index].name or items[index].type for index in circle)
        raise _fault(places, circle[0], f"things are in one another in a circle: {names}") from None
    things: dict[int, SceneObject] = {}
    for index in outermost_first:
        item = items[index]
        if not type_key(item.type):
            raise _fault(places, index, f"{item.type!r} is no name for a type")
        flags = {k: v for k, v in msgspec.structs.asdict(item).items() if isinstance(v, bool)}
        thing = SceneObject.of_type(ids[index], ids[index].rpartition("|")[0], **flags)
        if index in holders:
            if not (holder := things[holders[index]]).receptacle:
                fault = f"{item.type} is in {item.parent!r}, which is no receptacle"
                raise _fault(places, index, fault)
            thing = replace(thing, parent=holder.id, position=holder.position)
        things[index] = replace(thing, position=Point(*item.at)) if item.at else thing
    return Scene(tuple(things.values()), robot=Pose(*room.robot), alfred=bool(room.thor))


def _fault(places: Sequence[str], index: int, text: str) -> InputError:
    return InputError(f"{places[index]}: {text}" if places else text)


def task_type_of(record: GoalRecord) -> TaskType:
    """Returns a goal's task type, which may be given by rei's name or by ALFRED's."""
    types = {name: kind for kind in TaskType for name in (kind.name.lower(), kind.value)}
    if record.task_type not in types:
        known = ", ".join(kind.name.lower() for kind in TaskType)
        raise InputError(f"unknown task_type {record.task_type!r}; choose from {known}")
    return types[record.task_type]


def goal_of(record: GoalRecord, scene: Scene) -> Goal:
    """Builds a goal, and raises `InputError` if the scene lacks a suitable object for a role."""
    task_type = task_type_of(record)
    roles = {}
    for role in ROLES:
        if name := getattr(record, role):
            things = scene.of_type(name)
            if not things:
                raise InputError(f"the goal's {role}, {name!r}, is not in the room")
            needs = [_NEEDS[role]] if role in _NEEDS else ["pickupable", "receptacle"]
            for flag in needs + ["sliceable"] * (role == "target" and record.sliced):
                if not any(getattr(thing, flag) for thing in things):
                    raise InputError(f'the goal\'s {role}, {name!r}, needs "{flag}": true')
            roles[role] = type_named(name, things)
    return Goal(task_type, sliced=record.sliced, **roles)


def type_named(name: str, things: Sequence[SceneObject]) -> str:
    """Returns the scene's spelling of a type, given the objects that `Scene.of_type` found."""
    return min(things, key=lambda thing: type_key(thing.type) != type_key(name)).type


def room_of(name: str, scene: Scene, thor_json: str = "") -> Room:
    """Builds the record of a scene. `scene_of` reverses this, but gives the objects new ids."""
    names, counts = {}, Counter[str]()
    for thing in scene.objects:
        counts[thing.type] += 1
        numbered = f"{spoken(thing.type)} #{counts[thing.type]}"
        names[thing.id] = written(thing.type) if thing.supertype else numbered
    parents = {t.id: t.parent for t in scene.objects if t.parent and scene[t.parent].receptacle}
    things = []
    for thing in sorted(scene.objects, key=lambda thing: len(list(scene.holders(thing)))):
        usual = known_types().get(thing.base_type, frozenset())
        flags: dict[str, Any] = {f: v for f in FLAGS if (v := getattr(thing, f)) != (f in usual)}
        own = names[thing.id] if thing.supertype or thing.id in parents.values() else ""
        at = thing.position and (*(round(metres, 3) + 0.0 for metres in thing.position),)
        holder = names.get(parents.get(thing.id, ""), "")
        things.append(Thing(thing.base_type, own, holder, at, **flags))  # type: ignore[arg-type]
    return Room(name, things, (scene.robot.x, scene.robot.y, scene.robot.yaw), thor_json)
