"""Finds the likeliest household task of a turn that is known to ask for one, as in a benchmark.

In this closed world every phrase means something in the scene, even if it names another object, and
whatever else the turn asks for does not count. So all phrases are evidence, and the roles that the
parser gave them are only hints. The task type still needs a word that says so, such as "heat" or
"warm", and no destination is invented.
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
from rei_tocc.session.goal import Task, matches_verb_pattern, task_odds
from rei_tocc.session.order import Clause, Order, bindings_of, rebind, requests_of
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
"""For each role of a task, the weight of filling it with a phrase of each grammatical role."""
_MISFIT = 0.02
"""The weight of any other pairing, and of an object that the priors do not allow in its role."""
_ELSEWHERE = 0.1
"""The weight of a phrase or a word outside of the sentence that has the task."""
_UNEXPLAINED = 0.05
"""The weight of a task that has no role for an object which its sentence acts on."""
_NAMED = 4.0
"""The factor in favour of an object that a phrase calls by its exact name."""
_IMPLIED_ROLES = {
    Role.TARGET: ("target",),
    Role.TOOL: ("lamp",),
    Role.DESTINATION: ("destination",),
}
_OPTIONS = 6
"""How many candidates are tried for each role of a task."""
_KEPT = 0.3


@dataclass(frozen=True)
class _Option:
    """A candidate for one role of a task: a phrase, an object type for it, and a weight."""

    binding: Binding
    thing: str
    weight: float


def guess_task(
    order: Order, parse: Parse, grounder: Grounder, priors: Priors, scene: Scene | None
) -> tuple[Order, Task | None]:
    """Returns the order with its phrases grounded to suit the likeliest task, and that task.

    Every task type that the words allow is tried with every combination of candidates for its
    roles. A combination's weight is the product of how well the words, the phrases and the priors
    support it. The task is None if no combination fills all roles.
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
    for task_type, probability in task_types(parse, focus, evidence).items():
        for assignment in product(*(_options(role, evidence, priors) for role in task_type.roles)):
            if len({option.binding.chain for option in assignment}) == len(assignment):
                things = [option.thing for option in assignment]
                weight = (
                    probability
                    * math.prod(option.weight for option in assignment)
                    * _explained(things, evidence)
                )
                readings.append(
                    (
                        weight
                        * task_odds(
                            task_type,
                            list(zip(task_type.roles, things, strict=True)),
                            scene,
                            priors,
                        ),
                        task_type,
                        assignment,
                    )
                )
    if not readings:
        return _as_said(order, set()), None
    totals: dict[tuple[TaskType, tuple[str, ...]], float] = defaultdict(float)
    for weight, task_type, assignment in readings:
        totals[task_type, tuple(option.thing for option in assignment)] += weight
    best = max(totals, key=totals.__getitem__)
    _, task_type, assignment = max(
        (r for r in readings if (r[1], tuple(o.thing for o in r[2])) == best), key=lambda r: r[0]
    )
    alike = {things: weight for (other, things), weight in totals.items() if other is task_type}
    for place, option in enumerate(assignment):
        probabilities: dict[str, float] = defaultdict(float)
        for chosen, weight in alike.items():
            probabilities[chosen[place]] += weight / sum(alike.values())
        choose = partial(
            Binding.reranked,
            probabilities=probabilities,
            best=option.thing,
            confidence=probabilities[option.thing],
        )
        order = rebind(order, option.binding.chain, choose)
    roles = dict(zip(task_type.roles, (option.binding for option in assignment), strict=True))
    instances = scene.of_type(assignment[0].thing) if scene else []
    sliced = asks_for_slices(parse, focus, roles["target"]) and (
        not known_types().get(canonical_type(assignment[0].thing))
        or any(thing.sliceable for thing in instances)
    )
    return _as_said(order, {b.chain for b in roles.values()}), Task(task_type, roles, sliced, True)


