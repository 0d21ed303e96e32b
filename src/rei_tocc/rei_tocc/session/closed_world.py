"""The likeliest household task of a turn that is known to ask for one, as a benchmark's turns do.

There every phrase means something in the scene, even if it names another thing, and whatever else
the turn asks for does not count. So all of its phrases are evidence, and their roles are only
hints. The kind of task still needs a word that says so, and no destination is invented.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from rei_core import Scene, TaskType, canonical_type, known_types
from rei_tocc import lang
from rei_tocc.ground.binding import Binding
from rei_tocc.ground.grounder import Grounder
from rei_tocc.ground.mentions import Match
from rei_tocc.ground.priors import Priors
from rei_tocc.lang.verbs import action_of
from rei_tocc.parse.frames import Frame, Parse, Phrase
from rei_tocc.parse.tags import Act, Role
from rei_tocc.parse.words import Word
from rei_tocc.session.clauses import clause_of
from rei_tocc.session.goal import Task, says, sense
from rei_tocc.session.order import Clause, Order, bindings_of, rebound, requests_of
from rei_tocc.session.task_words import asks_for_slices, task_types

_FITS = {
    "target": {Role.TARGET: 1, Role.CONTENTS: 1, Role.OTHER: 0.3, Role.LANDMARK: 0.1},
    "container": {
        Role.TARGET: 1,
        Role.DESTINATION: 1,
        Role.CONTENTS: 0.4,
        Role.OTHER: 0.3,
        Role.LANDMARK: 0.2,
    },
    "destination": {Role.DESTINATION: 1, Role.LANDMARK: 0.3, Role.TOOL: 0.2, Role.OTHER: 0.2},
    "lamp": {Role.TOOL: 1, Role.TARGET: 1, Role.DESTINATION: 1, Role.LANDMARK: 1, Role.OTHER: 0.5},
}
"""How well a phrase with a role in its clause can fill a role of the task."""
_MISFIT = 0.02
"""The weight of any other pairing, and of a thing that has never had its role in a task."""
_ELSEWHERE = 0.1
"""The weight of a phrase or a word outside of the sentence that has the task."""
_UNEXPLAINED = 0.05
"""The weight of a task that has no part for a thing which its sentence handles."""
_NAMED = 4.0
_IMPLIED_ROLES = {
    Role.TARGET: ("target",),
    Role.TOOL: ("lamp",),
    Role.DESTINATION: ("destination",),
}
_OPTIONS = 6
_KEPT = 0.3


@dataclass(frozen=True)
class _Option:
    binding: Binding
    thing: str
    weight: float


def guess_task(
    order: Order, parse: Parse, grounder: Grounder, priors: Priors, scene: Scene | None
) -> tuple[Order, Task | None]:
    """Returns the order with its phrases bound as the task needs them, and the task if there is
    one.
    """
    focus = _focus(parse)
    frames = [f for f in parse.frames if parse.words[f.start].sentence == focus and f.phrases]
    known = {(b.phrase.turn, b.phrase.start) for b in bindings_of(order)}
    extra = [
        clause_of(f, grounder)
        for f in frames
        if all((p.turn, p.start) not in known for p in f.phrases)
    ]
    if not requests_of(order):
        order, extra = tuple(replace(clause, act=Act.REQUEST) for clause in extra), []
    words = [word.lower for word in parse.words if word.sentence == focus]
    extra.append(_implied(parse, frames, words, grounder))
    order = (*order, *(replace(clause, act=Act.STATEMENT) for clause in extra))
    order = tuple(map(_with_contents, order))
    evidence = _evidence(order, focus)
    readings = []
    for task_type, chance in task_types(parse, focus, evidence).items():
        for cast in product(*(_options(role, evidence, priors) for role in task_type.roles)):
            if len({option.binding.chain for option in cast}) == len(cast):
                things = [option.thing for option in cast]
                weight = (
                    chance
                    * math.prod(option.weight for option in cast)
                    * _explained(things, evidence)
                )
                readings.append(
                    (
                        weight
                        * sense(
                            task_type,
                            list(zip(task_type.roles, things, strict=True)),
                            scene,
                            priors,
                        ),
                        task_type,
                        cast,
                    )
                )
    if not readings:
        return _as_said(order, set()), None
    totals: dict[tuple[TaskType, tuple[str, ...]], float] = defaultdict(float)
    for weight, task_type, cast in readings:
        totals[task_type, tuple(option.thing for option in cast)] += weight
    best = max(totals, key=totals.__getitem__)
    _, task_type, cast = max(
        (r for r in readings if (r[1], tuple(o.thing for o in r[2])) == best), key=lambda r: r[0]
    )
    alike = {things: weight for (other, things), weight in totals.items() if other is task_type}
    for place, option in enumerate(cast):
        chances: dict[str, float] = defaultdict(float)
        for chosen, weight in alike.items():
            chances[chosen[place]] += weight / sum(alike.values())
        choose = partial(
            Binding.reranked, chances=chances, best=option.thing, confidence=chances[option.thing]
        )
        order = rebound(order, option.binding.chain, choose)
    roles = dict(zip(task_type.roles, (option.binding for option in cast), strict=True))
    instances = scene.of_type(cast[0].thing) if scene else []
    sliced = asks_for_slices(parse, focus, roles["target"]) and (
        not known_types().get(canonical_type(cast[0].thing))
        or any(thing.sliceable for thing in instances)
    )
    return _as_said(order, {b.chain for b in roles.values()}), Task(task_type, roles, sliced, True)


def _with_contents(clause: Clause) -> Clause:
    """In "put a pan with a spatula in the sink", the spatula is in the pan, and is no tool."""
    parts = list(clause.parts)
    for place, (holder, link, held) in enumerate(zip(parts, parts[1:], parts[2:], strict=False)):
        if (
            clause.action == "put"
            and isinstance(holder, Binding)
            and isinstance(held, Binding)
            and isinstance(link, Word)
            and holder.role is Role.TARGET
            and held.role is Role.TOOL
            and link.lower in lang.word_class("holding")
        ):
            parts[place + 2] = replace(held, phrase=replace(held.phrase, role=Role.CONTENTS))
    return replace(clause, parts=tuple(parts))


def _focus(parse: Parse) -> int:
    """Returns the sentence that is most like a whole task, and of equals the last."""
    scores: dict[int, list[float]] = defaultdict(lambda: [0.0] * 4)
    for frame in parse.frames:
        score, action = (
            scores[parse.words[frame.start].sentence],
            action_of([w.lower for w in frame.verb]),
        )
        asks = frame.act in (Act.REQUEST, Act.REPLACEMENT)
        said = [word.lower for word in parse.words[frame.start : frame.end]]
        places = (
            any(phrase.role is Role.DESTINATION for phrase in frame.phrases) or action == "discard"
        )
        lights = (
            says("light", said)
            or action == "switch_on"
            or (says("examine", said[:2]) and len(frame.phrases) > 1)
        )
        moves = action in ("put", "discard") or any(
            action_of([word]) == "put" for word in said[:6] if not asks
        )
        found = (
            2.0 * asks,
            2.0 * (places or (asks and lights)),
            1.0 * (moves or (asks and lights)),
            0.5 * (len(frame.phrases) > 1),
        )
        score[:] = map(max, score, found)
    return max(scores, key=lambda sentence: (sum(scores[sentence]), sentence))


def _implied(
    parse: Parse, frames: Sequence[Frame], words: Sequence[str], grounder: Grounder
) -> Clause:
    """Returns phrases of no words for what a task's sentence implies: its target, its lamp or the
    bin.
    """
    frame, end = (frames or parse.frames)[-1], len(parse.words)
    turn, scene = parse.words[0].turn, grounder.discourse.index.names
    target = grounder.bind(Phrase((), Role.TARGET, turn, frame.start, 1.0), frame)
    parts = [replace(target, phrase=replace(target.phrase, start=end + 1), antecedent=None)]
    implied = [(Role.TOOL, "lamp")] + [(Role.DESTINATION, "bin")] * any(
        action_of([word]) == "discard" for word in words
    )
    for place, (role, kind) in enumerate(implied, start=end + 2):
        if found := [name for name in scene if lang.pattern(kind, "verbs").search(name)]:
            chances = tuple((name, 1 / len(found)) for name in found)
            parts.append(
                Binding(Phrase((), role, turn, place), (found[0],), chances[0][1], chances)
            )
    return Clause(Act.STATEMENT, tuple(parts), (), 1.0, (), -1)


def _evidence(order: Order, focus: int) -> list[tuple[Binding, float]]:
    """Weighs each phrase that may mean a thing. A pronoun counts as the phrase that it
    stands for.
    """
    first = {
        binding.chain: binding
        for binding in reversed(list(bindings_of(order)))
        if binding.antecedent is None
    }
    found = []
    for clause in order:
        weight = 1.0 if clause.sentence == focus else _ELSEWHERE
        weight *= 0.6 if clause.act is not Act.REQUEST and clause.sentence == focus else 1
        for binding in (binding for binding in clause.bindings if binding.chances):
            source = first.get(binding.chain, binding)
            found.append((replace(binding, chances=source.chances or binding.chances), weight))
    # Of several places, the last is where the thing ends up.
    places = [
        n
        for n, (binding, weight) in enumerate(found)
        if binding.role is Role.DESTINATION and weight == 1
    ]
    return [(b, weight * (0.4 if n in places[:-1] else 1)) for n, (b, weight) in enumerate(found)]


def _options(role: str, evidence: Sequence[tuple[Binding, float]], priors: Priors) -> list[_Option]:
    options = [
        _Option(
            binding,
            thing,
            weight
            * _FITS[role].get(binding.role, _MISFIT)
            * chance
            * (1 if priors.allows(role, thing) else _MISFIT**2 if role == "lamp" else _MISFIT),
        )
        for binding, weight in evidence
        for thing, chance in _tempered(binding, role)
        if binding.phrase.words or role in _IMPLIED_ROLES.get(binding.role, ())
    ]
    return sorted(options, key=lambda option: -option.weight)[:_OPTIONS]


def _tempered(binding: Binding, role: str) -> list[tuple[str, float]]:
    """The ranker did not know the task, so its second choices gain. So does a thing's very name."""
    named = binding.naming.things if binding.naming and binding.naming.match is Match.NAME else ()
    power = 0.6 if role == "container" else 0.85
    return [
        (thing, chance**power * (_NAMED if thing in named else 1))
        for thing, chance in binding.chances[: 2 * _OPTIONS]
    ]


