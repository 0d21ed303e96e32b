"""Hierarchical planning and execution, as the REI-Bench paper describes it.

A planner writes subgoals into a memory bank. An executor, which sees only the active subgoal,
picks skills until the scene shows that it is complete. When one fails, the planner reads the bank
and writes the rest anew.
"""

from dataclasses import dataclass

from rei_core import BadAnswerError, NoAnswerError, Scene
from rei_lm import Prompt, grammar_of
from rei_planner.prompting.answer_formats import Forms, Phrase, list_rules, numbered_lines
from rei_planner.prompting.briefing import Briefing, briefing_for
from rei_planner.prompting.queries import Stepper, ask, continued
from rei_planner.protocol import Planner, Request
from rei_planner.robot import Robot

MAX_SUBGOALS = 8
SUBGOAL_STEPS = 12
SUBGOAL_FAILURES = 2
REPLANS = 2

_SUBGOALS = {
    "get the {pickupable}": "get",
    "slice the {sliceable}": "sliced",
    "heat the {pickupable}": "heated",
    "cool the {pickupable}": "cooled",
    "clean the {pickupable}": "cleaned",
    "put the {pickupable} in the {receptacle}": "put",
    "put the {pickupable} on the {receptacle}": "put",
    "turn on the {toggleable}": "turn on",
}


@dataclass
class _Entry:
    subgoal: Phrase
    status: str = "pending"


class Hpe(Planner):
    uses_model = True

    def run(self, request: Request, robot: Robot) -> None:
        briefing = briefing_for(self.settings, request)
        prompt = briefing.prompt("hpe", robot.scene)
        bank: list[_Entry] = []
        for _ in range(1 + REPLANS):
            subgoals = self._plan(prompt, briefing, robot)
            bank = [entry for entry in bank if entry.status != "pending"]
            bank += [_Entry(subgoal) for subgoal in subgoals]
            if not (failure := self._work_through(bank, briefing, robot)):
                return
            prompt = continued(
                prompt,
                "\n".join(f"{n}. {subgoal.text}" for n, subgoal in enumerate(subgoals, start=1)),
                "".join(f"{entry.status}: {entry.subgoal.text}\n" for entry in bank)
                + f"It failed because {failure}. Write the subgoals that are left.",
            )
        raise NoAnswerError(f"the last subgoals failed too: {failure}")

    def _plan(self, prompt: Prompt, briefing: Briefing, robot: Robot) -> list[Phrase]:
        forms = Forms(_SUBGOALS, briefing.things(robot.scene))
        rules = list_rules(lambda _: "subgoal", MAX_SUBGOALS) | forms.rules("subgoal")

        def read(text: str) -> list[Phrase]:
            if len(lines := numbered_lines(text)) > MAX_SUBGOALS:
                raise BadAnswerError(f"there may be only {MAX_SUBGOALS} subgoals")
            return [forms.read(line) for _, line in lines]

        return ask(self.model, robot, prompt, grammar_of("line1", rules), read)

    def _work_through(self, bank: list[_Entry], briefing: Briefing, robot: Robot) -> str:
        """Why a subgoal failed, or nothing."""

        def mark(entry: _Entry, status: str) -> None:
            entry.status = status
            robot.trace("hpe.bank", [{"subgoal": e.subgoal.text, "status": e.status} for e in bank])

        for entry in (entry for entry in bank if entry.status == "pending"):
            mark(entry, "active")
            failure = self._execute(entry.subgoal, briefing, robot)
            mark(entry, "failed" if failure else "done")
            if failure:
                return failure
        return ""

    def _execute(self, subgoal: Phrase, briefing: Briefing, robot: Robot) -> str:
        plan = Stepper(self, robot, briefing.executor_prompt(subgoal.text), "hpe.scores")
        while not _complete(subgoal, robot.scene):
            failed = [step for step in plan.steps if not step.success]
            if len(failed) == SUBGOAL_FAILURES:
                return failed[-1].message or "its steps did not work"
            if len(plan.steps) == SUBGOAL_STEPS:
                return f"{SUBGOAL_STEPS} steps did not complete it"
            if not (can := briefing.skills(robot.scene)):
                return "no skill can work"
            plan.step(can)
        return ""


def _complete(subgoal: Phrase, scene: Scene) -> bool:
    things = scene.of_type(subgoal.things[0])
    held = [thing for thing in things if thing.id == scene.held]
    if subgoal.verb == "put":
        return not held and any(scene.is_in(t, scene.of_type(subgoal.things[1])) for t in things)
    if subgoal.verb == "turn on":
        return any(thing.is_on and thing.visible for thing in things)
    if subgoal.verb == "sliced":
        return any(thing.sliced for thing in things)
    # What has been heated, cooled or cleaned must be back in the hand.
    return any(subgoal.verb == "get" or getattr(thing, subgoal.verb) for thing in held)
