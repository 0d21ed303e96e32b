"""From messages to the plain types. It takes those of rclpy and of rosbags, and needs neither."""

import math
from dataclasses import fields
from typing import Any

from rei_core import (
    Action,
    Dialogue,
    Failure,
    Goal,
    Instruction,
    Point,
    Pose,
    Question,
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

OBJECT_FIELDS = tuple(field.name for field in fields(SceneObject) if field.name != "position")


def seconds(stamp: Any) -> float:
    return float(stamp.sec + stamp.nanosec / 1e9)


def turn_from_msg(message: Any) -> Turn:
    return Turn(Speaker(message.speaker.strip().lower() or Speaker.HUMAN), message.text)


def dialogue_from_msg(pending: Any) -> Dialogue:
    return Dialogue(tuple(map(turn_from_msg, pending.context)), turn_from_msg(pending.turn))


def goal_from_msg(m: Any) -> Goal:
    return Goal(TaskType(m.task_type), m.target, m.destination, m.container, m.lamp, m.sliced)


def instruction_from_msg(message: Any) -> Instruction:
    return Instruction(
        message.text,
        tuple(
            Reference(r.expression, r.referent, r.confidence, r.role) for r in message.references
        ),
        message.confidence,
        goal_from_msg(message.goal) if message.has_goal else None,
    )


def question_from_msg(message: Any) -> Question:
    return Question(message.question, tuple(message.options), message.expression, message.role)


def skill_from_msg(message: Any) -> Skill:
    return Skill(Action(message.action), message.object_type, message.object_id)


def result_from_msg(message: Any) -> SkillResult:
    failure = None
    if not message.success:
        # A real robot may have codes of its own, or none.
        known = message.error_code in set(Failure)
        failure = Failure(message.error_code) if known else Failure.PHYSICAL
    return SkillResult(skill_from_msg(message.skill), failure, message.error_msg, message.object_id)


def scene_from_msg(message: Any) -> Scene:
    objects = tuple(
        SceneObject(
            position=Point(o.position.x, o.position.y, o.position.z) if o.has_position else None,
            **{name: getattr(o, name) for name in OBJECT_FIELDS},
        )
        for o in message.objects
    )
    at, facing = message.robot.position, message.robot.orientation
    robot = Pose(at.x, at.y, 2 * math.atan2(facing.z, facing.w))
    return Scene(objects, message.held, message.place, robot)


def usage_from_msg(message: Any) -> Usage:
    return Usage(**{field.name: getattr(message, field.name) for field in fields(Usage)})
