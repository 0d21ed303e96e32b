"""Reads and writes rei's own episode format, which docs/episodes.md describes."""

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
"""The fields of all kinds of record. A file that was exported from a table gives every record all
of these, with null for those that do not apply.
"""
_MAX_DEPTH = 20
_CONTROL = re.compile("[\x00\ud800-\udfff]")


def read_episode_file(
    path: Path, faults: list[str] | None = None, need_episodes: bool = True
) -> Dataset:
    """Reads an episode file.

    Args:
        path: The file.
        faults: If this is given, the error of a bad record is appended to it and the record is
            skipped. A bad header still raises.
        need_episodes: Whether a file with no dialogue is an error. The generator needs only tasks.

    Raises:
        InputError: The file cannot be read or has an error. The message gives the line.
    """
    records = read_records(path, faults)
    line, first = next(records, (1, None))
    with located(f"{path}, line {line}"):
        header = _header(first)
    rooms: dict[str, TaskRoom] = {}
    tasks: dict[str, Task] = {}
    for line, raw in records:
        with located(f"{path}, line {line}", faults):
            record = msgspec.convert(_normalized(raw), Room | TaskRecord | EpisodeRecord)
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
    """Writes a data set as JSON Lines. A room that several tasks share is written once."""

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
    """Finds a link's words in its turn. It looks from `start` on first, and then anywhere."""
    text = turns[link.turn - 1].text if 1 <= link.turn <= len(turns) else ""
    words = re.compile(re.escape(link.expression), re.IGNORECASE)
    start = min(max(link.start or 0, 0), len(text))
    if not (link.expression and (found := words.search(text, start) or words.search(text))):
        raise InputError(f"turn {link.turn} does not have the linked words {link.expression!r}")
    if not (things := scene.of_type(link.referent)):
        raise InputError(f"the linked thing {link.referent!r} is not in the room")
    return Link(link.turn, found.start(), found[0], type_named(link.referent, things), link.role)


def _normalized(value: Any, key: str = "", depth: int = 0) -> Any:
    """Returns a JSON value without nulls and stray spaces, with keys and keywords in lower case."""
    if depth > _MAX_DEPTH:
        raise InputError("nested too deeply")
    if isinstance(value, dict):
        normalized: dict[str, Any] = {}
        for written, item in value.items():
            name = _normalized(written, "a key").lower()
            if item is None and name not in _FIELDS:
                raise InputError(f"unknown field `{name}`")
            if (
                item is not None
                and normalized.setdefault(name, one := _normalized(item, name, depth + 1)) != one
            ):
                raise InputError(f"`{name}` is given twice")
        return normalized
    if isinstance(value, list):
        return [_normalized(item, depth=depth + 1) for item in value]
    if isinstance(value, str):
        if _CONTROL.search(value):
            raise InputError(f"`{key}` holds a NUL or half a surrogate pair")
        return value.strip().lower() if key in _KEYWORD_FIELDS else value.strip()
    return value


def _header(raw: Any) -> Header:
    raw = _normalized(raw)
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
