"""SayCan (Ahn et al., arXiv 2204.01691).

Each step takes the skill with the best product of two things: how likely the language model finds
it as the plan's next line ("say"), and how likely it is to work in the present scene ("can").
"""

from rei_planner.prompting.briefing import briefing_for
from rei_planner.prompting.queries import Stepper
from rei_planner.protocol import Planner, Request
from rei_planner.robot import Robot

DONE_AFFORDANCE = 0.1
"""Stopping always works, so it is marked down, or it would win whenever the model is unsure."""


class SayCan(Planner):
    uses_model = True

    def run(self, request: Request, robot: Robot) -> None:
        briefing = briefing_for(self.settings, request)
        plan = Stepper(self, robot, briefing.prompt("saycan", robot.scene), "saycan.scores")
        done = {None: DONE_AFFORDANCE if self.settings.affordances else 1.0}
        while plan.step(briefing.skills(robot.scene) | done):
            pass
