"""DAG-Plan (arXiv 2406.09953), adapted from two arms to a robot with one hand.

1. The model breaks the request into subtasks, each of which may depend on others, as in "2. put the
   mug in the sink (after 1)".
2. The graph is validated. It must have no cycle, and an object can be put somewhere only after it
   has been picked up.
3. The subtasks whose dependencies are done are the candidates. Those that the state of the hand
   allows are feasible.
4. The feasible subtask with the lowest cost, which is the distance to go, is executed. Steps 3 and
   4 repeat until no subtask is left.
5. If a subtask fails, the model is told why and writes a new graph, at most `MAX_REPLANS` times.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from rei_core import Action, BadAnswerError, Failure, NoAnswerError, Scene, Skill, rules, spoken
from rei_lm import grammar_of, one_of
from rei_planner.prompting.answer_formats import LineFormats, list_rules, numbered_lines
from rei_planner.prompting.briefing import briefing_for
from rei_planner.prompting.queries import ask, continued
from rei_planner.protocol import Planner, Request
from rei_planner.robot import Robot

MAX_NODES = 14
MAX_REPLANS = 2

_SUBTASKS = {
    "put the {pickupable} in the {receptacle}": Action.PUT_DOWN,
    "put the {pickupable} on the {receptacle}": Action.PUT_DOWN,
    **{
        f"{action} the {{{flag}}}": action
        for action, flag in rules.CAPABILITY.items()
        if action is not Action.PUT_DOWN
    },
}
_AFTER = re.compile(r"\s*\(after:?((?:[ ,]|and|\d{1,3}\b)+)\)$", re.IGNORECASE)


@dataclass(frozen=True)
class _Node:
    """One subtask of the graph."""

    number: int
    text: str
    skill: Skill
    place: str
    """The object type that the robot must go to."""
    after: frozenset[int]
    """The numbers of the subtasks that must be done first."""


class DagPlan(Planner):
    """Has the model write a dependency graph of subtasks, and executes the cheapest ready one."""

    uses_model = True

    def run(self, request: Request, robot: Robot) -> None:
        briefing = briefing_for(self.settings, request)
        prompt = briefing.prompt("dag", robot.scene)
        for _ in range(1 + MAX_REPLANS):
            formats = LineFormats(_SUBTASKS, briefing.things(robot.scene))
            grammar = grammar_of(
                "line1", list_rules(_line_grammar, MAX_NODES) | formats.rules("subtask")
            )
            graph = ask(
                self.model,
                robot,
                prompt,
                grammar,
                lambda text: _parse_graph(text, formats, robot.scene),  # noqa: B023
            )
            rows = [{"id": n.number, "subtask": n.text, "after": sorted(n.after)} for n in graph]
            robot.trace("dag.graph", rows)
            done: list[_Node] = []
            if not (failure := self._execute_graph(graph, done, robot)):
                return
            prompt = continued(
                prompt,
                "\n".join(_as_line(node) for node in graph),
                f"Done: {'; '.join(node.text for node in done) or 'nothing'}.\n"
                f"Failed: {failure}.\nWrite a new graph for what is left.",
            )
        raise NoAnswerError(f"the last graph failed too: {failure}")

    def _execute_graph(self, graph: Sequence[_Node], done: list[_Node], robot: Robot) -> str:
        """Executes the subtasks, and appends each finished one to `done`.

        Returns why the graph could not be finished, or an empty string.
        """
        while left := [node for node in graph if node not in done]:
            ready = [node for node in left if node.after <= {other.number for other in done}]
            costs = {n: _cost(n, robot.scene) for n in ready if _is_feasible(n, left, robot.scene)}
            robot.trace("dag.ready", [{"id": n.number, "cost": costs.get(n)} for n in ready])
            if not costs:
                return f"the hand is not in a state to {ready[0].text}"
            node = min(costs, key=costs.__getitem__)
            if failure := self._execute_subtask(node, robot):
                return f"could not {node.text}: {failure}"
            done.append(node)
        return ""

    def _execute_subtask(self, node: _Node, robot: Robot) -> str:
        """Goes to the subtask's place and executes its skill.

        With affordances, it first opens any door that is in the way. Returns why it failed, or an
        empty string.
        """
        putting, going = node.skill.action is Action.PUT_DOWN, Skill(Action.FIND, node.place)
        there = any(thing.visible for thing in rules.instances(robot.scene, going)[:1])
        if (robot.scene.place != node.place if putting else not there) and (
            failure := robot.execute(going)[0].message
        ):
            return failure
        while self.settings.affordances and (door := _blocking_door(node, robot.scene)):
            if not (opened := robot.execute(Skill(Action.OPEN, door))[0]).success:
                return opened.message
        if rules.predict_result(robot.scene, node.skill).failure is Failure.ALREADY:
            return ""
        result = robot.execute(node.skill)[0]
        return "" if result.success else result.message or "it did not work"


def _line_grammar(number: int) -> str:
    """Returns the grammar of one line: a subtask, which may depend on up to two earlier ones."""
    earlier = one_of(map(str, range(1, number)))
    return "subtask" + (f' (" (after " {earlier} (", " {earlier})? ")")?' if number > 1 else "")


def _as_line(node: _Node) -> str:
    after = f" (after {', '.join(map(str, sorted(node.after)))})" if node.after else ""
    return f"{node.number}. {node.text}{after}"


def _parse_graph(text: str, formats: LineFormats, scene: Scene) -> list[_Node]:
    """Parses the model's answer, and raises `BadAnswerError` unless it is a valid graph."""
    nodes: dict[int, _Node] = {}
    for number, line in numbered_lines(text):
        if number in nodes or len(nodes) == MAX_NODES:
            raise BadAnswerError(
                f"there may be {MAX_NODES} subtasks, each with a number of its own"
            )
        waits = _AFTER.search(line)
        after = frozenset(map(int, re.findall(r"\d+", waits[1] if waits else "")))
        verb, things, words = formats.read(_AFTER.sub("", line))
        nodes[number] = _Node(number, words, Skill(Action(verb), things[0]), things[-1], after)
    if unknown := {n for node in nodes.values() for n in node.after} - nodes.keys():
        raise BadAnswerError(f"there is no subtask {min(unknown)} to wait for")
    try:
        TopologicalSorter({number: node.after for number, node in nodes.items()}).prepare()
    except CycleError:
        raise BadAnswerError("the subtasks wait for each other in a circle") from None
    graph = list(nodes.values())
    for node in graph:
        taken = {n.skill for n in _ancestors(node, graph)} | {
            Skill(Action.PICK_UP, _held_type(scene))
        }
        name = node.skill.object_type
        if node.skill.action is Action.PUT_DOWN and Skill(Action.PICK_UP, name) not in taken:
            raise BadAnswerError(
                f"subtask {node.number} must wait for a pick up of the {spoken(name)}"
            )
    return graph


