"""Classical planning for one structured goal, with no language model."""

from rei_core import NoAnswerError
from rei_planner import solver
from rei_planner.pddl import problem_for
from rei_planner.protocol import Planner, Request, Settings
from rei_planner.robot import Robot


class Symbolic(Planner):
    """Plans, executes, and plans again from the new scene until the request's goal holds."""

    uses_goal = True

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        solver.driver()

    def run(self, request: Request, robot: Robot) -> None:
        if request.goal is None:
            raise NoAnswerError("the instruction has no structured goal")
        while not request.goal.holds(robot.scene):
            problem = problem_for(request.goal, robot.scene)
            robot.trace("pddl.problem", problem.text)
            plan = solver.solve(problem.text)
            if not plan:
                raise NoAnswerError("no plan reaches the goal")
            robot.execute(*problem.skills(plan))
