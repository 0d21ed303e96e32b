"""A planner's handle on the robot, for one task."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rei_core import NoAnswerError, Scene, Skill, SkillResult

MAX_STEPS = 30

Executor = Callable[[Sequence[Skill]], tuple[Sequence[SkillResult], Scene]]
"""Carries skills out up to the first that fails, and gives their results and the new scene."""


class StepLimitError(NoAnswerError):
    """The task has used up its steps."""


@dataclass(frozen=True, slots=True)
class Trace:
    kind: str
    step: int
    json: str


class Robot:
    """Keeps the scene up to date, counts steps and collects the planner's reasoning."""

    def __init__(self, scene: Scene, executor: Executor) -> None:
        self.scene = scene
        self.steps: list[SkillResult] = []
        self.traces: list[Trace] = []
        self.bad_answers = 0
        self._executor = executor

    def execute(self, *skills: Skill) -> Sequence[SkillResult]:
        """Carry skills out up to the first that fails. The last step allowed ends the task."""
        results, self.scene = self._executor(skills[: self._steps_left()])
        self.steps += results
        self._steps_left()
        return results

    def waste_step(self, fault: str) -> None:
        """Pay one step for an answer of the model that cannot be used."""
        self.bad_answers += 1
        self.trace("bad_answer", fault)
        self._steps_left()

    def trace(self, kind: str, content: object) -> None:
        """Keep a piece of reasoning for the bag. `content` must be fit for JSON."""
        self.traces.append(Trace(kind, len(self.steps), json.dumps(content)))

    def _steps_left(self) -> int:
        if (left := MAX_STEPS - len(self.steps) - self.bad_answers) <= 0:
            raise StepLimitError(f"the plan reached {MAX_STEPS} steps")
        return left
