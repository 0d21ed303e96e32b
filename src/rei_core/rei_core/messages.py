"""Converts ROS messages to the types of `rei_core`.

The functions accept the messages of both rclpy and rosbags, and import neither.
`rei_core.ros.convert` converts in the other direction.
"""

import json
import math
from collections.abc import Iterable
from dataclasses import fields
from functools import lru_cache
from operator import attrgetter
from typing import Any

from rei_core import (
    Action,
    ActionRequest,
    Dialogue,
    Failure,
    Goal,
    Instruction,
    Person,
    Point,
    Pose,
    Question,
    Ray,
    Reference,
    Scene,
    SceneObject,
    Skill,
    SkillResult,
    Speaker,
    TaskType,
    Turn,
    Usage,
)
from rei_core.domain.scene import OBJECT_FIELDS
from rei_core.domain.usage import USAGE_EXTRAS

_object_values = attrgetter(*OBJECT_FIELDS)


def seconds(stamp: Any) -> float:
    """Returns a builtin_interfaces/Time as a number of seconds."""
    return float(stamp.sec + stamp.nanosec / 1e9)


def extras(message: Any, key: str) -> list[str]:
    """Returns the values of a message's `extras` that have this key, stripped of outer spaces."""
    return [extra.value.strip() for extra in message.extras if extra.key == key]


def turn_from_msg(message: Any) -> Turn:
    """Converts an Utterance. An empty speaker is human, and an unknown one raises `ValueError`."""
    return Turn(
        Speaker(message.speaker.strip().lower() or Speaker.HUMAN),
        message.text,
        next(iter(extras(message, "person")), ""),
        next(map(_ray, extras(message, "pointing")), None),
        tuple(extras(message, "object")),
    )


def _ray(text: str) -> Ray:
    """Parses six numbers. Other text gives a ray of zero length, which `sanitize_turn` reports."""
    try:
        x, y, z, to_x, to_y, to_z = map(float, text.replace(",", " ").split())
    except ValueError:
        x = y = z = to_x = to_y = to_z = 0.0
    return Ray(Point(x, y, z), Point(to_x, to_y, to_z))


def dialogue_from_msg(pending: Any) -> Dialogue:
    """Converts a PendingTurn."""
    return Dialogue(tuple(map(turn_from_msg, pending.context)), turn_from_msg(pending.turn))


def goal_from_msg(m: Any) -> Goal:
    """Converts a TaskGoal. Raises `InputError` if its fields do not fit its task type."""
    return Goal(TaskType(m.task_type), m.target, m.destination, m.container, m.lamp, m.sliced)


def _reference_from_msg(m: Any) -> Reference:
    in_scene = "false" not in extras(m, "in_scene")
    return Reference(m.expression, m.referent, m.confidence, m.role, in_scene, m.object_id)


def _requests_from_json(text: str) -> tuple[ActionRequest, ...]:
    known = {field.name for field in fields(ActionRequest)}
    rows = (
        {k: tuple(v) if isinstance(v, list) else v for k, v in row.items() if k in known}
        for row in json.loads(text)
    )
    return tuple(ActionRequest(**row) for row in rows)  # type: ignore[arg-type]


def instruction_from_msg(message: Any) -> Instruction:
    """Converts a ResolvedInstruction, with the structured requests in its `extras`."""
    return Instruction(
        message.text,
        tuple(map(_reference_from_msg, message.references)),
        message.confidence,
        goal_from_msg(message.goal) if message.has_goal else None,
        next(map(_requests_from_json, extras(message, "requests")), ()),
    )


def question_from_msg(message: Any) -> Question:
    """Converts a Clarification."""
    candidates = tuple(extras(message, "candidate"))
    return Question(
        message.question, tuple(message.options), message.expression, message.role, candidates
    )


def skill_from_msg(message: Any) -> Skill:
    """Converts a Skill. Raises `ValueError` for an unknown action."""
    return Skill(Action(message.action), message.object_type, message.object_id)


def result_from_msg(message: Any) -> SkillResult:
    """Converts a SkillResult. An empty or unknown error code becomes `Failure.PHYSICAL`."""
    failure = None
    if not message.success:
        # A real robot may have codes of its own, or none.
        known = message.error_code in set(Failure)
        failure = Failure(message.error_code) if known else Failure.PHYSICAL
    return SkillResult(skill_from_msg(message.skill), failure, message.error_msg, message.object_id)


def scene_from_msg(message: Any) -> Scene:
    """Converts a Scene. A robot pose of all zeros is taken to mean that the pose is unknown."""
    objects = tuple(
        _object(
            _object_values(o),
            _position(o),
            ",".join(extras(o, "attributes")),
            "".join(extras(o, "supertype")[:1]),
        )
        for o in message.objects
    )
    at, facing = message.robot.position, message.robot.orientation
    robot = Pose(at.x, at.y, 2 * math.atan2(facing.z, facing.w))
    located, alfred = robot != Pose(), "true" in extras(message, "alfred")
    return Scene(objects, message.held, message.place, robot, robot_located=located, alfred=alfred)


@lru_cache(maxsize=4096)
def _object(
    values: tuple[Any, ...], position: Point | None, attributes: str, supertype: str
) -> SceneObject:
    """Builds an object, which is slow. The cache helps, as few objects change between scenes."""
    return SceneObject(
        position=position,
        supertype=supertype,
        attributes=tuple(filter(None, map(str.strip, attributes.split(",")))),
        **dict(zip(OBJECT_FIELDS, values, strict=True)),
    )


def people_from_msg(message: Any) -> tuple[Person, ...]:
    """Converts a People message."""
    return tuple(
        Person(p.id, p.name, _position(p), (p.facing.x, p.facing.y) if p.has_facing else None)
        for p in message.people
    )


def _position(m: Any) -> Point | None:
    return Point(m.position.x, m.position.y, m.position.z) if m.has_position else None


def usage_from_msg(message: Any, more: Iterable[Any] = ()) -> Usage:
    """Converts a Usage message.

    Args:
        message: The Usage message.
        more: The `extras` of the message that contains it. They carry the counts for which Usage
            has no field.
    """
    names = (field.name for field in fields(Usage) if field.name not in USAGE_EXTRAS)
    counts = {e.key: int(e.value) for e in more if e.key in USAGE_EXTRAS and e.value.isdecimal()}
    return Usage(**{name: getattr(message, name) for name in names}, **counts)
