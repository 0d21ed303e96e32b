"""Trying a task from its clear instruction, in this process. It vets data, and measures nothing."""

from collections.abc import Sequence

from rei_core import NoAnswerError, Scene, Skill, SkillResult
from rei_data import Task
from rei_planner import Planner, Request, Robot, Settings, StepLimitError, planner_class
from rei_sim import EmbeddedSimulator


def robot_in(scene: Scene) -> Robot:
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
    """Why the planner, by default `oracle`, does not solve the task, or nothing."""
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
