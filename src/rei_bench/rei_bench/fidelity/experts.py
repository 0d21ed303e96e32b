"""Plays ALFRED's expert plans in the embedded simulator, complete and with a step left out."""

from collections.abc import Iterator, Mapping, Sequence

from rei_bench.fidelity.metric import Metric
from rei_core import Action, Goal, Scene, Skill, TaskType
from rei_data import Task
from rei_data.sources import Trial, parse_id
from rei_sim import EmbeddedSimulator

_ACTIONS = {
    "PickupObject": Action.PICK_UP,
    "PutObject": Action.PUT_DOWN,
    "OpenObject": Action.OPEN,
    "CloseObject": Action.CLOSE,
    "ToggleObjectOn": Action.TURN_ON,
    "ToggleObjectOff": Action.TURN_OFF,
    "SliceObject": Action.SLICE,
}


def measure(tasks: Sequence[Task], trials: Mapping[str, Trial]) -> list[Metric]:
    """Returns how often a complete plan succeeds, and how often one that lacks a step fails."""
    whole = Metric("expert plans that succeed", 0.98)
    cut = Metric("expert plans that fail with a needed step left out", 0.98)
    for task in tasks:
        plan = expert_skills(trials[task.trial])
        whole.count(reaches(task.goal, task.scene, plan), task.id)
        if not task.goal.holds(task.scene):
            for index in _needed(task.goal, plan):
                reached = reaches(task.goal, task.scene, plan[:index] + plan[index + 1 :])
                cut.count(not reached, f"{task.id} without step {index + 1}, {plan[index]}")
    return [whole, cut]


def reaches(goal: Goal, scene: Scene, plan: Sequence[Skill]) -> bool:
    """Returns whether the goal holds after the plan has been executed in the scene."""
    simulator = EmbeddedSimulator()
    simulator.reset(scene)
    for skill in plan:
        simulator.execute(skill)
    return goal.holds(simulator.scene)


def expert_skills(trial: Trial) -> list[Skill]:
    """Returns the expert's actions as skills on object types, with a `find` before each subgoal."""
    skills = []
    for index, high in enumerate(step.planner_action for step in trial.plan.high_pddl):
        interactions = [
            Skill(_ACTIONS[low.api_action.action], parse_id(low.api_action.object_id)[0])
            for low in trial.plan.low_actions
            if low.high_idx == index and low.api_action.action in _ACTIONS
        ]
        fetching = high.action in ("PickupObject", "SliceObject")
        goal = high.coordinate_object_id if fetching else high.coordinate_receptacle_object_id
        if interactions and goal:
            skills += [Skill(Action.FIND, goal[0].removesuffix("Sliced")), *interactions]
    return skills


def _needed(goal: Goal, plan: Sequence[Skill]) -> Iterator[int]:
    """Yields the indices of steps without which this plan cannot reach the goal in AI2-THOR."""

    def places(action: Action, object_type: str) -> list[int]:
        return [index for index, skill in enumerate(plan) if skill == Skill(action, object_type)]

    yield from places(Action.PICK_UP, goal.target)[:1]
    if goal.sliced:
        yield from places(Action.SLICE, goal.target)[:1]
    switch = {TaskType.HEAT: "Microwave", TaskType.CLEAN: "Faucet", TaskType.EXAMINE: goal.lamp}
    yield from places(Action.TURN_ON, switch.get(goal.task_type, ""))[:1]
    puts = places(Action.PUT_DOWN, goal.target)
    # With the fridge as the destination, closing it at the end cools the object anyway.
    if goal.task_type is TaskType.COOL and goal.destination != "Fridge" and puts:
        yield from [index for index in places(Action.CLOSE, "Fridge") if index > puts[0]][:1]
    yield from puts[-1:]
    yield from places(Action.PUT_DOWN, goal.container)[-1:]
