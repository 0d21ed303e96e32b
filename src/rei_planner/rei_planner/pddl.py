"""A goal and a scene as a PDDL problem, and a PDDL plan as skills."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rei_core import Action, Goal, NoAnswerError, Scene, SceneObject, Skill, TaskType, rules, spoken

_APPLIANCES = {
    TaskType.HEAT: ("Microwave",),
    TaskType.COOL: ("Fridge",),
    TaskType.CLEAN: ("SinkBasin", "Faucet"),
}
_KINDS = {"Microwave": "microwave", "Fridge": "fridge", "SinkBasin": "sink", "Faucet": "faucet"}
_FLAGS = (
    *("pickupable", "receptacle", "openable", "toggleable", "sliceable"),
    *("closed", "heated", "cooled", "cleaned", "sliced"),
)


@dataclass(frozen=True)
class Problem:
    """A problem cut down to the things that matter, which are named by their role.

    Tasks of one shape so get the same text, and the solver's cache answers nearly all of them.
    """

    text: str
    things: dict[str, SceneObject]
    by_instance: bool

    def skills(self, plan: Sequence[Sequence[str]]) -> list[Skill]:
        steps = ((Action(name.replace("-", " ")), self.things[first]) for name, first, *_ in plan)
        return [Skill(do, thing.type, thing.id if self.by_instance else "") for do, thing in steps]


def problem_for(goal: Goal, scene: Scene) -> Problem:
    roles = _cast(goal, scene)
    names: dict[str, str] = {}
    for role, thing in roles.items():
        names.setdefault(thing.id, role)
    for thing in roles.values():
        for holder in scene.holders(thing):
            if holder.openable:
                names.setdefault(holder.id, f"holder{len(names)}")
    if scene.held and scene.held not in names:
        names[scene.held] = "burden"
        spare = (o for o in scene.objects if o.receptacle and not o.openable and not o.pickupable)
        if surface := min(spare, key=lambda thing: thing.distance, default=None):
            names.setdefault(surface.id, "surface")
    wanted = _wanted(goal, {role: names[thing.id] for role, thing in roles.items()})
    text = (
        "(define (problem task) (:domain household)\n"
        f"  (:objects {' '.join(names.values())})\n"
        f"  (:init {' '.join(_facts(scene, names))})\n"
        f"  (:goal (and {' '.join(wanted)} (tidy))))\n"
    )
    # Skills that name only a type cannot tell the second of two from the one just put down.
    by_instance = goal.task_type is TaskType.PLACE_TWO
    return Problem(text, {name: scene[object_id] for object_id, name in names.items()}, by_instance)


def _cast(goal: Goal, scene: Scene) -> dict[str, SceneObject]:
    """The instance for each role: one that has its part already, or else the one `find` takes."""

    def choices(object_type: str) -> list[SceneObject]:
        found = rules.instances(scene, Skill(Action.FIND, object_type))
        if not found:
            raise NoAnswerError(f"there is no {spoken(object_type)} here")
        return found

    targets = sorted(choices(goal.target), key=lambda thing: thing.id != scene.held)
    roles = {"target": targets[0]}
    if goal.task_type is TaskType.PLACE_TWO:
        if len(targets) < 2 and not goal.sliced:
            raise NoAnswerError(f"there is only one {spoken(goal.target)} here")
        # One that is to be sliced gives the second piece too, once it has been.
        if targets[0].sliced or not goal.sliced:
            roles["second"] = targets[min(1, len(targets) - 1)]
    others = {role: getattr(goal, role) for role in goal.task_type.roles[1:]}
    others |= {_KINDS[name]: name for name in _APPLIANCES.get(goal.task_type, ())}
    for role, object_type in others.items():
        holders = {holder.id for thing in roles.values() for holder in scene.holders(thing)}
        free = [thing for thing in choices(object_type) if thing is not roles["target"]]
        if not free:
            raise NoAnswerError(f"there is no second {spoken(object_type)} here")
        roles[role] = min(free, key=lambda thing: thing.id not in holders)
    return roles


def _facts(scene: Scene, names: dict[str, str]) -> Iterator[str]:
    yield f"(holding {names[scene.held]})" if scene.held else "(hand-empty)"
    for object_id, name in names.items():
        thing = scene[object_id]
        yield from (f"({flag} {name})" for flag in _FLAGS if getattr(thing, flag))
        if thing.is_on:
            yield f"(on {name})"
        if thing.type in _KINDS:
            yield f"({_KINDS[thing.type]} {name})"
        if holder := next((h for h in scene.holders(thing) if h.id in names), None):
            yield f"(in {name} {names[holder.id]})"


def _wanted(goal: Goal, name: dict[str, str]) -> Iterator[str]:
    for target in (name[role] for role in ("target", "second") if role in name):
        if goal.sliced:
            yield f"(sliced {target})"
        if goal.task_type.flag:
            yield f"({goal.task_type.flag} {target})"
        if goal.lamp:
            yield f"(holding {target}) (on {name['lamp']}) (visible {name['lamp']})"
        elif goal.container:
            container = name["container"]
            yield f"(in {target} {container}) (within {container} {name['destination']})"
        else:
            yield f"(within {target} {name['destination']})"
