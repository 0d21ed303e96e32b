"""SayCan (Ahn et al., arXiv 2204.01691).

The plan is built one skill at a time:

1. "Say": the language model gives each skill's likelihood as the plan's next line, after the
   request and the steps so far.
2. "Can": an affordance function gives each skill's probability of working in the present scene.
3. The skill with the highest product of the two is executed, and is appended to the prompt.
4. This repeats until "done" has the highest product.

The paper learns its affordances as value functions. Here they are 1 or 0, and come from the skills'
rules (see `prompting/affordance.py`). HPE's executor uses the same selection, so the scoring is in
`SkillSelector`.
"""

from rei_planner.prompting.briefing import briefing_for
from rei_planner.prompting.queries import SkillSelector
from rei_planner.protocol import Planner, Request
from rei_planner.robot import Robot

DONE_AFFORDANCE = 0.1
"""The affordance of "done". Stopping always works, so with 1 it would win whenever the model is
unsure.
"""


class SayCan(Planner):
    """Executes the skill with the best likelihood times affordance, until that is "done"."""

    uses_model = True

    def run(self, request: Request, robot: Robot) -> None:
        briefing = briefing_for(self.settings, request)
        selector = SkillSelector(
            self, robot, briefing.prompt("saycan", robot.scene), "saycan.scores"
        )
        done = {None: DONE_AFFORDANCE if self.settings.affordances else 1.0}
        while True:
            affordances = briefing.skills(robot.scene) | done
            skill = selector.choose(affordances)
            if skill is None:  # The best choice is "done".
                return
            selector.execute(skill)
