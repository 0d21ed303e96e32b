"""Maps an order to one of ALFRED's household goals, for planners that need one.

The task type comes from the person's words alone. Priors only help to choose among objects.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, product

from rei_core import Goal, Scene, TaskType
from rei_tocc import lang
from rei_tocc.ground import names
from rei_tocc.ground.binding import Binding
from rei_tocc.ground.priors import Priors
from rei_tocc.lang import things
from rei_tocc.parse.tags import Act, Role
from rei_tocc.session.order import Clause, Order, bindings_of, rebind, requests_of

TREATMENTS = {"heat": TaskType.HEAT, "cool": TaskType.COOL, "clean": TaskType.CLEAN}
"""The actions that change an object's state before it is put somewhere, with their task types."""
_STEPS = {"put", "bring", "pick_up", "go", "find", "cut", "discard", *TREATMENTS}
"""The actions that a task which ends in putting something somewhere can cover."""
_PRIOR_WEIGHT = 0.6
"""The weight of the priors, which say what goes together in tasks, relative to what was said."""
_DONE_ALREADY_ODDS = 0.2
"""The factor against a task that is already done, since people seldom ask for one."""
_BEAM = 6
"""How many candidates are tried for each role of a task."""


@dataclass(frozen=True)
class Task:
    """A household task that an order asks for."""

    task_type: TaskType
    assignment: dict[str, Binding]
    """The phrase for each of the task's roles, such as `target` and `destination`."""
    sliced: bool
    whole: bool
    """Whether reaching the goal does everything that the order asks, and nothing else."""


def find_task(order: Order) -> Task | None:
    """Returns the task of the last sentence of an order that has one, or None."""
    requests = requests_of(order)
    for last in reversed(requests):
        clauses = [c for c in order if c.sentence == last.sentence and c.act is not Act.PROHIBITION]
        if task := _examine_task(requests_of(clauses), order) or _place_task(clauses, order):
            return task
    return None


def choose_objects_jointly(order: Order, task: Task, scene: Scene | None, priors: Priors) -> Order:
    """Returns the order with the objects for a task's roles chosen together.

    Each phrase was ranked alone. Here every combination of their candidates is weighted by the
    priors, so that in "heat it and put it on the table" a potato gains on a book.
    """
    roles = task.task_type.roles
    beams = [
        task.assignment[role].probabilities[:_BEAM] or [(task.assignment[role].referent, 1.0)]
        for role in roles
    ]
    readings = []
    for choice in product(*beams):
        assignment = [(role, name) for role, (name, _) in zip(roles, choice, strict=True)]
        weight = math.prod(probability for _, probability in choice) * task_odds(
            task.task_type, assignment, scene, priors
        )
        readings.append((weight, dict(assignment)))
    total, best = sum(weight for weight, _ in readings) or 1.0, max(readings, key=lambda r: r[0])[1]
    for role, beam in zip(roles, beams, strict=True):
        binding, share = task.assignment[role], sum(probability for _, probability in beam) / total
        if len(beam) < 2 or len(binding.referents) > 1:
            continue
        probabilities = {
            name: share * sum(w for w, assignment in readings if assignment[role] == name)
            for name, _ in beam
        }
        # A confidence that the grounder has capped for some other reason must not rise here.
        capped = binding.confidence < beam[0][1]
        confidence = (
            min(probabilities[best[role]], binding.confidence)
            if capped
            else probabilities[best[role]]
        )
        choose = partial(
            Binding.reranked, probabilities=probabilities, best=best[role], confidence=confidence
        )
        order = rebind(order, binding.chain, choose)
    return order


def task_odds(
    task: TaskType, assignment: Sequence[tuple[str, str]], scene: Scene | None, priors: Priors
) -> float:
    """Returns the odds that someone would ask for a task with these pairs of role and object.

    The odds are almost zero if one object type fills two roles.
    """
    if len({name for _, name in assignment}) < len(assignment):
        return 1e-9
    lift = sum(priors.with_task(task, *part) for part in assignment)
    lift += sum(priors.together(task, *pair) for pair in combinations(assignment, 2))
    done = (
        scene
        and task is TaskType.PLACE
        and _holds_already(assignment[0][1], assignment[1][1], scene)
    )
    return math.exp(_PRIOR_WEIGHT * lift) * (_DONE_ALREADY_ODDS if done else 1)


def goal_of(task: Task, order: Order) -> Goal | None:
    """Returns a task's goal with the order's current referents.

    Returns None unless each role has exactly one referent, and that is in the scene.
    """
    now = {binding.chain: binding for binding in reversed(list(bindings_of(order)))}
    assignment = {role: now[binding.chain] for role, binding in task.assignment.items()}
    if not all(len(binding.referents) == 1 and binding.in_scene for binding in assignment.values()):
        return None
    return Goal(
        task.task_type, sliced=task.sliced, **{role: b.referent for role, b in assignment.items()}
    )


def matches_verb_pattern(kind: str, words: Sequence[str]) -> bool:
    """Tells whether any of the words matches the pattern called `kind` in verbs.toml."""
    return any(lang.pattern(kind, "verbs").search(word) for word in words)


def _portable(binding: Binding) -> bool:
    return things.kind_of(binding.referent) in ("item", "")


def _is_lamp(binding: Binding) -> bool:
    said = [word.lower for word in binding.phrase.core[-1:]]
    entry = things.look_up(binding.referent)
    return matches_verb_pattern("light", [*said, *([entry.name.split()[-1]] if entry else [])])


def _first_of_chain(binding: Binding, order: Order) -> Binding:
    return next(other for other in bindings_of(order) if other.chain == binding.chain)


