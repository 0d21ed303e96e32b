"""How rei_data has a planner try a task, without importing a planner or a simulator.

`rei generate` and `rei data check` need to know whether a task can be done at all. Another package
supplies that, as a `TaskSolver` class in the entry point group `rei.task_solvers`. rei_bench brings
the one named `embedded`, which plays the task in the embedded simulator.
"""

from typing import Protocol

from rei_core import InputError, describe
from rei_core.runtime import installed_entry_points
from rei_data.episode import Task
from rei_lm import LanguageModel

TASK_SOLVERS_GROUP = "rei.task_solvers"
TASK_SOLVER_NAME = "embedded"


class TryTask(Protocol):
    """A function that has one planner try a task."""

    def __call__(self, task: Task, instruction: str = "") -> str:
        """Returns why the planner did not solve the task, or an empty string if it did.

        Args:
            task: The scene and the goal. Its dialogues play no part.
            instruction: The text that the planner gets. If it is empty, the goal's own sentence is
                used.
        """


class TaskSolver(Protocol):
    """What an entry point in `rei.task_solvers` provides. Its class takes no arguments."""

    def uses_model(self, planner: str) -> bool:
        """Returns whether the named planner needs a language model.

        Raises:
            InputError: No planner has this name.
        """

    def with_planner(self, planner: str, model: LanguageModel | None = None) -> TryTask:
        """Returns a function that tries tasks with the named planner, such as `oracle`.

        Raises:
            InputError: No planner has this name, or the planner needs Fast Downward and that is not
                installed.
        """


def find_task_solver() -> TaskSolver | None:
    """Returns the installed task solver, or None if no package provides it.

    Raises:
        InputError: A package provides it, but it cannot be loaded.
    """
    entries = installed_entry_points(TASK_SOLVERS_GROUP, TASK_SOLVER_NAME)
    if not entries:
        return None
    try:
        solver: TaskSolver = entries[0].load()()
    except Exception as error:
        raise InputError(f"cannot load {entries[0].value}: {describe(error)}") from error
    return solver
