"""The grounded resolver: from a dialogue and the things in the room to a clear instruction."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from rei_core import (
    MAX_OBJECTS,
    Dialogue,
    Goal,
    InputError,
    Instruction,
    Question,
    Reference,
    Resolution,
    Scene,
    Status,
    TaskType,
    Turn,
    type_key,
)
from rei_lm.kernels import pack_linears
from rei_tocc.grounded import answers, binding, doubts, wording
from rei_tocc.grounded.binding import Binding
from rei_tocc.grounded.case import AS_SAID, GOAL_ROLES, Case, Expression
from rei_tocc.grounded.defaults import ASK_BELOW, ENCODER, NOT_ENGLISH, SHIPPED
from rei_tocc.grounded.language import is_foreign
from rei_tocc.grounded.parse import Parse
from rei_tocc.grounded.weights import Weights
from rei_tocc.grounded.words import PRONOUNS, stem, tidy
from rei_tocc.phrases import plain

MAX_OPTIONS = 3
MAX_QUESTIONS = 2
"""About one request."""
_LEAST_OPTION = 0.02
_MISFIT = 0.1
_SURE = 0.8
_SUSPECT = 0.5
_STATUSES = {"none": Status.NO_REQUEST, "stop": Status.STOP, "alert": Status.ALERT}


class GroundedResolver:
    """It asks when its confidence is below `ask_below`. It keeps nothing between calls."""

    def __init__(
        self, ask_below: float = ASK_BELOW, encoder: str = ENCODER, weights: Path = SHIPPED
    ) -> None:
        self._ask_below = ask_below
        self._weights = Weights.load(weights, encoder)
        pack_linears(self._weights.encoder.model)
        pack_linears(self._weights.reader.body)

    @torch.inference_mode()
    def resolve(self, dialogue: Dialogue, scene: Scene | None = None) -> Resolution:
        """With no scene, the things on offer are those that the dialogue names."""
        dialogue.check()
        turns = [turn for turn in dialogue.turns if tidy(turn.text)]
        if not any(character.isalnum() for character in tidy(dialogue.pending.text)):
            return Resolution(Status.NO_REQUEST, confidence=1.0)
        if (said := plain(dialogue.pending.text)) in (Status.STOP, Status.ALERT):
            return Resolution(Status(said), confidence=1.0)
        if said == "go on":
            return Resolution(Status.NO_REQUEST, confidence=1.0)
        names = self._names(turns, scene)
        asked, answered = answers.split_answers(turns, names)
        parse = Parse(Case(answers.settle(asked, names), names), self._weights)
        if answered and _act(parse) == "none" and answers.was_repeated(asked, names):
            parse = Parse(Case(asked[:-2], names), self._weights)
        if answered and _act(parse) != "request":
            parse, answered = Parse(Case(turns, names), self._weights), []
        act, known = _act(parse), names if scene and scene.objects else ()
        unread = act in ("request", "none") and not (said or answered)
        if unread and is_foreign(turns[-1].text, known, self._weights.encoder):
            return Resolution(Status.NO_REQUEST, detail=NOT_ENGLISH)
        if act != "request":
            return Resolution(_STATUSES[act], confidence=parse.acts[act])

        bindings, confidence, goal = self._bind(parse, answered, scene)
        if not answered:  # A plain answer shows that the request was read rightly.
            confidence *= parse.acts["request"] * parse.request_confidence
        confidence *= _SUSPECT ** doubts.count(parse, bindings, bool(answered))
        request = wording.with_denial(parse.case, parse.request)
        if wording.denies(parse.case, request):
            goal = None
        text = wording.instruction_text(parse.case, request, bindings, goal)
        references = tuple(_reference(parse.case, one) for one in bindings)
        instruction = Instruction(text, references, confidence, goal)
        back = len(turns) - 1 - parse.case.transcript.words[request[0]].turn
        if confidence >= self._ask_below:
            return Resolution(Status.RESOLVED, instruction, None, confidence, back)
        questions = sum(map(answers.is_ours, turns[-1 - back :]))
        if questions >= MAX_QUESTIONS:
            return Resolution(Status.NO_REQUEST, detail="the answers have left it unclear")
        if questions and not answered and doubts.has_moved_on(parse, bindings):
            return Resolution(Status.NO_REQUEST, detail="it does not answer the question")
        return Resolution(Status.CLARIFY, instruction, _question(parse, bindings), confidence, back)

    def _names(self, turns: Sequence[Turn], scene: Scene | None) -> list[str]:
        if scene and scene.objects:
            by_key = {type_key(name): name for name in scene.types if type_key(name)}
        else:
            named = Parse(Case(turns, []), self._weights).things_named
            # "The stick" is the walking stick that was named before.
            whole = [n for n in named if not any(other.endswith(f" {n}") for other in named)]
            by_key = {stem(type_key(name)): name for name in reversed(whole)}
        if len(by_key) > MAX_OBJECTS:
            raise InputError(f"there are {len(by_key)} kinds of object; the limit is {MAX_OBJECTS}")
        return [by_key[key] for key in sorted(by_key)]

    def _bind(
        self, parse: Parse, answered: Sequence[answers.Answer], scene: Scene | None
    ) -> tuple[list[Binding], float, Goal | None]:
        """Each expression's binding, the chance that all are right, and the goal, if any."""
        case, expressions = parse.case, parse.expressions
        if not case.names:
            found = [binding.bind_alone(e, _with_nothing_on_offer(case, e)) for e in expressions]
            return found, min((one.confidence for one in found), default=1.0), None
        if tasks := _household_tasks(parse):
            return self._bind_task(parse, tasks, answered, scene)
        slots = {e: binding.chances_of(parse, e, in_goal=False) for e in expressions}
        binding.heed(slots, answered)
        found = [binding.bind_alone(*slot) for slot in slots.items()]
        # Two expressions for one thing stand or fall together.
        least = {b.choice: min(o.confidence for o in found if o.choice == b.choice) for b in found}
        return found, math.prod(least.values()), None

    def _bind_task(
        self,
        parse: Parse,
        tasks: dict[TaskType, float],
        answered: Sequence[answers.Answer],
        scene: Scene | None,
    ) -> tuple[list[Binding], float, Goal | None]:
        case = parse.case
        needed = [role for role in GOAL_ROLES if any(role in task.roles for task in tasks)]
        spoken_for = (case.speaks_for(role, parse.expressions) for role in needed)
        slots = {e: binding.chances_of(parse, e, in_goal=True) for e in spoken_for}
        binding.heed(slots, answered)
        bound = binding.bind_task(tasks, slots, case.names, scene, self._weights.priors)
        found = list(bound.roles.values())
        for expression in parse.expressions:
            if all(expression != one.expression for one in found):
                found += _bind_extra(parse, expression, bound.roles.get(expression.role))
        goal = None
        if all(one.choice >= 0 for one in bound.roles.values()):
            cast = {role: case.names[one.choice] for role, one in bound.roles.items()}
            goal = Goal(bound.task, sliced=parse.sliced, **cast)
        return found, bound.confidence, goal


