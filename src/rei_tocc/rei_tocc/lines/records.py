"""Converts one JSON record of `rei resolve` to a dialogue and a scene."""

import math
import re
from typing import Any

from rei_core import (
    MAX_ATTRIBUTES,
    MAX_NAME_LENGTH,
    MAX_OBJECTS,
    MAX_PEOPLE,
    Dialogue,
    InputError,
    Person,
    Point,
    Pose,
    Ray,
    Scene,
    SceneObject,
    Speaker,
    Turn,
    sanitize_scene,
    sanitize_turn,
    type_key,
)

NOT_TEXT = re.compile("[\ud800-\udfff]")
"""Matches a lone surrogate, which is what a byte that is not UTF-8 is decoded to."""


def read_request(record: dict[str, Any]) -> tuple[Dialogue, Scene | None]:
    """Returns a record's dialogue and scene, or raises `InputError` for its first fault."""
    if not (isinstance(record.get("turns"), list) and record["turns"]):
        raise InputError("`turns` must be a list of at least one turn")
    turns = [_turn(raw, f"turn {number}") for number, raw in enumerate(record["turns"], start=1)]
    scene = _scene(record)
    faults = sanitize_scene(scene)[1] if scene else []
    faults += [
        f"turn {n}: {fault}"
        for n, turn in enumerate(turns, start=1)
        for fault in sanitize_turn(turn, scene)[1]
    ]
    if faults:
        raise InputError(faults[0])
    return Dialogue(tuple(turns[:-1]), turns[-1]), scene


def fields_of(value: Any, what: str) -> dict[str, Any]:
    """Returns a JSON object with its keys in lower case, and without those that are null."""
    if not isinstance(value, dict):
        raise InputError(f"{what} must be a JSON object")
    return {key.strip().lower(): item for key, item in value.items() if item is not None}


def _text(value: Any, what: str) -> str:
    if not isinstance(value, str) or NOT_TEXT.search(value):
        raise InputError(f"{what} must be text")
    return value.strip()


def _name(value: Any, what: str) -> str:
    """Reads a name or an id. An integer is accepted too, since object trackers use them as ids."""
    name = str(value) if type(value) is int else _text(value, what)
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(f"{what} is longer than the limit of {MAX_NAME_LENGTH}")
    return name


def _list(fields: dict[str, Any], key: str, owner: str, limit: int) -> list[Any]:
    found = fields.get(key, [])
    if not isinstance(found, list):
        raise InputError(f"`{key}`{owner} must be a list")
    if len(found) > limit:
        raise InputError(f"there are {len(found)} {key}{owner}; the limit is {limit}")
    return found


def _numbers(value: Any, count: int, what: str) -> list[float]:
    fits = isinstance(value, list) and len(value) == count
    if not (fits and all(type(n) in (int, float) and abs(n) < 1e9 for n in value)):
        raise InputError(f"{what} must be {('two', 'three')[count - 2]} finite numbers")
    return [float(number) for number in value]


def _position(fields: dict[str, Any], owner: str) -> Point | None:
    given = fields.get("position")
    return None if given is None else Point(*_numbers(given, 3, f"the `position` of {owner}"))


def _facing(fields: dict[str, Any], owner: str) -> tuple[float, float] | None:
    if "facing" not in fields:
        return None
    x, y = _numbers(fields["facing"], 2, f"the `facing` of {owner}")
    return x, y


def _turn(raw: Any, what: str) -> Turn:
    turn, ray = fields_of(raw, what), None
    speaker = _text(turn.get("speaker"), f"the `speaker` of {what}").lower()
    if speaker not in set(Speaker):
        raise InputError(f"the `speaker` of {what} must be human or robot")
    if "pointing" in turn:
        ends = fields_of(turn["pointing"], f"the `pointing` of {what}")
        ray = Ray(
            *(
                Point(*_numbers(ends.get(key), 3, f"`{key}` in the `pointing` of {what}"))
                for key in ("from", "toward")
            )
        )
    return Turn(
        Speaker(speaker),
        _text(turn.get("text"), f"the `text` of {what}"),
        _name(turn.get("person", ""), f"the `person` of {what}"),
        ray,
        tuple(
            _name(one, f"each of the `objects` of {what}")
            for one in _list(turn, "objects", f" of {what}", MAX_OBJECTS)
        ),
    )


def _scene(record: dict[str, Any]) -> Scene | None:
    if record.keys().isdisjoint(("objects", "people")):
        return None
    listed = list(enumerate(_list(record, "objects", "", MAX_OBJECTS), start=1))
    named = Scene.of_names(
        _name(_text(one, "each of `objects`"), "an object's name")
        for _, one in listed
        if not isinstance(one, dict)
    )
    instances = [
        _instance(one, f"object {number}") for number, one in listed if isinstance(one, dict)
    ]
    people = [
        _person(one, f"person {n}")
        for n, one in enumerate(_list(record, "people", "", MAX_PEOPLE), start=1)
    ]
    pose = Pose()
    if "robot" in record:
        robot = fields_of(record["robot"], "`robot`")
        at, facing = _position(robot, "the robot"), _facing(robot, "the robot")
        if not (at and facing and any(facing)):
            raise InputError("`robot` needs a `position`, and a `facing` that has a length")
        pose = Pose(at.x, at.y, math.atan2(facing[1], facing[0]))
    return Scene(
        (*named.objects, *instances),
        robot=pose,
        people=tuple(people),
        robot_located="robot" in record,
    )


def _instance(raw: Any, what: str) -> SceneObject:
    fields = fields_of(raw, what)
    object_id, kind = (
        _name(fields.get(key, ""), f"the `{key}` of {what}") for key in ("id", "type")
    )
    if not (object_id and type_key(kind)):
        raise InputError(f"{what} needs an `id` and a `type`")
    attributes = _list(fields, "attributes", f" of {object_id!r}", MAX_ATTRIBUTES)
    return SceneObject(
        object_id,
        kind,
        _name(fields.get("parent", ""), f"the `parent` of {object_id!r}"),
        _position(fields, repr(object_id)),
        attributes=tuple(
            filter(None, (_name(one, f"each attribute of {object_id!r}") for one in attributes))
        ),
    )


def _person(raw: Any, what: str) -> Person:
    fields = fields_of(raw, what)
    if not (person_id := _name(fields.get("id", ""), f"the `id` of {what}")):
        raise InputError(f"{what} needs an `id`")
    name = _name(fields.get("name", ""), f"the `name` of {person_id!r}")
    return Person(
        person_id, name, _position(fields, repr(person_id)), _facing(fields, repr(person_id))
    )
