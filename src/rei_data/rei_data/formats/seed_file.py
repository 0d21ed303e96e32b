"""Reads a YAML file of rooms and tasks, which docs/generate.md describes."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from rei_core import InputError, canonical_type, known_types, type_key
from rei_core.files import Block, normalize_key, read_yaml
from rei_core.text import nearest
from rei_data.episode import Seed
from rei_data.formats import records
from rei_data.formats.json_files import located
from rei_data.formats.task_room import TaskRoom

_FLAGS = (*records.FLAGS, "sliced")
_BOOLEAN_WORDS = {"yes": "true", "on": "true", "no": "false", "off": "false"}
_IMPLIED = {
    "target": ("pickupable",),
    "destination": ("receptacle",),
    "container": ("pickupable", "receptacle"),
    "lamp": ("toggleable",),
}
_THING_KEYS = (*records.Thing.__struct_encode_fields__, "descriptions")
_TASK_KEYS = ("type", "id", "room", "instruction", *records.GoalRecord.__struct_encode_fields__)


@dataclass(frozen=True)
class _Room:
    tasks: TaskRoom
    descriptions: dict[str, list[str]]
    """The user's vague descriptions, by object id."""


def read_seed_file(path: Path, faults: list[str] | None = None) -> tuple[str, list[Seed]]:
    """Returns the name of the data set and its seeds.

    If `faults` is given, the error of a bad room or task is appended to it, and that part is
    skipped. Otherwise it is raised as an `InputError`.
    """
    top = read_yaml(path)
    with located(f"{path}, line {getattr(top, 'line', 1)}"):
        fit = isinstance(top, Block) and isinstance(top.get("rooms"), Block)
        if not (fit and isinstance(top.get("tasks"), list) and top["tasks"]):
            raise InputError(
                "a seed file has `rooms`, each with a list of things, and a list of `tasks`"
            )
    for key in top:
        with located(f"{path}, line {top.line_of(key)}"):
            if key not in ("name", "rooms", "tasks"):
                raise InputError(f"unknown key `{key}`; the keys are name, rooms and tasks")
            if key == "name":
                _text(top, key)
    tasks = [_block(entry, top.line_of("tasks"), "task") for entry in top["tasks"]]
    implied = _implied_by(tasks)
    rooms: dict[str, _Room] = {}
    for name in top["rooms"]:
        with located(path, faults):
            rooms[name] = _room(top["rooms"], name, implied)
    seeds: dict[str, Seed] = {}
    only = next(iter(top["rooms"])) if len(top["rooms"]) == 1 else ""
    for number, task in enumerate(tasks, start=1):
        with located(f"{path}, line {task.line}", faults):
            _check_keys(task, _TASK_KEYS)
            name, room = (
                _text(task, "id") or f"task-{number}",
                normalize_key(_text(task, "room")) or only,
            )
            if room not in top["rooms"]:
                raise InputError(f"`room` must be one of {', '.join(top['rooms'])[:200]}")
            if name.casefold() in seeds:
                raise InputError(f"task {name!r} is given twice")
            if room in rooms:
                seeds[name.casefold()] = _seed(task, name, rooms[room])
    return top.get("name") or path.stem, list(seeds.values())


def _seed(block: Block, name: str, room: _Room) -> Seed:
    if "type" in block and "task_type" in block:
        raise InputError("`type` and `task_type` are one key, so give only one of them")
    given = {k: v for k, v in _fields(block).items() if k not in ("type", "id", "room")}
    given["task_type"] = (_text(block, "type") or _text(block, "task_type") or "place").lower()
    given.pop("instruction", None)
    goal = msgspec.convert(given, records.GoalRecord, strict=False)
    instruction = _text(block, "instruction")
    task = room.tasks.task(goal, msgspec.convert(name, records.Name))
    described: dict[str, tuple[str, ...]] = {}
    for object_id, phrases in room.descriptions.items():
        kind = task.scene[object_id].type
        described[kind] = tuple(dict.fromkeys((*described.get(kind, ()), *phrases)))
    return Seed(task, (instruction,) if instruction else (), described)


def _implied_by(tasks: list[Block]) -> dict[str, set[str]]:
    """Returns the flags that objects need for their roles in the tasks, by `type_key`."""
    implied: dict[str, set[str]] = {}
    for given in map(_fields, tasks):
        for role, flags in _IMPLIED.items():
            if isinstance(name := given.get(role), str):
                sliced = ["sliceable"] * (role == "target" and given.get("sliced") == "true")
                implied.setdefault(type_key(name), set()).update(flags, sliced)
    return implied


def _room(rooms: Block, name: str, implied: dict[str, set[str]]) -> _Room:
    """Builds one room.

    An object of a type that AI2-THOR lacks gets the flags that its use in the file implies, unless
    the file sets them to false. For example, a task's target is pickupable.
    """
    line = rooms.line_of(name)
    if not isinstance(rooms[name], list):
        raise InputError(f"line {line}: room {name} must be a list of things")
    blocks = [_block(entry, line, "type") for entry in rooms[name]]
    places = [f"room {name}, line {block.line}" for block in blocks]
    things, phrases = [], []
    for block, place in zip(blocks, places, strict=True):
        with located(place):
            _check_keys(block, _THING_KEYS)
            given = _fields(block)
            phrases.append(_descriptions(given.pop("descriptions", [])))
            things.append(msgspec.convert(given, records.Thing, strict=False))
    with located(f"room {name}, line {line}"):
        record = msgspec.convert({"id": name, "objects": things}, records.Room)
    holders = set(records.holders_of(things, places).values())
    for index, thing in enumerate(things):
        flags = {f for one in (thing.type, thing.name) for f in implied.get(type_key(one), ())}
        flags |= {"receptacle"} if index in holders else set()
        if thing.parent and "receptacle" not in flags:
            flags.add("pickupable")
        for flag in flags if canonical_type(thing.type) not in known_types() else ():
            setattr(thing, flag, getattr(thing, flag) is not False)
    made = TaskRoom(record, places)
    described = zip(made.things, phrases, strict=True)
    return _Room(made, {object_id: some for object_id, some in described if some})


def _descriptions(value: Any) -> list[str]:
    listed = value.split(",") if isinstance(value, str) else value
    with located("`descriptions`"):
        return list(filter(None, map(str.strip, msgspec.convert(listed, list[records.Text]))))


def _block(entry: Any, line: int, key: str) -> Block:
    """Returns an entry as a mapping. A bare name, such as `- sink`, becomes `{key: name}`."""
    if isinstance(entry, Block):
        return entry
    block = Block({key: entry})
    block.line = line
    return block


def _check_keys(block: Block, known: Collection[str]) -> None:
    for key in block:
        if key not in known:
            raise InputError(f"unknown field `{key}`; the nearest is `{nearest(key[:50], known)}`")


def _text(block: Block, key: str) -> str:
    with located(f"`{key}`"):
        return str(msgspec.convert(block.get(key, ""), records.Text))


def _fields(block: Block) -> dict[str, Any]:
    """Returns the fields that are not empty, with flags such as "Yes" spelt "true" or "false"."""
    given = {key: value for key, value in block.items() if value != ""}
    flags = {key: given[key].lower() for key in _FLAGS if isinstance(given.get(key), str)}
    return given | {key: _BOOLEAN_WORDS.get(text, text) for key, text in flags.items()}
