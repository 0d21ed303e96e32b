"""Hierarchical planning and execution (HPE), as the REI-Bench paper describes it.

1. A high-level planner has the model break the request into subgoals, such as "heat the potato",
   and writes them into a memory bank.
2. An executor takes the subgoals in order. It sees only the active one, and chooses skills as
   SayCan does until the scene shows that the subgoal is complete.
3. If a subgoal fails, the planner shows the model the bank and the cause, and has it write the
   remaining subgoals again. This happens at most `MAX_REPLANS` times.
"""

from dataclasses import dataclass

from rei_core import BadAnswerError, NoAnswerError, Scene
from rei_lm import Prompt, grammar_of
from rei_planner.prompting.answer_formats import LineFormats, ParsedLine, list_rules, numbered_lines
from rei_planner.prompting.briefing import Briefing, briefing_for
from rei_planner.prompting.queries import SkillSelector, ask, continued
from rei_planner.protocol import Planner, Request
from rei_planner.robot import Robot

MAX_SUBGOALS = 8
MAX_STEPS_PER_SUBGOAL = 12
MAX_FAILURES_PER_SUBGOAL = 2
MAX_REPLANS = 2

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
"""The lines that the model may write, each with the key by which `_is_complete` checks it."""


@dataclass
class _BankEntry:
    """A subgoal in the memory bank. Its status is pending, active, done or failed."""

    subgoal: ParsedLine
    status: str = "pending"


class Hpe(Planner):
    """Plans subgoals, executes them one by one, and plans again if one fails."""

    uses_model = True

    def run(self, request: Request, robot: Robot) -> None:
        briefing = briefing_for(self.settings, request)
        prompt = briefing.prompt("hpe", robot.scene)
        bank: list[_BankEntry] = []
        for _ in range(1 + MAX_REPLANS):
            subgoals = self._write_subgoals(prompt, briefing, robot)
            bank = [entry for entry in bank if entry.status != "pending"]
            bank += [_BankEntry(subgoal) for subgoal in subgoals]
            if not (failure := self._execute_pending(bank, briefing, robot)):
                return
            prompt = continued(
                prompt,
                "\n".join(f"{n}. {subgoal.text}" for n, subgoal in enumerate(subgoals, start=1)),
                "".join(f"{entry.status}: {entry.subgoal.text}\n" for entry in bank)
                + f"It failed because {failure}. Write the subgoals that are left.",
            )
        raise NoAnswerError(f"the last subgoals failed too: {failure}")

    def _write_subgoals(self, prompt: Prompt, briefing: Briefing, robot: Robot) -> list[ParsedLine]:
        formats = LineFormats(_SUBGOALS, briefing.things(robot.scene))
        rules = list_rules(lambda _: "subgoal", MAX_SUBGOALS) | formats.rules("subgoal")

        def read(text: str) -> list[ParsedLine]:
            if len(lines := numbered_lines(text)) > MAX_SUBGOALS:
                raise BadAnswerError(f"there may be only {MAX_SUBGOALS} subgoals")
            return [formats.read(line) for _, line in lines]

        return ask(self.model, robot, prompt, grammar_of("line1", rules), read)

    def _execute_pending(self, bank: list[_BankEntry], briefing: Briefing, robot: Robot) -> str:
        """Executes the pending subgoals in order. Returns why one failed, or an empty string."""

        def mark(entry: _BankEntry, status: str) -> None:
            entry.status = status
            robot.trace("hpe.bank", [{"subgoal": e.subgoal.text, "status": e.status} for e in bank])

        for entry in (entry for entry in bank if entry.status == "pending"):
            mark(entry, "active")
            failure = self._execute_subgoal(entry.subgoal, briefing, robot)
            mark(entry, "failed" if failure else "done")
            if failure:
                return failure
        return ""

    def _execute_subgoal(self, subgoal: ParsedLine, briefing: Briefing, robot: Robot) -> str:
        """Chooses skills until the subgoal is complete. Returns why not, or an empty string."""
        selector = SkillSelector(self, robot, briefing.executor_prompt(subgoal.text), "hpe.scores")
        while not _is_complete(subgoal, robot.scene):
            failed = [step for step in selector.steps if not step.success]
            if len(failed) == MAX_FAILURES_PER_SUBGOAL:
                return failed[-1].message or "its steps did not work"
            if len(selector.steps) == MAX_STEPS_PER_SUBGOAL:
                return f"{MAX_STEPS_PER_SUBGOAL} steps did not complete it"
            if not (affordances := briefing.skills(robot.scene)):
                return "no skill can work"
            if skill := selector.choose(affordances):
                selector.execute(skill)
        return ""


def _is_complete(subgoal: ParsedLine, scene: Scene) -> bool:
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
