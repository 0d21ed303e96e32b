"""LLM+P (arXiv 2304.11477).

1. The model translates the request into a PDDL goal, such as `(:goal (and (heated potato) (within
   potato sink)))`. It does no planning itself.
2. The goal becomes a PDDL problem in the fixed domain of `data/domain.pddl`.
3. A classical planner, Fast Downward, finds a shortest plan.
4. The plan is executed as skills. If one fails, steps 2 to 4 repeat from the new scene.

In the paper, the model writes the whole problem from a description of the scene. Here the objects
and the initial state come from the scene itself.
"""

import re

from rei_core import BadAnswerError, NoAnswerError, Scene, spoken
from rei_lm import grammar_of
from rei_planner.pddl import solver
from rei_planner.pddl.problem import Atom, Problem, problem_for_atoms
from rei_planner.prompting.answer_formats import LineFormats
from rei_planner.prompting.briefing import briefing_for
from rei_planner.prompting.queries import ask
from rei_planner.protocol import Planner, Request, Settings
from rei_planner.robot import Robot

MAX_ATOMS = 4
"""The most atoms that a goal may have. The search is exhaustive, so goals must be small."""

_ATOMS = {
    "(within {pickupable} {receptacle})": "within",
    "(sliced {sliceable})": "sliced",
    "(on {toggleable})": "on",
    "(visible {toggleable})": "visible",
    **{f"({name} {{pickupable}})": name for name in ("heated", "cooled", "cleaned", "holding")},
}
_GOAL = re.compile(r"\(\s*:goal\s*(?:\(\s*and\b)?((?:\s*\([^()]*\))+)\s*\)", re.IGNORECASE)


class LlmP(Planner):
    """Has the model write a PDDL goal, and Fast Downward plan for it."""

    uses_model = True

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        solver.solver_path()  # This raises now, and not in every task, if it is not installed.

    def run(self, request: Request, robot: Robot) -> None:
        briefing = briefing_for(self.settings, request)
        prompt = briefing.prompt("llmp", robot.scene)
        formats = LineFormats(_ATOMS, briefing.things(robot.scene), _pddl_name)
        more = ' (" " atom)?' * (MAX_ATOMS - 1)
        grammar = grammar_of(f'"(:goal (and " atom{more} "))"', formats.rules("atom"))

        def read(text: str) -> list[Atom]:
            robot.trace("pddl.goal", text)
            goal = _parse_goal(text, formats)
            try:
                _solve(goal, robot.scene)
            except NoAnswerError as error:
                raise BadAnswerError(str(error)) from None
            return goal

        goal = ask(self.model, robot, prompt, grammar, read)
        while True:
            problem, plan = _solve(goal, robot.scene)
            robot.trace("pddl.problem", problem.text)
            if not plan or robot.execute(*problem.skills(plan))[-1].success:
                return


def _pddl_name(object_type: str) -> str:
    return "-".join(re.findall(r"\w+", spoken(object_type)))


def _parse_goal(text: str, formats: LineFormats) -> list[Atom]:
    if not (match := _GOAL.search(text)):
        raise BadAnswerError("the answer has no goal in the form (:goal (and (...) (...)))")
    parsed = [
        formats.read(f"({part.strip()})") for part in re.findall(r"\((.*?)\)", match[1], re.S)
    ]
    if len(parsed) > MAX_ATOMS:
        raise BadAnswerError(f"a goal may have only {MAX_ATOMS} parts")
    return list(dict.fromkeys((line.verb, *line.things) for line in parsed))


def _solve(goal: list[Atom], scene: Scene) -> tuple[Problem, solver.Plan]:
    """Returns the PDDL problem and its plan, or raises `NoAnswerError` if it has none."""
    problem = problem_for_atoms(goal, scene)
    if (plan := solver.solve(problem.text)) is None:
        raise NoAnswerError("no plan reaches that goal")
    return problem, plan
