"""Binding a request's expressions to things: each on its own, or a task's roles together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from rei_core import Goal, Scene, TaskType
from rei_tocc.grounded.answers import Answer
from rei_tocc.grounded.case import AS_SAID, UNKNOWN, Case, Expression
from rei_tocc.grounded.mentions import Match
from rei_tocc.grounded.parse import Parse
from rei_tocc.grounded.priors import Priors
from rei_tocc.grounded.words import PREPOSITIONS

Chances = NDArray[np.float64]

PRIOR_WEIGHT = 0.6
"""How much it counts that things go together in household tasks, beside what was said."""
NAMED_ODDS = 4.0
"""How much more likely a thing becomes when the request calls it by its very name."""
DONE_ALREADY_ODDS = 0.2
"""People seldom ask for what is so already."""
_SURPRISE = 0.1
_BEAM = 6
_LEAST_TASK = 0.03
_TINY = 1e-9
_RELATING = (PREPOSITIONS - {"of"}) | {"one", "thing", "where", "what", "as", "that", "not"}


@dataclass(frozen=True)
class Binding:
    expression: Expression
    chances: Chances
    """Of each thing, `AS_SAID` and `UNKNOWN`."""
    choice: int
    """The best guess: a thing's place in the list of names, or `AS_SAID`."""

    @property
    def confidence(self) -> float:
        return float(self.chances[self.choice])


@dataclass(frozen=True)
class TaskBinding:
    task: TaskType
    roles: dict[str, Binding]
    confidence: float
    """That every role has the right thing."""


def chances_of(parse: Parse, expression: Expression, in_goal: bool) -> Chances:
    chances: Chances = parse.log_probabilities(expression, in_goal).double().exp().numpy()
    case = parse.case
    if expression.span and (named := _named_outright(case, expression)):
        # A clear request keeps its objects, unless the dialogue itself offers another.
        offered = np.zeros_like(chances)
        offered[[m.thing for m in case.mentions if m.match >= Match.HEAD and not m.proper]] = 1
        for mention in case.mentions_in(expression.span):
            if mention.thing not in named and not _named_elsewhere(case, mention.thing, expression):
                offered[mention.thing] = 0
        offered[named] = NAMED_ODDS if expression.span[0] >= case.transcript.turns[-1][0] else 1
        chances = (chances + _TINY) * offered
    elif expression.span is None and expression.role != "lamp":
        # What the request leaves unsaid, and nobody has named, is never more than a guess.
        unnamed = ~np.isin(np.arange(len(chances)), [m.thing for m in case.mentions])
        chances[unnamed] /= 2
        chances[UNKNOWN] += 1 - chances.sum()
    elif twins := _twins(parse, expression):
        chances[twins] = chances[twins].mean()
    chances /= chances.sum()
    return chances


def heed(slots: dict[Expression, Chances], answers: Sequence[Answer]) -> None:
    """Applies each answer to the part of the request that its question must have been about."""
    for answer in answers if slots else ():
        options = list(answer.options)
        about = max(slots, key=lambda e: _doubt_among(slots[e], options))
        chances = slots[about] + _TINY
        if answer.chosen:
            chances *= np.isin(np.arange(len(chances)), list(answer.chosen))
        elif left := [option for option in options if option not in answer.rejected]:
            chances *= np.isin(np.arange(len(chances)), left)
        else:  # The scorers were wrong, so their next choice deserves less trust.
            chances[UNKNOWN] += _SURPRISE * chances[list(answer.rejected)].sum()
        chances[list(answer.rejected)] = 0
        slots[about] = chances / chances.sum()


def bind_alone(expression: Expression, chances: Chances) -> Binding:
    return Binding(expression, chances, _ranked(chances)[0])