def _explained(things: Sequence[str], evidence: Sequence[tuple[Binding, float]]) -> float:
    handled = (
        b
        for b, weight in evidence
        if weight >= 0.4
        and b.role in (Role.TARGET, Role.CONTENTS, Role.DESTINATION)
        and b.phrase.words
    )
    fits = (
        _UNEXPLAINED + 3 * sum(c for name, c in b.chances[:_OPTIONS] if name in things)
        for b in handled
    )
    # "A bowl with a spoon in it" names two things, however alike the words for them are.
    nested = any(b.role is Role.CONTENTS and weight >= 0.4 for b, weight in evidence)
    return math.prod(min(1.0, fit) for fit in fits) * (
        2 * _UNEXPLAINED if nested and len(things) < 3 else 1
    )


def _as_said(order: Order, chains: set[tuple[int, int]]) -> Order:
    """Leaves the phrases that have no part in the task as they were said, unless they surely mean
    one of its things.
    """
    things = {binding.referent for binding in bindings_of(order) if binding.chain in chains}
    for binding in list(bindings_of(order)):
        named = binding.naming and binding.referent in binding.naming.things
        sure = binding.referent in things and binding.confidence > 1 - _KEPT
        if binding.chain not in chains and not (named or sure):
            order = rebound(order, binding.chain, lambda other: Binding(other.phrase))
    return order
