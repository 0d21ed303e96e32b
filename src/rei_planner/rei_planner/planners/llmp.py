"""LLM+P (arXiv 2304.11477).

The model only translates the request into a PDDL goal. The domain is fixed, the objects and the
initial state come from the scene, and a classical planner finds the plan.
"""

import re

from rei_core import BadAnswerError, NoAnswerError, Scene, spoken
from rei_lm import grammar_of
from rei_planner.pddl import solver
from rei_planner.pddl.problem import Atom, Problem, problem_for_atoms
from rei_planner.prompting.answer_formats import Forms
from rei_planner.prompting.briefing import briefing_for
from rei_planner.prompting.queries import ask
from rei_planner.protocol import Planner, Request, Settings
from rei_planner.robot import Robot

MAX_ATOMS = 4
"""The search is exhaustive, so the size of a goal is bounded."""

_ATOMS = {
    "(within {pickupable} {receptacle})": "within",
    "(sliced {sliceable})": "sliced",
    "(on {toggleable})": "on",
    "(visible {toggleable})": "visible",
    **{f"({name} {{pickupable}})": name for name in ("heated", "cooled", "cleaned", "holding")},
}
_GOAL = re.compile(r"\(\s*:goal\s*(?:\(\s*and\b)?((?:\s*\([^()]*\))+)\s*\)", re.IGNORECASE)


class LlmP(Planner):
    uses_model = True

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        solver.solver_path()

    def run(self, request: Request, robot: Robot) -> None:
        briefing = briefing_for(self.settings, request)
        prompt = briefing.prompt("llmp", robot.scene)
        forms = Forms(_ATOMS, briefing.things(robot.scene), _symbol)
        more = ' (" " atom)?' * (MAX_ATOMS - 1)
        grammar = grammar_of(f'"(:goal (and " atom{more} "))"', forms.rules("atom"))

        def read(text: str) -> list[Atom]:
            robot.trace("pddl.goal", text)
            goal = _atoms(text, forms)
            try:
                _solved(goal, robot.scene)
            except NoAnswerError as error:
                raise BadAnswerError(str(error)) from None
            return goal

        goal = ask(self.model, robot, prompt, grammar, read)
        while True:
            problem, plan = _solved(goal, robot.scene)
            robot.trace("pddl.problem", problem.text)
            if not plan or robot.execute(*problem.skills(plan))[-1].success:
                return


def _symbol(object_type: str) -> str:
    return "-".join(re.findall(r"\w+", spoken(object_type)))


def _atoms(text: str, forms: Forms) -> list[Atom]:
    if not (match := _GOAL.search(text)):
        raise BadAnswerError("the answer has no goal in the form (:goal (and (...) (...)))")
    phrases = [forms.read(f"({part.strip()})") for part in re.findall(r"\((.*?)\)", match[1], re.S)]
    if len(phrases) > MAX_ATOMS:
        raise BadAnswerError(f"a goal may have only {MAX_ATOMS} parts")
    return list(dict.fromkeys((phrase.verb, *phrase.things) for phrase in phrases))


def _solved(goal: list[Atom], scene: Scene) -> tuple[Problem, solver.Plan]:
    problem = problem_for_atoms(goal, scene)
    if (plan := solver.solve(problem.text)) is None:
        raise NoAnswerError("no plan reaches that goal")
    return problem, plan
