"""Gives an episode one of the four verdicts."""

from collections.abc import Iterable
from enum import StrEnum

from rei_core import Goal, Skill, type_key


class Verdict(StrEnum):
    """How an episode ended. An infrastructure error is a fault of the bench, not of the method."""

    SUCCESS = "success"
    OBJECT_OMISSION = "object_omission"
    EXECUTION_ERROR = "execution_error"
    INFRASTRUCTURE_ERROR = "infrastructure_error"


def judge(goal: Goal, reached: bool, plan: Iterable[Skill]) -> Verdict:
    """Returns the verdict. A failure is an object omission if no skill names the goal's target."""
    if reached:
        return Verdict.SUCCESS
    named = any(type_key(skill.object_type) == type_key(goal.target) for skill in plan)
    return Verdict.EXECUTION_ERROR if named else Verdict.OBJECT_OMISSION