def bind_task(
    tasks: dict[TaskType, float],
    slots: dict[Expression, Chances],
    names: Sequence[str],
    scene: Scene | None,
    priors: Priors,
) -> TaskBinding:
    """The task and the things that make the most sense together. `slots` has one for each role."""
    by_role = {expression.role: (expression, chances) for expression, chances in slots.items()}
    beams = {role: _ranked(chances)[:_BEAM] for role, (_, chances) in by_role.items()}
    readings: list[tuple[float, TaskType, dict[str, int]]] = []
    for task, chance in tasks.items():
        for choices in product(*(beams[role] for role in task.roles)):
            cast = dict(zip(task.roles, choices, strict=True))
            weight = chance * math.prod(by_role[role][1][choice] for role, choice in cast.items())
            named = [(role, names[choice]) for role, choice in cast.items() if choice >= 0]
            sense = sum(priors.with_task(task, *part) for part in named)
            sense += sum(priors.together(task, *pair) for pair in combinations(named, 2))
            weight *= math.exp(PRIOR_WEIGHT * sense)
            if len({name for _, name in named}) < len(named):
                weight *= _TINY
            elif scene and task is TaskType.PLACE and len(named) == 2:
                weight *= (
                    DONE_ALREADY_ODDS if _holds(Goal(task, named[0][1], named[1][1]), scene) else 1
                )
            readings.append((weight, task, cast))

    _, task, best = max(readings, key=lambda reading: reading[0])
    alike = [(weight, cast) for weight, other, cast in readings if other.roles == task.roles]
    total = sum(weight for weight, _ in alike) or 1.0
    roles, covered = {}, 1.0
    for role in task.roles:
        expression, alone = by_role[role]
        marginal, share = np.zeros_like(alone), float(alone[beams[role]].sum())
        for weight, cast in alike:
            marginal[cast[role]] += share * weight / total
        roles[role], covered = Binding(expression, marginal, best[role]), covered * share
    right = sum(weight for weight, cast in alike if cast == best) / total
    return TaskBinding(task, roles, float(covered * right))


def plausible(tasks: dict[TaskType, float]) -> dict[TaskType, float]:
    best = max(tasks.values())
    return {task: chance for task, chance in tasks.items() if chance >= _LEAST_TASK * best}


def _holds(goal: Goal, scene: Scene) -> bool:
    return any(
        scene.is_in(t, scene.of_type(goal.destination))
        for t in scene.of_type(goal.target)
        if t.parent
    )


def _ranked(chances: Chances) -> list[int]:
    """The choices with any chance, best first. `UNKNOWN` is none: it only costs confidence."""
    choices = [*range(len(chances) + AS_SAID), AS_SAID]
    return sorted((c for c in choices if chances[c] > 0), key=lambda c: -chances[c]) or [AS_SAID]


def _doubt_among(chances: Chances, options: list[int]) -> float:
    doubt = 1 - float(chances[:UNKNOWN].max())
    return float(chances[options].sum()) * (doubt + 0.05) if options else doubt


def _named_outright(case: Case, expression: Expression) -> list[int]:
    """The things whose whole name ends the expression, if it is no more than a noun phrase."""
    assert expression.span
    start, end = expression.span
    return [
        mention.thing
        for mention in case.mentions_in(expression.span, Match.NAME)
        if mention.span[1] == end
        and _RELATING.isdisjoint(case.transcript.lower((start + 1, mention.span[0])))
        and (
            mention.span[0] == start
            or case.transcript.words[start].text not in _RELATING - {"that"}
        )
    ]


def _twins(parse: Parse, expression: Expression) -> list[int]:
    """The things that a bare noun fits equally, if the dialogue names none of them elsewhere."""
    case = parse.case
    inside = case.mentions_in(expression.span, Match.HEAD)
    things = [mention.thing for mention in inside]
    words = case.transcript.words[slice(*expression.span or (0, 0))]
    bare = sum(word.has_content for word in words) == 1 and {m.match for m in inside} == {
        Match.HEAD
    }
    told = any(m.thing in things and m not in inside for m in case.mentions)
    # Of the furniture in household tasks, the counts do tell which is meant.
    counted = any(parse.priors.knows(case.names[thing]) for thing in things)
    return things if bare and not (told or counted) else []


def _named_elsewhere(case: Case, thing: int, expression: Expression) -> bool:
    assert expression.span
    return any(
        m.thing == thing
        and m.match >= Match.SYNONYM
        and not m.proper
        and not m.within(expression.span)
        for m in case.mentions
    )