def _examine_task(clauses: Sequence[Clause], order: Order) -> Task | None:
    """Returns the task of looking at or holding an object by a lamp, if the clauses ask for it."""
    bindings = [binding for binding in bindings_of(clauses) if binding.referent]
    looks = matches_verb_pattern(
        "examine", [word.lower for clause in clauses for word in clause.words]
    )
    lamps = [b for b in bindings if _is_lamp(b) or (looks and b.role is Role.TOOL)]
    held = [b for b in bindings if b not in lamps and b.role not in (Role.DESTINATION, Role.SOURCE)]
    last = [b for b in held if b.role is Role.TARGET and _portable(b)][-1:] or [
        b for b in held if _portable(b)
    ][:1]
    placed = any(
        clause.action == "put" and any(b not in lamps for b in clause.with_role(Role.DESTINATION))
        for clause in clauses
    )
    switched = any(clause.action == "switch_on" for clause in clauses)
    if (
        not (lamps and last)
        or (placed and not looks)
        or (all(b.role is Role.LANDMARK for b in lamps) and not looks)
    ):
        return None
    lamp = max(lamps, key=lambda b: (things.kind_of(b.referent) == "fixed", b.confidence))
    assignment = {"target": _first_of_chain(last[0], order), "lamp": _first_of_chain(lamp, order)}
    chains = {binding.chain for binding in assignment.values()}
    whole = len(clauses) == len(order) and (
        looks or (switched and any(c.action == "pick_up" for c in clauses))
    )
    whole = whole and all(
        b.chain in chains or b in lamps for c in clauses for b in c.with_role(Role.TARGET)
    )
    return Task(TaskType.EXAMINE, assignment, False, whole)


def _place_task(clauses: Sequence[Clause], order: Order) -> Task | None:
    """Returns the task of putting an object somewhere, if the clauses ask for it.

    The object may be heated, cooled or cleaned first, be one of two, or go inside a container.
    """
    moves = [
        clause
        for clause in requests_of(clauses)
        if clause.action != "go" and any(b.referent for b in clause.with_role(Role.DESTINATION))
    ]
    if not moves:
        return None
    assignment = _assign_roles(moves, requests_of(clauses))
    if not assignment:
        return None
    assignment = {role: _first_of_chain(binding, order) for role, binding in assignment.items()}
    target = assignment["target"]
    about = [
        c
        for c in order
        if c.act is not Act.PROHIBITION and any(b.referents == target.referents for b in c.bindings)
    ]
    phrases = [b for b in bindings_of(about) if b.referents == target.referents]
    said = [w.lower for b in phrases for w in b.phrase.words if w.lower not in b.identifying_words]
    loose = [
        part.lower for clause in about for part in clause.parts if not isinstance(part, Binding)
    ]
    verbs = [clause.action for clause in about]
    worded = [t for kind, t in TREATMENTS.items() if matches_verb_pattern(kind, said)]
    worded = worded or [
        t for kind, t in TREATMENTS.items() if kind in verbs or matches_verb_pattern(kind, loose)
    ]
    counts = {names.number_of(word.lower) or 1 for word in target.phrase.core[:2]} - {1}
    if "container" in assignment:
        task_type = TaskType.STACK
    elif counts == {2} and not worded:
        task_type = TaskType.PLACE_TWO
    else:
        task_type = worded[-1] if worded else TaskType.PLACE
    covered = {name for binding in assignment.values() for name in binding.referents}
    whole = (
        all(
            clause.act is Act.REQUEST and (clause.action in _STEPS or clause in moves)
            for clause in order
        )
        and moves[-1] is order[-1]
        and (moves[-1].action in _STEPS or not moves[-1].verb)
        and all(
            b.referents and covered.issuperset(b.referents)
            for c in order
            for b in c.with_role(Role.TARGET)
        )
        and not any(clause.with_role(Role.EXCLUDED) for clause in order)
        and len(worded) <= (task_type.flag is not None)
        and (not counts or task_type is TaskType.PLACE_TWO)
        and (len(moves) == 1 or task_type is not TaskType.PLACE)
    )
    return Task(
        task_type, assignment, matches_verb_pattern("sliced", said + loose) or "cut" in verbs, whole
    )


def _assign_roles(moves: Sequence[Clause], requests: Sequence[Clause]) -> dict[str, Binding]:
    """Finds the target and the destination of the last move, and any container.

    "Put the spoon in the bowl and put the bowl on the table" has the spoon as its target, the bowl
    as its container and the table as its destination.
    """
    move = moves[-1]
    destination = next(b for b in move.with_role(Role.DESTINATION) if b.referent)
    upto = requests[: requests.index(move) + 1]
    targets = next(
        (
            found
            for c in reversed(upto)
            if (found := [b for b in c.with_role(Role.TARGET) if b.referent])
        ),
        [],
    )
    if not targets:
        return {}
    target = targets[0]
    contents = [
        b
        for c in upto
        for b in c.with_role(Role.CONTENTS)
        if b.referent and b.chain != target.chain
    ]
    if contents:
        return {"target": contents[-1], "container": target, "destination": destination}
    for earlier in moves[-2::-1]:
        container, inner = earlier.with_role(Role.DESTINATION)[0], earlier.with_role(Role.TARGET)
        if inner and _portable(container) and container.referent in target.referents:
            return {"target": inner[0], "container": container, "destination": destination}
    return {"target": target, "destination": destination}


def _holds_already(target: str, destination: str, scene: Scene) -> bool:
    """Tells whether some object of type `target` is in or on one of type `destination`."""
    return any(
        scene.is_in(t, scene.of_type(destination)) for t in scene.of_type(target) if t.parent
    )
