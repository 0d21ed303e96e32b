"""SayCan (Ahn et al., arXiv 2204.01691).

Each step takes the skill with the best product of two things: how likely the language model finds
it as the plan's next line ("say"), and how likely it is to work in the present scene ("can").
"""

import math
import re
from importlib.resources import files

from rei_core import Scene, Skill, SkillResult, spoken
from rei_lm import Message, Prompt, read_messages
from rei_planner.affordance import affordance, all_skills
from rei_planner.methods import task_text
from rei_planner.protocol import Planner, Request, Settings
from rei_planner.robot import Robot

DONE_AFFORDANCE = 0.1
"""Stopping always works, so it is marked down, or it would win whenever the model is unsure."""

_ROOM = "In the room: "


class SayCan(Planner):
    uses_model = True

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._examples = read_messages(files("rei_planner") / "data/saycan.txt")
        if not settings.affordances:
            self._examples = tuple(
                Message(m.role, re.sub(f"^{_ROOM}.*\n", "", m.content)) for m in self._examples
            )

    def run(self, request: Request, robot: Robot) -> None:
        question = task_text(request)
        if self.settings.affordances:
            question = f"{_ROOM}{', '.join(map(spoken, robot.scene.types))}\n{question}"
        messages = (*self._examples, Message("user", question))
        while skill := self._next(Prompt(messages, _plan_so_far(robot.steps), "saycan"), robot):
            robot.execute(skill)

    def _next(self, prompt: Prompt, robot: Robot) -> Skill | None:
        """The best skill, or None for "done"."""
        can = self._affordances(robot.scene)
        names = [str(skill or "done") for skill in can]
        # A line break ends a skill's name, but nothing follows "done".
        options = [f" {skill}\n" if skill else " done" for skill in can]
        say = self.model.choose(prompt, options, [math.log(value) for value in can.values()])
        rows = zip(names, say.log_likelihoods, say.exact, can.values(), strict=True)
        keys = ("skill", "log_likelihood", "exact", "affordance")
        robot.trace("saycan.scores", [dict(zip(keys, row, strict=True)) for row in rows])
        return list(can)[say.index]

    def _affordances(self, scene: Scene) -> dict[Skill | None, float]:
        """The skills that have any chance, with that chance."""
        skills = all_skills(scene)
        if not self.settings.affordances:
            return dict.fromkeys([*skills, None], 1.0)
        can: dict[Skill | None, float] = {s: p for s in skills if (p := affordance(scene, s))}
        return can | {None: DONE_AFFORDANCE}


def _plan_so_far(steps: list[SkillResult]) -> str:
    lines = [
        f"{number}. {step.skill}\n" + ("" if step.success else f"(failed: {step.message})\n")
        for number, step in enumerate(steps, start=1)
    ]
    return f"{''.join(lines)}{len(steps) + 1}."
