"""Converts a goal and a scene to a PDDL problem, and a PDDL plan to skills."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from rei_core import Action, Goal, NoAnswerError, Scene, SceneObject, Skill, TaskType, rules, spoken

Atom = tuple[str, ...]
"""A predicate followed by the object types that it applies to, as in `("heated", "Potato")`."""

_APPLIANCES = {
    "heated": ("Microwave",),
    "cooled": ("Fridge",),
    "cleaned": ("SinkBasin", "Faucet"),
}
_KINDS = {"Microwave": "microwave", "Fridge": "fridge", "SinkBasin": "sink", "Faucet": "faucet"}
_FLAGS = (
    *("pickupable", "receptacle", "openable", "toggleable", "sliceable"),
    *("closed", "heated", "cooled", "cleaned", "sliced"),
)


@dataclass(frozen=True)
class Problem:
    """A PDDL problem with only the objects that matter, named by their role, such as `target`.

    Tasks of the same shape therefore have the same text, and the solver's cache answers nearly all
    of them.
    """

    text: str
    things: dict[str, SceneObject]
    """The scene's object for each name in the text."""
    by_instance: bool
    """Whether skills name the very object by its id, and not only its type."""

    def skills(self, plan: Sequence[Sequence[str]]) -> list[Skill]:
        """Converts a plan to skills. Each action's first argument is the object of its skill."""
        steps = ((Action(name.replace("-", " ")), self.things[first]) for name, first, *_ in plan)
        return [Skill(do, thing.type, thing.id if self.by_instance else "") for do, thing in steps]


def problem_for(goal: Goal, scene: Scene, chosen: Collection[str] = ()) -> Problem:
    """Returns the problem of reaching a goal from a scene.

    `chosen` has the ids of objects that must be used, in place of any other of their types.

    Raises:
        NoAnswerError: The scene lacks an object that the goal needs.
    """
    allowed = narrowed(scene, chosen)
    targets = _instances(allowed, goal.target)
    roles = {"target": targets[0]}
    if two := goal.task_type is TaskType.PLACE_TWO:
        if len(targets) < 2 and not goal.sliced:
            raise NoAnswerError(f"there is only one {spoken(goal.target)} here")
        # If the target is still to be sliced, its slices will supply the second piece, in a later
        # plan.
        if targets[0].sliced or not goal.sliced:
            roles["second"] = targets[min(1, len(targets) - 1)]
    others = {role: getattr(goal, role) for role in goal.task_type.roles[1:]}
    _assign_roles(roles, others | _appliances([goal.task_type.flag or ""]), allowed)
    # Skills that name only a type cannot tell the second of two from the one just put down.
    return _problem(roles, list(_goal_atoms(goal, roles)), scene, by_instance=two or bool(chosen))


def problem_for_atoms(goal: Sequence[Atom], scene: Scene, chosen: Collection[str] = ()) -> Problem:
    """Returns the problem of making some atoms true. Each type in them stands for one object."""
    first, *types = dict.fromkeys(name for _, *names in goal for name in names)
    others = {f"thing{number}": name for number, name in enumerate(types, start=1)}
    role_of = {first: "target"} | {name: role for role, name in others.items()}
    allowed = narrowed(scene, chosen)
    roles = {"target": _instances(allowed, first)[0]}
    _assign_roles(roles, others | _appliances(atom[0] for atom in goal), allowed)
    wanted = [(verb, *map(role_of.__getitem__, of)) for verb, *of in goal]
    return _problem(roles, wanted, scene, by_instance=bool(chosen))


def narrowed(scene: Scene, chosen: Collection[str]) -> Scene:
    """Returns the scene without the other objects of the chosen objects' types."""
    if not chosen:
        return scene
    # A slice has the id of what it was cut from, and more after a bar.
    kept = {
        o.id
        for o in scene.objects
        if o.id in chosen or (o.sliced and o.id.rpartition("|")[0] in chosen)
    }
    types = {scene[object_id].type for object_id in kept}
    left = (o for o in scene.objects if o.id in kept or types.isdisjoint((o.type, o.supertype)))
    return replace(scene, objects=tuple(left))


def _problem(
    roles: dict[str, SceneObject], wanted: Sequence[Atom], scene: Scene, by_instance: bool = False
) -> Problem:
    """Writes the problem's text. The arguments of the atoms in `wanted` are roles, not types."""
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
    atoms = (f"({verb} {' '.join(names[roles[r].id] for r in of)})" for verb, *of in wanted)
    text = (
        "(define (problem task) (:domain household)\n"
        f"  (:objects {' '.join(names.values())})\n"
        f"  (:init {' '.join(_initial_facts(scene, names))})\n"
        f"  (:goal (and {' '.join(atoms)} (tidy))))\n"
    )
    return Problem(text, {name: scene[object_id] for object_id, name in names.items()}, by_instance)


def _instances(scene: Scene, object_type: str) -> list[SceneObject]:
    """Returns the objects of a type: the held one first, and then in the order that `find` uses."""
    if not (found := rules.instances(scene, Skill(Action.FIND, object_type))):
        raise NoAnswerError(f"there is no {spoken(object_type)} here")
    return sorted(found, key=lambda thing: thing.id != scene.held)


def _appliances(flags: Iterable[str]) -> dict[str, str]:
    return {_KINDS[name]: name for flag in flags for name in _APPLIANCES.get(flag, ())}


def _assign_roles(roles: dict[str, SceneObject], types: dict[str, str], scene: Scene) -> None:
    """Adds an object to `roles` for each role in `types`.

    It prefers one that already holds an object of an earlier role, such as the bowl that the target
    is in.
    """
    for role, object_type in types.items():
        holders = {holder.id for thing in roles.values() for holder in scene.holders(thing)}
        free = [thing for thing in _instances(scene, object_type) if thing is not roles["target"]]
        if not free:
            raise NoAnswerError(f"there is no second {spoken(object_type)} here")
        roles[role] = min(free, key=lambda thing: thing.id not in holders)


def _initial_facts(scene: Scene, names: dict[str, str]) -> Iterator[str]:
    yield f"(holding {names[scene.held]})" if scene.held else "(hand-empty)"
    for object_id, name in names.items():
        thing = scene[object_id]
        yield from (f"({flag} {name})" for flag in _FLAGS if getattr(thing, flag))
        if thing.is_on:
            yield f"(on {name})"
        if thing.base_type in _KINDS:
            yield f"({_KINDS[thing.base_type]} {name})"
        if holder := next((h for h in scene.holders(thing) if h.id in names), None):
            yield f"(in {name} {names[holder.id]})"


def _goal_atoms(goal: Goal, roles: dict[str, SceneObject]) -> Iterator[Atom]:
    for target in (role for role in ("target", "second") if role in roles):
        if goal.sliced:
            yield "sliced", target
        if goal.task_type.flag:
            yield goal.task_type.flag, target
        if goal.lamp:
            yield from (("holding", target), ("on", "lamp"), ("visible", "lamp"))
        elif goal.container:
            yield from (("in", target, "container"), ("within", "container", "destination"))
        else:
            yield "within", target, "destination"
