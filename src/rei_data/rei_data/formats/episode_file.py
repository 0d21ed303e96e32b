"""Reading and writing rei's own episode format, which docs/episodes.md describes."""

import re
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any, TextIO

import msgspec

from rei_core import InputError, Scene, Speaker, Turn
from rei_data.episode import Dataset, Link, Task, condition_named, dialogue_of
from rei_data.formats.json_files import located, read_records
from rei_data.formats.records import (
    EpisodeRecord,
    GoalRecord,
    Header,
    LinkRecord,
    Room,
    TaskRecord,
    Thing,
    TurnRecord,
    room_of,
    type_named,
)
from rei_data.formats.task_room import TaskRoom

FORMAT_VERSION = 1

_KEYWORD_FIELDS = ("kind", "speaker", "task_type", "role")
_FIELDS = {"kind"}.union(
    *(
        shape.__struct_encode_fields__
        for shape in (
            Header,
            Room,
            Thing,
            TaskRecord,
            GoalRecord,
            EpisodeRecord,
            TurnRecord,
            LinkRecord,
        )
    )
)
"""A table's export gives every record all of these, with null for those that it lacks."""
_MAX_DEPTH = 20
_CONTROL = re.compile("[\x00\ud800-\udfff]")


def read_episode_file(
    path: Path, faults: list[str] | None = None, need_episodes: bool = True
) -> Dataset:
    """With `faults`, a bad record is noted there and left out."""
    records = read_records(path, faults)
    line, first = next(records, (1, None))
    with located(f"{path}, line {line}"):
        header = _header(first)
    rooms: dict[str, TaskRoom] = {}
    tasks: dict[str, Task] = {}
    for line, raw in records:
        with located(f"{path}, line {line}", faults):
            record = msgspec.convert(_tidy(raw), Room | TaskRecord | EpisodeRecord)
            if isinstance(record, Room):
                _define(rooms, "room", record.id.casefold(), TaskRoom(record))
            elif isinstance(record, TaskRecord):
                room = _look_up(rooms, "room", record.room)
                task = room.task(record.goal, record.id, record.trial)
                _define(tasks, "task", record.id.casefold(), task)
            else:
                dialogue = dialogue_of([Turn(Speaker(t.speaker), t.text) for t in record.turns])
                task, condition = (
                    _look_up(tasks, "task", record.task),
                    condition_named(record.condition),
                )
                links = tuple(_link(link, record.turns, task.scene) for link in record.links)
                _define(task.dialogues, "condition", condition, dialogue)
                task.links.update({condition: links} if links else {})
    if need_episodes and not faults and not any(task.dialogues for task in tasks.values()):
        raise InputError(f"{path} holds no episode")
    return Dataset(header.name or path.name, header.note, tuple(tasks.values()))


def write_episode_file(dataset: Dataset, file: TextIO) -> None:
    def write(record: object) -> None:
        file.write(msgspec.json.encode(record).decode() + "\n")

    write(Header(FORMAT_VERSION, dataset.name, dataset.note))
    rooms: dict[tuple[Scene, str], str] = {}
    for task in dataset.tasks:
        if (room := (task.listed_scene or task.scene, task.thor_json)) not in rooms:
            rooms[room] = f"room-{len(rooms) + 1}"
            write(room_of(rooms[room], *room))
        goal = GoalRecord(task.goal.task_type.name.lower(), *astuple(task.goal)[1:])
        write(TaskRecord(task.id, rooms[room], goal, task.trial))
        for condition, dialogue in task.dialogues.items():
            turns = [TurnRecord(turn.speaker.value, turn.text) for turn in dialogue.turns]
            links = [LinkRecord(**asdict(link)) for link in task.links.get(condition, ())]
            write(EpisodeRecord(task.id, condition, turns, links))


def _link(link: LinkRecord, turns: list[TurnRecord], scene: Scene) -> Link:
    text = turns[link.turn - 1].text if 1 <= link.turn <= len(turns) else ""
    words = re.compile(re.escape(link.expression), re.IGNORECASE)
    start = min(max(link.start or 0, 0), len(text))
    if not (link.expression and (found := words.search(text, start) or words.search(text))):
        raise InputError(f"turn {link.turn} does not have the linked words {link.expression!r}")
    if not (things := scene.of_type(link.referent)):
        raise InputError(f"the linked thing {link.referent!r} is not in the room")
    return Link(link.turn, found.start(), found[0], type_named(link.referent, things), link.role)


def _tidy(value: Any, key: str = "", depth: int = 0) -> Any:
    """Drops stray spaces and nulls, and the letter case of keys and keywords."""
    if depth > _MAX_DEPTH:
        raise InputError("nested too deeply")
    if isinstance(value, dict):
        tidy: dict[str, Any] = {}
        for written, item in value.items():
            name = _tidy(written, "a key").lower()
            if item is None and name not in _FIELDS:
                raise InputError(f"unknown field `{name}`")
            if (
                item is not None
                and tidy.setdefault(name, one := _tidy(item, name, depth + 1)) != one
            ):
                raise InputError(f"`{name}` is given twice")
        return tidy
    if isinstance(value, list):
        return [_tidy(item, depth=depth + 1) for item in value]
    if isinstance(value, str):
        if _CONTROL.search(value):
            raise InputError(f"`{key}` holds a NUL or half a surrogate pair")
        return value.strip().lower() if key in _KEYWORD_FIELDS else value.strip()
    return value


def _header(raw: Any) -> Header:
    raw = _tidy(raw)
    if not isinstance(raw, dict) or raw.get("kind") != "rei-episodes":
        raise InputError(
            'an episode file starts with {"kind": "rei-episodes", "version": 1}; '
            "for REI-Bench, give the folder of its checkout"
        )
    if raw.get("version") != FORMAT_VERSION:
        raise InputError(f"this rei reads version {FORMAT_VERSION}, not {raw.get('version')!r}")
    return msgspec.convert(raw, Header)


def _define(table: dict[str, Any], kind: str, key: str, value: Any) -> None:
    if key in table:
        raise InputError(f"{kind} {key!r} is given twice")
    table[key] = value


def _look_up(table: dict[str, Any], kind: str, name: str) -> Any:
    if name.casefold() not in table:
        raise InputError(f"no {kind} {name!r} is defined above")
    return table[name.casefold()]
