"""The object through which a planner observes the scene and executes skills."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rei_core import NoAnswerError, Scene, Skill, SkillResult

MAX_STEPS = 30
"""The steps that one task may take. Failed skills and unusable answers of the model count too."""

Executor = Callable[[Sequence[Skill]], tuple[Sequence[SkillResult], Scene]]
"""A function that executes skills until one fails, and returns their results and the new scene."""


class StepLimitError(NoAnswerError):
    """The task has used up its steps."""


@dataclass(frozen=True, slots=True)
class Trace:
    """A piece of a planner's reasoning, with the number of skills executed before it."""

    kind: str
    step: int
    json: str


class Robot:
    """A planner's view of the robot during one task.

    It keeps the scene up to date, counts the steps, and collects the planner's reasoning.

    Args:
        scene: The scene at the start of the task.
        executor: A function that executes skills until one fails, and returns their results and the
            new scene.
    """

    def __init__(self, scene: Scene, executor: Executor) -> None:
        self.scene = scene
        """The present scene. `execute` replaces it."""
        self.steps: list[SkillResult] = []
        """The result of every skill that has been tried, in order."""
        self.traces: list[Trace] = []
        """What `trace` has recorded."""
        self.bad_answers = 0
        """How many times `waste_step` has been called."""
        self._executor = executor

    def execute(self, *skills: Skill) -> Sequence[SkillResult]:
        """Executes skills in order, stops at the first that fails, and returns their results.

        A failed skill raises nothing. It is the last of the results, and the task goes on.

        Raises:
            StepLimitError: The task has now used all of its `MAX_STEPS` steps. The last step that
                was allowed has been executed.
        """
        results, self.scene = self._executor(skills[: self._steps_left()])
        self.steps += results
        self._steps_left()
        return results

    def waste_step(self, fault: str) -> None:
        """Charges one step for an answer of the model that cannot be used, and records why.

        Raises:
            StepLimitError: That was the task's last step.
        """
        self.bad_answers += 1
        self.trace("bad_answer", fault)
        self._steps_left()

    def trace(self, kind: str, content: object) -> None:
        """Records a piece of reasoning, which is published with the plan's result.

        Args:
            kind: A short label, such as "saycan.scores".
            content: Any value that `json.dumps` accepts.
        """
        self.traces.append(Trace(kind, len(self.steps), json.dumps(content)))

    def _steps_left(self) -> int:
        if (left := MAX_STEPS - len(self.steps) - self.bad_answers) <= 0:
            raise StepLimitError(f"the plan reached {MAX_STEPS} steps")
        return left