def _ancestors(node: _Node, graph: Sequence[_Node]) -> set[_Node]:
    """Returns every subtask that a node depends on, directly or through others."""
    found, new = set[_Node](), {node}
    while new := {n for n in graph if any(n.number in later.after for later in new)} - found:
        found |= new
    return found


def _is_feasible(node: _Node, left: Sequence[_Node], scene: Scene) -> bool:
    """Returns whether the state of the one hand allows a subtask now."""
    if node.skill.action is Action.PUT_DOWN:
        return _held_type(scene) == node.skill.object_type
    if node.skill.action is not Action.PICK_UP:
        return True
    # Picking an object up is a dead end if another must be picked up before it can be put down.
    releases = [n for n in left if n.skill == Skill(Action.PUT_DOWN, node.skill.object_type)]
    blocked = [
        any(n.skill.action is Action.PICK_UP and n != node for n in _ancestors(release, left))
        for release in releases
    ]
    return not scene.held and not (blocked and all(blocked))


def _cost(node: _Node, scene: Scene) -> float:
    """Returns the distance to the nearest object at which the subtask can be done."""
    return min((thing.distance for thing in scene.of_type(node.place)), default=0.0)


def _blocking_door(node: _Node, scene: Scene) -> str:
    """Returns the type of the outermost closed object that blocks a skill, or an empty string."""
    result = rules.predict_result(scene, node.skill)
    if result.failure is not Failure.CLOSED:
        return ""
    thing = scene[result.object_id]
    return [other for other in (thing, *scene.holders(thing)) if other.closed][-1].type


def _held_type(scene: Scene) -> str:
    return scene[scene.held].type if scene.held else ""
