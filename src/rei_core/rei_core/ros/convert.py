"""From the plain types to their messages, which carry no types, hence `Any`."""

import math
from dataclasses import asdict
from typing import Any

from rei_core import (
    Goal,
    Instruction,
    Question,
    Scene,
    Skill,
    SkillResult,
    Turn,
    Usage,
)
from rei_core.messages import OBJECT_FIELDS
from rei_interfaces import msg


def turn_to_msg(turn: Turn, **envelope: Any) -> Any:
    return msg.Utterance(speaker=turn.speaker.value, text=turn.text, **envelope)


def goal_to_msg(goal: Goal) -> Any:
    return msg.TaskGoal(**asdict(goal) | {"task_type": goal.task_type.value})


def instruction_to_msg(instruction: Instruction, **envelope: Any) -> Any:
    return msg.ResolvedInstruction(
        text=instruction.text,
        references=[msg.Reference(**asdict(reference)) for reference in instruction.references],
        confidence=float(instruction.confidence),
        has_goal=instruction.goal is not None,
        goal=goal_to_msg(instruction.goal) if instruction.goal else msg.TaskGoal(),
        **envelope,
    )


def question_to_msg(question: Question, **envelope: Any) -> Any:
    return msg.Clarification(
        question=question.text,
        options=list(question.options),
        expression=question.expression,
        role=question.role,
        **envelope,
    )


def skill_to_msg(skill: Skill) -> Any:
    return msg.Skill(
        action=skill.action.value, object_type=skill.object_type, object_id=skill.object_id
    )


def result_to_msg(result: SkillResult, **envelope: Any) -> Any:
    return msg.SkillResult(
        skill=skill_to_msg(result.skill),
        success=result.success,
        error_code=str(result.failure or ""),
        error_msg=result.message,
        object_id=result.object_id,
        **envelope,
    )


def scene_to_msg(scene: Scene, **envelope: Any) -> Any:
    message = msg.Scene(held=scene.held, place=scene.place, **envelope)
    message.header.frame_id = "map"
    for thing in scene.objects:
        item = msg.SceneObject(**{name: getattr(thing, name) for name in OBJECT_FIELDS})
        if thing.position is not None:
            item.has_position = True
            item.position.x, item.position.y, item.position.z = map(float, thing.position)
        message.objects.append(item)
    robot = message.robot
    robot.position.x, robot.position.y = float(scene.robot.x), float(scene.robot.y)
    robot.orientation.z = math.sin(scene.robot.yaw / 2)
    robot.orientation.w = math.cos(scene.robot.yaw / 2)
    return message


def usage_to_msg(usage: Usage) -> Any:
    return msg.Usage(**asdict(usage))
