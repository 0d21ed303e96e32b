"""Classical planning with no language model. It is the planner `symbolic`, and also `oracle`.

1. The structured goal and the scene become a PDDL problem.
2. Fast Downward finds a shortest plan, which is executed until a skill fails.
3. This repeats from the new scene until the goal holds.

The goal comes from the resolver, or for `oracle` from the data set.
"""

from collections.abc import Collection

from rei_core import (
    Action,
    ActionRequest,
    Failure,
    Goal,
    NoAnswerError,
    Scene,
    SceneObject,
    Skill,
    spoken,
)
from rei_planner.pddl import solver
from rei_planner.pddl.problem import Atom, Problem, narrowed, problem_for, problem_for_atoms
from rei_planner.protocol import Planner, Request, Settings
from rei_planner.robot import Robot

_PREDICATES = {
    "pick_up": "holding",
    "bring": "holding",
    "clean": "cleaned",
    "heat": "heated",
    "cool": "cooled",
    "cut": "sliced",
}
"""The predicate that each action makes true of its target. To bring something is only to hold it,
because the simulators have no people to hand it to.
"""
_SKILLS = {
    "go": Action.FIND,
    "find": Action.FIND,
    "open": Action.OPEN,
    "close": Action.CLOSE,
    "switch_on": Action.TURN_ON,
    "switch_off": Action.TURN_OFF,
}
"""The actions that need no search, because one skill does them once the object is found."""


class Symbolic(Planner):
    """Plans, executes, and plans again from the new scene until the request's goal holds.

    If the request has no goal, its structured requests are carried out one after another.
    """

    uses_goal = True

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        solver.solver_path()  # This raises now, and not in every task, if it is not installed.

    def run(self, request: Request, robot: Robot) -> None:
        if request.goal:
            chosen = {one for step in request.requests for one in (*step.target, *step.destination)}
            _reach_goal(request.goal, chosen, robot)
            return
        if not request.requests:
            raise NoAnswerError("the instruction has no structured goal")
        for step in request.requests:
            _refuse_if_impossible(step, robot.scene)
        for step in request.requests:
            for object_id in step.target or step.destination:
                _carry_out(step, object_id, robot)


def _reach_goal(goal: Goal, chosen: Collection[str], robot: Robot) -> None:
    while not goal.holds(narrowed(robot.scene, chosen)):
        if not _execute(problem_for(goal, robot.scene, chosen), robot):
            raise NoAnswerError("no plan reaches the goal")


def _refuse_if_impossible(step: ActionRequest, scene: Scene) -> None:
    """Raises `NoAnswerError` for a request that no skill can do, before the robot moves."""
    if step.condition:
        raise NoAnswerError(f'it cannot wait or tell "{step.condition}"')
    if step.missing:
        raise NoAnswerError(f"there is no {spoken(step.missing[0])} here")
    places = bool(_destination(step, scene)) and step.action in ("put", "discard")
    if not (step.target or step.destination) or not (
        places or step.action in _PREDICATES | _SKILLS
    ):
        raise NoAnswerError(f'it has no skill for "{step.text}"')


def _destination(step: ActionRequest, scene: Scene) -> SceneObject | None:
    bins = scene.of_type("GarbageCan") if step.action == "discard" else []
    return next(filter(None, [*map(scene.get, step.destination), *bins]), None)


def _carry_out(step: ActionRequest, object_id: str, robot: Robot) -> None:
    """Does one structured request to one object, or to a slice of it if it has been cut."""
    scene = robot.scene
    pieces = (thing for thing in scene.objects if thing.id.rpartition("|")[0] == object_id)
    if not (thing := scene.get(object_id) or next(pieces, None)):
        raise NoAnswerError(f"{object_id} is no longer here")
    if step.action in _SKILLS:
        actions = dict.fromkeys((Action.FIND, _SKILLS[step.action]))
        last = robot.execute(*(Skill(action, thing.type, thing.id) for action in actions))[-1]
        if last.failure not in (None, Failure.ALREADY):
            raise NoAnswerError(last.message)
        return
    place = None if step.action in _PREDICATES else _destination(step, scene)
    atom: Atom = (
        ("within", thing.type, place.type) if place else (_PREDICATES[step.action], thing.type)
    )
    before = len(robot.steps)
    _execute(problem_for_atoms([atom], scene, {thing.id, *([place.id] if place else [])}), robot)
    if failed := [result for result in robot.steps[before:] if not result.success]:
        raise NoAnswerError(failed[0].message)


def _execute(problem: Problem, robot: Robot) -> bool:
    """Solves a problem and carries the plan out. Returns whether the plan had any step."""
    robot.trace("pddl.problem", problem.text)
    if plan := solver.solve(problem.text):
        robot.execute(*problem.skills(plan))
    return bool(plan)
