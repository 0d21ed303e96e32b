"""Finds why an episode failed. docs/reports.md lists the rules in the order they are tried.

The cause is the first stage that went wrong: understanding the request, then planning, then acting.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from rei_bench.scoring.metrics import names_anything, names_in_scene
from rei_core import (
    Action,
    Failure,
    Goal,
    Instruction,
    Scene,
    SceneObject,
    Skill,
    SkillResult,
    TaskType,
    type_key,
)


class Cause(StrEnum):
    """Why an episode failed. Each member has a short `label` and an `explanation`."""

    NO_REQUEST = "no_request"
    WRONG_TARGET = "wrong_target"
    WRONG_DESTINATION = "wrong_destination"
    WRONG_TASK = "wrong_task"
    WRONG_PLAN = "wrong_plan"
    SKILL_FAILED = "skill_failed"
    BAD_ANSWER = "bad_answer"
    CAP_REACHED = "cap_reached"
    BLANK_ANSWER = "blank_answer"
    INFRASTRUCTURE = "infrastructure"

    @property
    def label(self) -> str:
        """The cause in a few plain words, for a table or a legend."""
        return "no request found" if self is Cause.NO_REQUEST else self.replace("_", " ")

    @property
    def explanation(self) -> str:
        """A sentence that tells what happened in an episode with this cause."""
        return _EXPLANATIONS[self]


_EXPLANATIONS = {
    Cause.NO_REQUEST: "The method found no request to act on in what was said.",
    Cause.WRONG_TARGET: "The object that was meant was missed, or another was taken for it.",
    Cause.WRONG_DESTINATION: (
        "The object was right, but the place, container or lamp for it was missed or mistaken."
    ),
    Cause.WRONG_TASK: "The object was right, but what was to be done with it was misunderstood.",
    Cause.WRONG_PLAN: (
        "Nothing shows that the request was misunderstood, but the plan did not carry it out."
    ),
    Cause.SKILL_FAILED: "A skill that the task needed failed, and the plan did not recover.",
    Cause.BAD_ANSWER: "The model gave no answer that could be used.",
    Cause.CAP_REACHED: "The episode reached its limit of steps, model calls, tokens or time.",
    Cause.BLANK_ANSWER: "The file of answers has no instruction for this episode.",
    Cause.INFRASTRUCTURE: (
        "A crash, a dead node or a missed deadline ended the episode, so it says nothing about "
        "the method."
    ),
}

# Only an outcome's text tells that a limit was reached. Keep the texts of earlier releases here.
_CAP_DETAIL = re.compile(
    r"the task reached its cap of |the plan reached \d+ steps|no plan was found in \d"
    r"|the model reached its limit |the prompt and reply need \d+ tokens"
)
_BAD_ANSWER_DETAIL = "the model gave no usable answer"

_APPLIANCES = {
    TaskType.HEAT: ("Microwave",),
    TaskType.COOL: ("Fridge",),
    TaskType.CLEAN: ("SinkBasin", "Faucet"),
}
_TASK_WORDS = {
    TaskType.HEAT: r"\b(reheat|heat|warm|hot|cook|microwav|toast|bak(e|ing)|boil)",
    TaskType.COOL: r"\b(cool|chill|cold|fridge|refrigerat|freez|frozen)",
    TaskType.CLEAN: r"\b(clean|wash|rins|wet|scrub)",
    TaskType.EXAMINE: r"\b(examin|look|inspect|light|lamp|illuminat)",
    TaskType.PLACE_TWO: r"\b(two|2|both|second|another|other|pair|couple)\b",
}
_SLICE_WORDS = r"\b(slic|cut|chop|piece|wedge|dic(e|ing))"
_MOVING_WORDS = (
    r"\b(put|plac|tak|bring|mov|carry|get|pick|set|leav|throw|toss|fetch|grab|turn|drop|stor|hold)"
)
_ORDER_WORDS = "|".join([_MOVING_WORDS, _SLICE_WORDS, *_TASK_WORDS.values()])


@dataclass(frozen=True, slots=True)
class FailedEpisode:
    """What a run recorded of an episode that did not succeed."""

    goal: Goal
    """The true goal."""
    scene: Scene
    """The room. Only the types of its objects matter, and not their state."""
    instruction: Instruction | None = None
    """What the method made of the request, or None if the planner got the request itself."""
    steps: Sequence[SkillResult] = ()
    detail: str = ""
    """Why the method or the planner gave up. It is empty if the planner said that it was done."""
    bad_answers: int = 0
    no_request: bool = False
    """Whether the resolver took the turn for something other than an order, or only asked back."""
    resolver_failed: bool = False
    resolver_used_model: bool = False
    blank_answer: bool = False
    infrastructure_error: bool = False


def cause_of(episode: FailedEpisode) -> Cause:
    """Returns the cause of a failed episode."""
    if episode.infrastructure_error:
        return Cause.INFRASTRUCTURE
    if episode.blank_answer:
        return Cause.BLANK_ANSWER
    if episode.resolver_failed:
        return Cause.CAP_REACHED if _CAP_DETAIL.match(episode.detail) else Cause.BAD_ANSWER
    if episode.no_request:
        return Cause.NO_REQUEST
    plan = _Plan(episode)
    if episode.instruction is None:
        misunderstanding = _shown_by_plan(episode, plan)
    elif episode.instruction.goal:
        misunderstanding = _shown_by_goal(episode, episode.instruction.goal)
    else:
        misunderstanding = _shown_by_text(episode, episode.instruction.text, plan)
    return misunderstanding or _planning_fault(episode, plan)


class _Plan:
    """Answers questions about the skills that an episode tried."""

    def __init__(self, episode: FailedEpisode) -> None:
        self._goal, self._scene, self._steps = episode.goal, episode.scene, episode.steps
        self._appliances = _APPLIANCES.get(episode.goal.task_type, ())

    def names(self, thing: str, action: Action | None = None) -> bool:
        """Returns whether any step is about this object type, with this action if given."""
        return any(
            action in (None, step.skill.action)
            and _counts_as(step.skill.object_type, thing, self._scene)
            for step in self._steps
        )

    def concerns_goal(self, thing: str) -> bool:
        """Returns whether the task needs an object type, as its target, a place or a tool."""
        goal = self._goal
        needed = (goal.target, *_places(goal), *self._appliances)
        is_knife = goal.sliced and "knife" in type_key(thing)
        return is_knife or any(_counts_as(thing, one, self._scene) for one in needed)

    def needs(self, skill: Skill) -> bool:
        """Returns whether the task needs a skill. A put-down needs a visit to the destination."""
        destination = self._goal.destination
        if skill.action is Action.PUT_DOWN and not (destination and self.names(destination)):
            return False
        return self.concerns_goal(skill.object_type)

    def taken_instead(self) -> list[str]:
        """Returns what else the robot went for, if it never tried to pick up the target."""
        if self.names(self._goal.target, Action.PICK_UP):
            return []
        actions = {Action.PICK_UP} | (set() if self.names(self._goal.target) else {Action.FIND})
        sought = (step.skill for step in self._steps if step.skill.action in actions)
        return [
            skill.object_type
            for skill in sought
            if not self.concerns_goal(skill.object_type)
            and (skill.action is Action.PICK_UP or self._is_portable(skill.object_type))
        ]

    def target_places(self) -> list[str]:
        """Returns where the robot tried to put the target down, or the container for it."""
        places, held, place = [], "", ""
        carried = list(filter(None, (self._goal.target, self._goal.container)))
        for step in self._steps:
            if step.skill.action is Action.FIND:
                place = step.skill.object_type
            elif step.skill.action is Action.PICK_UP and step.success:
                held = step.skill.object_type
            elif step.skill.action is Action.PUT_DOWN:
                places += [place] * any(_counts_as(held, one, self._scene) for one in carried)
                held = ""
        return places

    def attempts_task_step(self) -> bool:
        """Returns whether the plan goes for the task's appliance, lamp or second object, if any."""
        if self._goal.task_type is TaskType.PLACE_TWO:
            return len(self.target_places()) > 1
        if self._goal.task_type is TaskType.EXAMINE:
            return self.names(self._goal.lamp)
        return not self._appliances or any(map(self.names, self._appliances))

    def attempts_slicing(self) -> bool:
        return not self._goal.sliced or self.names(self._goal.target, Action.SLICE)

    def lasting_failures(self) -> list[SkillResult]:
        """Returns the skills that failed and did not work later, unless they were done already."""
        latest = {step.skill: step for step in self._steps}
        return [step for step in latest.values() if step.failure not in (None, Failure.ALREADY)]

    def _is_portable(self, thing: str) -> bool:
        found = self._scene.of_type(thing)
        # A model that is not shown the room may look for what is not there.
        return any(one.pickupable for one in found or [SceneObject.of_type(thing, thing)])


