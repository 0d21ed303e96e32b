"""Has a planner try a task from its clear instruction, in this process and without ROS.

This only checks data and installations. Every reported result comes from a run of the ROS graph.
"""

from collections.abc import Sequence

from rei_core import NoAnswerError, Scene, Skill, SkillResult
from rei_data import Task, TaskSolver, TryTask
from rei_lm import LanguageModel
from rei_planner import Planner, Request, Robot, Settings, StepLimitError, planner_class
from rei_sim import EmbeddedSimulator


class DryRun(TaskSolver):
    """The task solver that `rei generate` and `rei data check` find as an entry point."""

    def uses_model(self, planner: str) -> bool:
        return planner_class(planner).uses_model

    def with_planner(self, planner: str, model: LanguageModel | None = None) -> TryTask:
        instance = planner_class(planner)(Settings(model))

        def try_task(task: Task, instruction: str = "") -> str:
            return why_unsolved(task, instance, instruction)

        return try_task


def robot_in(scene: Scene) -> Robot:
    """Returns a robot whose skills act on a new embedded simulator that holds this scene."""
    simulator = EmbeddedSimulator()
    simulator.reset(scene)

    def execute(skills: Sequence[Skill]) -> tuple[list[SkillResult], Scene]:
        results = []
        for skill in skills:
            results.append(simulator.execute(skill))
            if not results[-1].success:
                break
        return results, simulator.scene

    return Robot(simulator.scene, execute)


def why_unsolved(task: Task, planner: Planner | None = None, text: str = "") -> str:
    """Returns why a planner does not solve a task, or an empty string if it does.

    The planner is `oracle` by default, and its instruction `text` is the goal's own sentence. It
    gets the true goal too if it sets `uses_goal`. Reaching the step limit is no failure if the goal
    holds by then.
    """
    planner, robot = planner or planner_class("oracle")(Settings()), robot_in(task.scene)
    try:
        planner.run(
            Request(text or task.goal.sentence, goal=task.goal if planner.uses_goal else None),
            robot,
        )
    except StepLimitError:
        pass
    except NoAnswerError as error:
        return str(error)
    return "" if task.goal.holds(robot.scene) else "the plan did not reach the goal"
