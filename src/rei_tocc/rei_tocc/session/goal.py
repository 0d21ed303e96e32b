"""The adapter from an order to one of ALFRED's household goals, for planners that need one.

The task comes from the person's words alone. Priors only help to choose among things.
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
from rei_tocc.session.order import Clause, Order, bindings_of, rebound, requests_of

TREATMENTS = {"heat": TaskType.HEAT, "cool": TaskType.COOL, "clean": TaskType.CLEAN}
_STEPS = {"put", "bring", "pick_up", "go", "find", "cut", "discard", *TREATMENTS}
"""The actions that a task which ends in putting something somewhere can cover."""
_PRIOR_WEIGHT = 0.6
"""How much it counts that things go together in household tasks, beside what was said."""
_DONE_ALREADY_ODDS = 0.2
"""People seldom ask for what is so already."""
_BEAM = 6


@dataclass(frozen=True)
class Task:
    """A household task that an order asks for, and the phrase for each of its roles."""

    task_type: TaskType
    cast: dict[str, Binding]
    sliced: bool
    whole: bool
    """Reaching the goal does all that the order asks, and nothing that it does not."""


def find_task(order: Order) -> Task | None:
    """Reads the task off the last requests of an order."""
    requests = requests_of(order)
    for last in reversed(requests):
        clauses = [c for c in order if c.sentence == last.sentence and c.act is not Act.PROHIBITION]
        if task := _examining(requests_of(clauses), order) or _placing(clauses, order):
            return task
    return None


def settle(order: Order, task: Task, scene: Scene | None, priors: Priors) -> Order:
    """Chooses the things for a task's roles together, by what makes sense as a whole."""
    roles = task.task_type.roles
    beams = [task.cast[role].chances[:_BEAM] or [(task.cast[role].referent, 1.0)] for role in roles]
    readings = []
    for choice in product(*beams):
        cast = [(role, name) for role, (name, _) in zip(roles, choice, strict=True)]
        weight = math.prod(chance for _, chance in choice) * sense(
            task.task_type, cast, scene, priors
        )
        readings.append((weight, dict(cast)))
    total, best = sum(weight for weight, _ in readings) or 1.0, max(readings, key=lambda r: r[0])[1]
    for role, beam in zip(roles, beams, strict=True):
        binding, share = task.cast[role], sum(chance for _, chance in beam) / total
        if len(beam) < 2 or len(binding.referents) > 1:
            continue
        chances = {
            name: share * sum(w for w, cast in readings if cast[role] == name) for name, _ in beam
        }
        # A confidence that was capped for a reason of its own stays so.
        capped = binding.confidence < beam[0][1]
        confidence = min(chances[best[role]], binding.confidence) if capped else chances[best[role]]
        choose = partial(Binding.reranked, chances=chances, best=best[role], confidence=confidence)
        order = rebound(order, binding.chain, choose)
    return order


def sense(
    task: TaskType, cast: Sequence[tuple[str, str]], scene: Scene | None, priors: Priors
) -> float:
    """Returns the odds that a task with these roles and things is what someone would ask for."""
    if len({name for _, name in cast}) < len(cast):
        return 1e-9
    lift = sum(priors.with_task(task, *part) for part in cast)
    lift += sum(priors.together(task, *pair) for pair in combinations(cast, 2))
    done = scene and task is TaskType.PLACE and _holds_already(cast[0][1], cast[1][1], scene)
    return math.exp(_PRIOR_WEIGHT * lift) * (_DONE_ALREADY_ODDS if done else 1)


def goal_of(task: Task, order: Order) -> Goal | None:
    """Returns the goal with the referents that the order has now, if the scene has them all."""
    now = {binding.chain: binding for binding in reversed(list(bindings_of(order)))}
    cast = {role: now[binding.chain] for role, binding in task.cast.items()}
    if not all(len(binding.referents) == 1 and binding.in_scene for binding in cast.values()):
        return None
    return Goal(
        task.task_type, sliced=task.sliced, **{role: b.referent for role, b in cast.items()}
    )


def says(kind: str, words: Sequence[str]) -> bool:
    """Tells whether any word matches one of the patterns of verbs.toml."""
    return any(lang.pattern(kind, "verbs").search(word) for word in words)


def _portable(binding: Binding) -> bool:
    return things.kind_of(binding.referent) in ("item", "")


def _is_lamp(binding: Binding) -> bool:
    said = [word.lower for word in binding.phrase.core[-1:]]
    entry = things.look_up(binding.referent)
    return says("light", [*said, *([entry.name.split()[-1]] if entry else [])])


def _first_of_chain(binding: Binding, order: Order) -> Binding:
    return next(other for other in bindings_of(order) if other.chain == binding.chain)


def _examining(clauses: Sequence[Clause], order: Order) -> Task | None:
    """Finds a thing that is to be looked at, or held, by a lamp."""
    bindings = [binding for binding in bindings_of(clauses) if binding.referent]
    looks = says("examine", [word.lower for clause in clauses for word in clause.words])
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
    cast = {"target": _first_of_chain(last[0], order), "lamp": _first_of_chain(lamp, order)}
    chains = {binding.chain for binding in cast.values()}
    whole = len(clauses) == len(order) and (
        looks or (switched and any(c.action == "pick_up" for c in clauses))
    )
    whole = whole and all(
        b.chain in chains or b in lamps for c in clauses for b in c.with_role(Role.TARGET)
    )
    return Task(TaskType.EXAMINE, cast, False, whole)


def _placing(clauses: Sequence[Clause], order: Order) -> Task | None:
    """Finds a thing that is to be put somewhere, perhaps treated first or inside a container."""
    moves = [
        clause
        for clause in requests_of(clauses)
        if clause.action != "go" and any(b.referent for b in clause.with_role(Role.DESTINATION))
    ]
    if not moves:
        return None
    cast = _cast(moves, requests_of(clauses))
    if not cast:
        return None
    cast = {role: _first_of_chain(binding, order) for role, binding in cast.items()}
    target = cast["target"]
    about = [
        c
        for c in order
        if c.act is not Act.PROHIBITION and any(b.referents == target.referents for b in c.bindings)
    ]
    phrases = [b for b in bindings_of(about) if b.referents == target.referents]
    said = [w.lower for b in phrases for w in b.phrase.words if w.lower not in b.spent]
    loose = [
        part.lower for clause in about for part in clause.parts if not isinstance(part, Binding)
    ]
    verbs = [clause.action for clause in about]
    worded = [t for kind, t in TREATMENTS.items() if says(kind, said)]
    worded = worded or [t for kind, t in TREATMENTS.items() if kind in verbs or says(kind, loose)]
    counts = {names.number_of(word.lower) or 1 for word in target.phrase.core[:2]} - {1}
    if "container" in cast:
        task_type = TaskType.STACK
    elif counts == {2} and not worded:
        task_type = TaskType.PLACE_TWO
    else:
        task_type = worded[-1] if worded else TaskType.PLACE
    covered = {name for binding in cast.values() for name in binding.referents}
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
    return Task(task_type, cast, says("sliced", said + loose) or "cut" in verbs, whole)


def _cast(moves: Sequence[Clause], requests: Sequence[Clause]) -> dict[str, Binding]:
    """Finds the target and the destination of the last move, and any container between them."""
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
    """Tells whether a thing of one type is in or on one of another."""
    return any(
        scene.is_in(t, scene.of_type(destination)) for t in scene.of_type(target) if t.parent
    )