def _shown_by_goal(episode: FailedEpisode, found: Goal) -> Cause | None:
    """Compares a method's structured goal with the true one."""
    goal, scene = episode.goal, episode.scene
    if not _counts_as(found.target, goal.target, scene):
        return Cause.WRONG_TARGET
    roles = {*goal.task_type.roles} & {*found.task_type.roles}
    if not all(_counts_as(getattr(found, role), getattr(goal, role), scene) for role in roles):
        return Cause.WRONG_DESTINATION
    if (found.task_type, found.sliced) != (goal.task_type, goal.sliced):
        return Cause.WRONG_TASK
    return None


def _shown_by_text(episode: FailedEpisode, text: str, plan: _Plan) -> Cause | None:
    """Finds a part of the goal that a rewritten request lacks, and that the plan lacks too."""
    goal = episode.goal

    def mentions(thing: str) -> bool:
        return names_in_scene(text, thing, episode.scene)

    def has(words: str) -> bool:
        return bool(re.search(words, text, re.IGNORECASE))

    if text == goal.sentence:
        return None
    if not (mentions(goal.target) or plan.names(goal.target, Action.PICK_UP)):
        if has(_ORDER_WORDS) or names_anything(text, episode.scene):
            return Cause.WRONG_TARGET
        # It is no instruction at all, but something like "I cannot help with that".
        return Cause.BAD_ANSWER if episode.resolver_used_model else Cause.NO_REQUEST
    if any(map(mentions, plan.taken_instead())):
        return Cause.WRONG_TARGET
    has_task = has(_TASK_WORDS.get(goal.task_type, "")) or plan.attempts_task_step()
    # People call any type of lamp "the lamp", so a missing lamp counts as a wrong task below.
    if goal.task_type is not TaskType.EXAMINE and not all(
        mentions(place) or plan.names(place) for place in _places(goal)
    ):
        return Cause.WRONG_DESTINATION
    if not (has_task and (has(_SLICE_WORDS) or plan.attempts_slicing())):
        return Cause.WRONG_TASK
    return None


