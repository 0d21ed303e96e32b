"""Supplies the planner's instruction in runs where the bench takes the place of a resolver."""

from rei_bench.answers import Answers
from rei_bench.answers.goals import GoalReader
from rei_bench.run.options import EvalOptions
from rei_core import Instruction, Resolution, Status
from rei_data import Episode


class InstructionSource:
    """Gives the true instruction in an oracle run, and otherwise the answer from a sheet."""

    def __init__(self, options: EvalOptions, answers: Answers | None) -> None:
        self.method = "oracle" if options.gives_truth else "answers"
        self._answers = answers
        self._goals = GoalReader() if options.reads_goals_from_answers else None

    def is_blank(self, episode: Episode) -> bool:
        """Returns whether the run uses a sheet that has no answer for this episode."""
        return self._answers is not None and not self._answers.instruction_for(episode)

    def resolve(self, episode: Episode) -> Resolution:
        """Returns the episode's instruction, or `NO_REQUEST` with the reason if there is none."""
        if self._answers is None:
            goal = episode.task.goal
            return Resolution(Status.RESOLVED, Instruction(goal.sentence, (), 1.0, goal))
        if not (answer := self._answers.instruction_for(episode)):
            return Resolution(Status.NO_REQUEST, detail="the answer is blank")
        if self._goals:
            return self._goals.read(answer, episode.task.scene)
        return Resolution(Status.RESOLVED, Instruction(answer))
