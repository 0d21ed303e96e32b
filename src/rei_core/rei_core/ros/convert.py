"""Converts the types of `rei_core` to ROS messages. `rei_core.messages` converts them back.

The generated message classes have no type annotations, hence `Any`. Where a function takes
`**envelope`, those keywords set further fields of the message, such as `stamp` and `conversation`.
"""

import json
import math
from collections.abc import Iterable
from dataclasses import asdict
from functools import lru_cache
from typing import Any

from rei_core import (
    Goal,
    Instruction,
    Question,
    Ray,
    Reference,
    Scene,
    SceneObject,
    Skill,
    SkillResult,
    Turn,
    Usage,
)
from rei_core.domain.scene import OBJECT_FIELDS
from rei_core.domain.usage import USAGE_EXTRAS
from rei_core.runtime.concurrency import SLOT
from rei_interfaces import msg


def turn_to_msg(turn: Turn, **envelope: Any) -> Any:
    """Returns an Utterance. The turn's person, objects and pointing go into its `extras`."""
    more = [
        *extras("person", [turn.person] if turn.person else ()),
        *extras("object", turn.objects),
    ]
    more += [ray_to_extra(turn.pointing)] if turn.pointing else []
    return msg.Utterance(speaker=turn.speaker.value, text=turn.text, extras=more, **envelope)


def ray_to_extra(ray: Ray) -> Any:
    """Returns the Extra "pointing", whose value is the six coordinates of the ray's two points."""
    return msg.Extra(
        key="pointing", value=" ".join(map(repr, map(float, (*ray.origin, *ray.toward))))
    )


def extras(key: str, values: Iterable[str]) -> list[Any]:
    """Returns an Extra with this key for each value."""
    return [msg.Extra(key=key, value=value) for value in values]


def slot_extras(slot: int) -> list[Any]:
    """Returns the extras that name an episode's slot. Slot 0 is the default, and needs none."""
    return extras(SLOT, [str(slot)] if slot else ())


def goal_to_msg(goal: Goal) -> Any:
    """Returns a TaskGoal."""
    return msg.TaskGoal(**asdict(goal) | {"task_type": goal.task_type.value})


def _reference_to_msg(reference: Reference) -> Any:
    fields = asdict(reference)
    more = extras("in_scene", () if fields.pop("in_scene") else ["false"])
    return msg.Reference(**fields, extras=more)


def instruction_to_msg(instruction: Instruction, **envelope: Any) -> Any:
    """Returns a ResolvedInstruction. The requests and their conditions go into its `extras`."""
    requests = [asdict(request) for request in instruction.requests]
    conditions = dict.fromkeys(one.condition for one in instruction.requests if one.condition)
    return msg.ResolvedInstruction(
        text=instruction.text,
        references=list(map(_reference_to_msg, instruction.references)),
        confidence=float(instruction.confidence),
        has_goal=instruction.goal is not None,
        goal=goal_to_msg(instruction.goal) if instruction.goal else msg.TaskGoal(),
        extras=[
            *extras("requests", [json.dumps(requests)] if requests else ()),
            *extras("condition", conditions),
        ],
        **envelope,
    )


def requests_to_msg(instruction: Instruction, order: Any) -> Any:
    """Returns an ActionRequestList with the instruction's requests.

    `order` is the ResolvedInstruction of the same instruction, and gives the ids and the stamp.
    """
    envelope = {
        name: getattr(order, name)
        for name in ("stamp", "conversation", "turn_id", "scene_revision")
    }
    requests = [msg.ActionRequest(**asdict(request)) for request in instruction.requests]
    return msg.ActionRequestList(instruction_id=order.id, requests=requests, **envelope)


def question_to_msg(question: Question, **envelope: Any) -> Any:
    """Returns a Clarification."""
    return msg.Clarification(
        question=question.text,
        options=list(question.options),
        expression=question.expression,
        role=question.role,
        extras=extras("candidate", question.candidates),
        **envelope,
    )


def skill_to_msg(skill: Skill) -> Any:
    """Returns a Skill message."""
    return msg.Skill(
        action=skill.action.value, object_type=skill.object_type, object_id=skill.object_id
    )


def result_to_msg(result: SkillResult, **envelope: Any) -> Any:
    """Returns a SkillResult message."""
    return msg.SkillResult(
        skill=skill_to_msg(result.skill),
        success=result.success,
        error_code=str(result.failure or ""),
        error_msg=result.message,
        object_id=result.object_id,
        **envelope,
    )


def scene_to_msg(scene: Scene, **envelope: Any) -> Any:
    """Returns a Scene message in the frame "map". The scene's people are not part of it."""
    return _scene_to_msg(scene, list(map(_object_to_msg, scene.objects)), envelope)


def shared_scene_to_msg(scene: Scene, **envelope: Any) -> Any:
    """Is a faster `scene_to_msg` whose messages share their objects, so do not modify those."""
    return _scene_to_msg(scene, list(map(_shared_object_to_msg, scene.objects)), envelope)


def _object_to_msg(thing: SceneObject) -> Any:
    item = msg.SceneObject(**{name: getattr(thing, name) for name in OBJECT_FIELDS})
    item.extras = extras("attributes", [",".join(thing.attributes)] if thing.attributes else ())
    item.extras += extras("supertype", [thing.supertype] if thing.supertype else ())
    if thing.position is not None:
        item.has_position = True
        item.position.x, item.position.y, item.position.z = map(float, thing.position)
    return item


_shared_object_to_msg = lru_cache(maxsize=4096)(_object_to_msg)


def _scene_to_msg(scene: Scene, objects: list[Any], envelope: dict[str, Any]) -> Any:
    message = msg.Scene(held=scene.held, place=scene.place, objects=objects, **envelope)
    message.extras = [*message.extras, *extras("alfred", ["true"] if scene.alfred else ())]
    message.header.frame_id = "map"
    robot = message.robot
    robot.position.x, robot.position.y = float(scene.robot.x), float(scene.robot.y)
    robot.orientation.z = math.sin(scene.robot.yaw / 2)
    robot.orientation.w = math.cos(scene.robot.yaw / 2)
    return message


def usage_to_msg(usage: Usage) -> Any:
    """Returns a Usage message. `usage_extras` gives the counts for which it has no field."""
    return msg.Usage(**{name: v for name, v in asdict(usage).items() if name not in USAGE_EXTRAS})


def usage_extras(usage: Usage) -> list[Any]:
    """Returns an Extra for each count that Usage.msg has no field for, unless it is 0."""
    counts = {name: getattr(usage, name) for name in USAGE_EXTRAS}
    return [msg.Extra(key=name, value=str(count)) for name, count in counts.items() if count]