def _shown_by_plan(episode: FailedEpisode, plan: _Plan) -> Cause | None:
    """Infers a misunderstanding from the plan, for a method that produces no instruction."""
    goal = episode.goal
    if plan.taken_instead():
        return Cause.WRONG_TARGET
    if goal.container and plan.names(goal.destination) and not plan.names(goal.target):
        return Cause.WRONG_TARGET  # The robot carried the container without the target.
    places = plan.target_places()
    if goal.task_type is TaskType.EXAMINE:
        is_put_away = not all(map(plan.concerns_goal, places))
        return Cause.WRONG_TASK if is_put_away and not plan.attempts_task_step() else None
    if not all(map(plan.concerns_goal, places)) and not plan.names(goal.destination):
        return Cause.WRONG_DESTINATION
    is_delivered = bool(places) and _counts_as(places[-1], goal.destination, episode.scene)
    uses_container = not goal.container or plan.names(goal.container)
    is_complete = plan.attempts_task_step() and plan.attempts_slicing() and uses_container
    return Cause.WRONG_TASK if is_delivered and not is_complete and not episode.detail else None


def _planning_fault(episode: FailedEpisode, plan: _Plan) -> Cause:
    failures = plan.lasting_failures()
    if any(step.failure is Failure.PHYSICAL for step in failures):
        return Cause.SKILL_FAILED
    mostly_unusable = bool(episode.detail) and episode.bad_answers > len(episode.steps)
    if episode.detail.startswith(_BAD_ANSWER_DETAIL) or mostly_unusable:
        return Cause.BAD_ANSWER
    if _CAP_DETAIL.match(episode.detail):
        return Cause.CAP_REACHED
    if any(plan.needs(step.skill) for step in failures):
        return Cause.SKILL_FAILED
    return Cause.WRONG_PLAN


def _places(goal: Goal) -> list[str]:
    return [getattr(goal, role) for role in goal.task_type.roles if role != "target"]


def _counts_as(thing: str, wanted: str, scene: Scene) -> bool:
    """Returns whether the goal check would accept one type for another, as a Pencil for a Pen."""
    if type_key(thing) == type_key(wanted):
        return True
    if scene.alfred:
        return wanted in thing
    return any(type_key(one.base_type) == type_key(wanted) for one in scene.of_type(thing))
