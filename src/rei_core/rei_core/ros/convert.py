"""Between the plain types and their messages. Generated messages carry no types, hence `Any`."""

import math
from dataclasses import asdict, fields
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
from rei_interfaces import msg

_OBJECT_FIELDS = tuple(field.name for field in fields(SceneObject) if field.name != "position")


def turn_to_msg(turn: Turn, **envelope: Any) -> Any:
    return msg.Utterance(speaker=turn.speaker.value, text=turn.text, **envelope)


def turn_from_msg(message: Any) -> Turn:
    return Turn(Speaker(message.speaker.strip().lower() or Speaker.HUMAN), message.text)


def dialogue_from_msg(pending: Any) -> Dialogue:
    return Dialogue(tuple(map(turn_from_msg, pending.context)), turn_from_msg(pending.turn))


def goal_to_msg(goal: Goal) -> Any:
    return msg.TaskGoal(**asdict(goal) | {"task_type": goal.task_type.value})


def goal_from_msg(m: Any) -> Goal:
    return Goal(TaskType(m.task_type), m.target, m.destination, m.container, m.lamp, m.sliced)


def instruction_to_msg(instruction: Instruction, **envelope: Any) -> Any:
    return msg.ResolvedInstruction(
        text=instruction.text,
        references=[msg.Reference(**asdict(reference)) for reference in instruction.references],
        confidence=float(instruction.confidence),
        has_goal=instruction.goal is not None,
        goal=goal_to_msg(instruction.goal) if instruction.goal else msg.TaskGoal(),
        **envelope,
    )


def instruction_from_msg(message: Any) -> Instruction:
    return Instruction(
        message.text,
        tuple(
            Reference(r.expression, r.referent, r.confidence, r.role) for r in message.references
        ),
        message.confidence,
        goal_from_msg(message.goal) if message.has_goal else None,
    )


def question_to_msg(question: Question, **envelope: Any) -> Any:
    return msg.Clarification(
        question=question.text,
        options=list(question.options),
        expression=question.expression,
        role=question.role,
        **envelope,
    )


def question_from_msg(message: Any) -> Question:
    return Question(message.question, tuple(message.options), message.expression, message.role)


def skill_to_msg(skill: Skill) -> Any:
    return msg.Skill(
        action=skill.action.value, object_type=skill.object_type, object_id=skill.object_id
    )


def skill_from_msg(message: Any) -> Skill:
    return Skill(Action(message.action), message.object_type, message.object_id)


def result_to_msg(result: SkillResult, **envelope: Any) -> Any:
    return msg.SkillResult(
        skill=skill_to_msg(result.skill),
        success=result.success,
        error_code=str(result.failure or ""),
        error_msg=result.message,
        object_id=result.object_id,
        **envelope,
    )


def result_from_msg(message: Any) -> SkillResult:
    failure = None
    if not message.success:
        # A real robot may have codes of its own, or none.
        known = message.error_code in set(Failure)
        failure = Failure(message.error_code) if known else Failure.PHYSICAL
    return SkillResult(skill_from_msg(message.skill), failure, message.error_msg, message.object_id)


def scene_to_msg(scene: Scene, **envelope: Any) -> Any:
    message = msg.Scene(held=scene.held, place=scene.place, **envelope)
    message.header.frame_id = "map"
    for thing in scene.objects:
        item = msg.SceneObject(**{name: getattr(thing, name) for name in _OBJECT_FIELDS})
        if thing.position is not None:
            item.has_position = True
            item.position.x, item.position.y, item.position.z = map(float, thing.position)
        message.objects.append(item)
    robot = message.robot
    robot.position.x, robot.position.y = float(scene.robot.x), float(scene.robot.y)
    robot.orientation.z = math.sin(scene.robot.yaw / 2)
    robot.orientation.w = math.cos(scene.robot.yaw / 2)
    return message


def scene_from_msg(message: Any) -> Scene:
    objects = tuple(
        SceneObject(
            position=Point(o.position.x, o.position.y, o.position.z) if o.has_position else None,
            **{name: getattr(o, name) for name in _OBJECT_FIELDS},
        )
        for o in message.objects
    )
    at, facing = message.robot.position, message.robot.orientation
    robot = Pose(at.x, at.y, 2 * math.atan2(facing.z, facing.w))
    return Scene(objects, message.held, message.place, robot)


def usage_to_msg(usage: Usage) -> Any:
    return msg.Usage(**asdict(usage))


def usage_from_msg(message: Any) -> Usage:
    return Usage(**{field.name: getattr(message, field.name) for field in fields(Usage)})
