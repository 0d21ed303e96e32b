"""The reader of rei's own episode format, which docs/episodes.md describes."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from rei_core import (
    MAX_OBJECTS,
    Goal,
    InputError,
    Point,
    Pose,
    Scene,
    SceneObject,
    Speaker,
    TaskType,
    Turn,
    canonical_type,
    type_key,
)
from rei_data.episode import Dataset, Task, condition_named, dialogue_of
from rei_data.files import located, read_records

FORMAT_VERSION = 1

_Name = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
_Metres = Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]
_KEYWORD_FIELDS = ("kind", "speaker", "task_type")
_CONTROL = re.compile("[\x00\ud800-\udfff]")
_NEEDS = {"target": "pickupable", "destination": "receptacle", "lamp": "toggleable"}


class _Part(msgspec.Struct, forbid_unknown_fields=True):
    pass


class _Object(_Part):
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


class _Goal(_Part):
    task_type: str
    target: _Name
    destination: str = ""
    container: str = ""
    lamp: str = ""
    sliced: bool = False


class _Turn(_Part):
    speaker: Literal["human", "robot"]
    text: str


class _Header(_Part, tag_field="kind", tag="rei-episodes"):
    version: int
    name: str = ""
    note: str = ""


class _Room(_Part, tag_field="kind", tag="room"):
    id: _Name
    objects: Annotated[list[_Object], msgspec.Meta(max_length=MAX_OBJECTS)]
    robot: tuple[_Metres, _Metres, _Metres] = (0.0, 0.0, 0.0)


class _Task(_Part, tag_field="kind", tag="task"):
    id: _Name
    room: _Name
    goal: _Goal
    trial: str = ""


class _Episode(_Part, tag_field="kind", tag="episode"):
    task: _Name
    condition: str
    turns: list[_Turn]


def read_episode_file(path: Path) -> Dataset:
    records = read_records(path)
    line, first = next(records, (1, None))
    with located(f"{path}, line {line}"):
        header = _header(first)
    rooms: dict[str, Scene] = {}
    tasks: dict[str, Task] = {}
    for line, raw in records:
        with located(f"{path}, line {line}"):
            record = msgspec.convert(_tidy(raw), _Room | _Task | _Episode)
            if isinstance(record, _Room):
                _define(rooms, "room", record.id.casefold(), _scene(record))
            elif isinstance(record, _Task):
                scene = _look_up(rooms, "room", record.room)
                goal = _goal(record.goal, scene)
                task = Task(record.id, record.trial or record.id, scene, goal, {})
                _define(tasks, "task", record.id.casefold(), task)
            else:
                dialogue = dialogue_of([Turn(Speaker(t.speaker), t.text) for t in record.turns])
                dialogues = _look_up(tasks, "task", record.task).dialogues
                _define(dialogues, "condition", condition_named(record.condition), dialogue)
    if not any(task.dialogues for task in tasks.values()):
        raise InputError(f"{path} holds no episode")
    return Dataset(header.name or path.name, header.note, tuple(tasks.values()))


def _tidy(value: Any, key: str = "") -> Any:
    """Drops stray spaces and nulls, and the letter case of keys and keywords."""
    if isinstance(value, dict):
        pairs = ((name.strip().lower(), item) for name, item in value.items())
        return {name: _tidy(item, name) for name, item in pairs if item is not None}
    if isinstance(value, list):
        return [_tidy(item) for item in value]
    if isinstance(value, str):
        if _CONTROL.search(value):
            raise InputError(f"`{key}` holds a NUL or half a surrogate pair")
        return value.strip().lower() if key in _KEYWORD_FIELDS else value.strip()
    return value


def _header(raw: Any) -> _Header:
    raw = _tidy(raw)
    if not isinstance(raw, dict) or raw.get("kind") != "rei-episodes":
        raise InputError(
            'an episode file starts with {"kind": "rei-episodes", "version": 1}; '
            "for REI-Bench, give the folder of its checkout"
        )
    if raw.get("version") != FORMAT_VERSION:
        raise InputError(f"this rei reads version {FORMAT_VERSION}, not {raw.get('version')!r}")
    return msgspec.convert(raw, _Header)


def _define(table: dict[str, Any], kind: str, key: str, value: Any) -> None:
    if key in table:
        raise InputError(f"{kind} {key!r} is given twice")
    table[key] = value


def _look_up(table: dict[str, Any], kind: str, name: str) -> Any:
    if name.casefold() not in table:
        raise InputError(f"no {kind} {name!r} is defined above")
    return table[name.casefold()]


def _scene(room: _Room) -> Scene:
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
    return Scene(tuple(things.values()), robot=Pose(*room.robot))


def _goal(record: _Goal, scene: Scene) -> Goal:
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