def _with_contents(clause: Clause) -> Clause:
    """Relabels a tool as contents in a clause like "put a pan with a spatula in the sink"."""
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
    """Returns the number of the sentence that is most like a whole task. The last wins a tie."""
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
            matches_verb_pattern("light", said)
            or action == "switch_on"
            or (matches_verb_pattern("examine", said[:2]) and len(frame.phrases) > 1)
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
    """Returns a clause of wordless phrases for what the task's sentence may leave unsaid.

    These are its target, a lamp, and the bin if the sentence has a verb such as "discard".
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
            probabilities = tuple((name, 1 / len(found)) for name in found)
            parts.append(
                Binding(
                    Phrase((), role, turn, place), (found[0],), probabilities[0][1], probabilities
                )
            )
    return Clause(Act.STATEMENT, tuple(parts), (), 1.0, (), -1)


def _evidence(order: Order, focus: int) -> list[tuple[Binding, float]]:
    """Returns each phrase that may mean an object, with its weight as evidence for the task.

    A pronoun gets the candidates of the phrase that it stands for.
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
        for binding in (binding for binding in clause.bindings if binding.probabilities):
            source = first.get(binding.chain, binding)
            found.append(
                (
                    replace(binding, probabilities=source.probabilities or binding.probabilities),
                    weight,
                )
            )
    # Of several places, the last is where the thing ends up.
    places = [
        n
        for n, (binding, weight) in enumerate(found)
        if binding.role is Role.DESTINATION and weight == 1
    ]
    return [(b, weight * (0.4 if n in places[:-1] else 1)) for n, (b, weight) in enumerate(found)]


def _options(role: str, evidence: Sequence[tuple[Binding, float]], priors: Priors) -> list[_Option]:
    """Returns the best candidates for one role of a task, the likeliest first."""
    options = [
        _Option(
            binding,
            thing,
            weight
            * _FITS[role].get(binding.role, _MISFIT)
            * probability
            * (1 if priors.allows(role, thing) else _MISFIT**2 if role == "lamp" else _MISFIT),
        )
        for binding, weight in evidence
        for thing, probability in _tempered(binding, role)
        if binding.phrase.words or role in _IMPLIED_ROLES.get(binding.role, ())
    ]
    return sorted(options, key=lambda option: -option.weight)[:_OPTIONS]


def _tempered(binding: Binding, role: str) -> list[tuple[str, float]]:
    """Returns a phrase's candidates with their probabilities flattened.

    The ranker did not know the task, so its second choices deserve more weight. An object that the
    phrase calls by its exact name gains too.
    """
    named = binding.naming.things if binding.naming and binding.naming.match is Match.NAME else ()
    power = 0.6 if role == "container" else 0.85
    return [
        (thing, probability**power * (_NAMED if thing in named else 1))
        for thing, probability in binding.probabilities[: 2 * _OPTIONS]
    ]


def _explained(things: Sequence[str], evidence: Sequence[tuple[Binding, float]]) -> float:
    """Returns a weight that is low if these objects leave out one that the sentence acts on."""
    handled = (
        b
        for b, weight in evidence
        if weight >= 0.4
        and b.role in (Role.TARGET, Role.CONTENTS, Role.DESTINATION)
        and b.phrase.words
    )
    fits = (
        _UNEXPLAINED + 3 * sum(c for name, c in b.probabilities[:_OPTIONS] if name in things)
        for b in handled
    )
    # "A bowl with a spoon in it" names two things, however alike the words for them are.
    nested = any(b.role is Role.CONTENTS and weight >= 0.4 for b, weight in evidence)
    return math.prod(min(1.0, fit) for fit in fits) * (
        2 * _UNEXPLAINED if nested and len(things) < 3 else 1
    )


def _as_said(order: Order, chains: set[tuple[int, int]]) -> Order:
    """Restores the person's words for phrases that have no role in the task.

    A phrase stays grounded if it names its referent, or very likely means an object of the task.
    """
    things = {binding.referent for binding in bindings_of(order) if binding.chain in chains}
    for binding in list(bindings_of(order)):
        named = binding.naming and binding.referent in binding.naming.things
        sure = binding.referent in things and binding.confidence > 1 - _KEPT
        if binding.chain not in chains and not (named or sure):
            order = rebind(order, binding.chain, lambda other: Binding(other.phrase))
    return order