def _act(parse: Parse) -> str:
    return max(parse.acts, key=parse.acts.__getitem__)


def _with_nothing_on_offer(case: Case, expression: Expression) -> binding.Chances:
    vague = bool(PRONOUNS.intersection(case.transcript.lower(expression.span or (0, 0))))
    return np.array([not vague, vague], float)


def _household_tasks(parse: Parse) -> dict[TaskType, float]:
    """The tasks that the request may be. One that lists several things is none of them."""
    words = parse.case.transcript.words
    ends = {(e.span[1], e.role) for e in parse.expressions if e.span}
    listed = any(
        e.span and (e.span[0] - 1, e.role) in ends and words[e.span[0] - 1].text == "and"
        for e in parse.expressions
    )
    if listed and parse.tasks[TaskType.STACK] < 0.5:
        return {}
    # A task is less likely for each role that has no words, and for words it has no role for.
    said = {e.role for e in parse.expressions} - {"other", "lamp"}
    tasks = {
        task: chance * _MISFIT ** len(said.symmetric_difference(task.roles) - {"lamp"})
        for task, chance in parse.tasks.items()
        if task
    }
    return binding.plausible(tasks) if sum(tasks.values()) > parse.tasks[None] else {}


def _bind_extra(parse: Parse, expression: Expression, main: Binding | None) -> list[Binding]:
    """An expression beyond a task's own follows its role, unless it surely means something else."""
    alone = binding.bind_alone(expression, binding.chances_of(parse, expression, in_goal=False))
    if (
        alone.confidence >= _SURE
        and alone.choice >= 0
        and (main is None or parse.case.mentions_in(expression.span))
    ):
        return [alone]
    return [replace(main, expression=expression)] if main else []


def _reference(case: Case, one: Binding) -> Reference:
    said = case.transcript.text(one.expression.span) if one.expression.span else ""
    referent = case.names[one.choice] if one.choice >= 0 else said
    return Reference(said, referent, one.confidence, one.expression.role)


def _question(parse: Parse, bindings: Sequence[Binding]) -> Question:
    """About the expression in most doubt. With nothing to go by, it offers no options."""
    if not bindings:
        return Question("What would you like me to do?")
    doubtful = min(bindings, key=lambda one: (not doubts.akin(parse, one), one.confidence))
    things = doubtful.chances[:AS_SAID]
    ranked = np.argsort(-things, kind="stable")[:MAX_OPTIONS].tolist()
    best = [i for i in ranked if things[i] >= _LEAST_OPTION]
    case, span = parse.case, doubtful.expression.span
    if things[best].sum() < 0.25:
        best = doubts.akin(parse, doubtful)[:MAX_OPTIONS]
    said = case.transcript.text(span) if span else ""
    return answers.question([case.names[i] for i in best], said, doubtful.expression.role)
