"""The last steps for an order: word it, check it, and act on it or ask about it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rei_core import Instruction, Question, Reference, Status, Turn
from rei_tocc import lang
from rei_tocc.check import Fault, FaultKind, find_faults
from rei_tocc.defaults import ASK_BELOW
from rei_tocc.ground.binding import Binding
from rei_tocc.ground.priors import Priors
from rei_tocc.ground.situation import Situation
from rei_tocc.session import goal, questions, reasons, wording
from rei_tocc.session.instance_binding import bind_instances
from rei_tocc.session.order import bindings_of
from rei_tocc.session.outcome import Draft, Outcome, nothing
from rei_tocc.session.requests import requests_in

MAX_QUESTIONS_PER_REQUEST = 2
_FAULTY = 0.3
"""The most confidence in an instruction that fails the check."""


@dataclass(frozen=True)
class SessionSettings:
    """How a session decides. The bench and the robot differ only in these."""

    ask_below: float = ASK_BELOW
    closed_world: bool = False
    """Every request is known to end in a household task about things in the scene."""


def decide(
    draft: Draft,
    turns: Sequence[Turn],
    situation: Situation | None,
    priors: Priors,
    settings: SessionSettings,
) -> Outcome:
    """`turns` end with the one that is being decided."""
    order, task = draft.order, draft.task
    if not settings.closed_world:
        if (task := goal.find_task(order)) and draft.faults is None:
            order = goal.settle(order, task, situation.scene if situation else None, priors)
        order = bind_instances(order, situation, turns) if situation else order
        task = goal.find_task(order)
    roles = {binding.chain: role for role, binding in task.cast.items()} if task else {}
    text, references = wording.instruction_text(order), wording.references_of(order, roles)
    # In a closed world only the task's own things can be asked about, so a fault would lead
    # nowhere.
    faults = (
        [] if settings.closed_world else _faults(replace(draft, order=order), references, turns)
    )
    bindings = [
        b for b in bindings_of(order) if not (settings.closed_world and task) or b.chain in roles
    ]
    chains: dict[tuple[int, int], Binding] = {}
    for binding in sorted(bindings, key=lambda b: (b.antecedent is not None, b.certainty)):
        chains.setdefault(binding.chain, binding)
    doubtful = min(chains.values(), key=lambda binding: binding.certainty, default=None)
    speaker = situation.people.speaker(len(turns) - 1) if situation else None
    requests = () if settings.closed_world else requests_in(order, speaker)
    into_itself = any(set(one.target) & set(one.destination) for one in requests)
    read = min(draft.confidence, _FAULTY) if faults or into_itself else draft.confidence
    confidence = read * math.prod(binding.certainty for binding in chains.values())
    instruction = Instruction(
        text,
        references,
        confidence,
        goal.goal_of(task, order) if task and task.whole else None,
        requests,
    )
    draft = replace(draft, order=order, faults=tuple(faults), decided=len(turns) - 1)
    if confidence >= settings.ask_below and not faults:
        return Outcome(Status.RESOLVED, confidence, draft, instruction)
    if draft.questions >= MAX_QUESTIONS_PER_REQUEST:
        return nothing(reasons.STILL_UNCLEAR)
    asking = Outcome(
        Status.CLARIFY, confidence, replace(draft, questions=draft.questions + 1), instruction
    )
    if doubtful and doubtful.certainty < max(read, settings.ask_below):
        question = questions.question_about(doubtful, wording.role_name(doubtful, roles), situation)
        return replace(asking, question=question, asked_about=doubtful)
    detail = str(faults[0]) if faults else ""
    if any(fault.kind in (FaultKind.UNFINISHED, FaultKind.UNRESOLVED) for fault in faults):
        return Outcome(
            Status.CLARIFY,
            confidence,
            None,
            instruction,
            Question(lang.sentence("what_to_do")),
            detail=detail,
        )
    question = Question(lang.sentence("confirm", instruction=text.rstrip(".")))
    return replace(asking, question=question, detail=detail)


def _faults(draft: Draft, references: Sequence[Reference], turns: Sequence[Turn]) -> list[Fault]:
    """Runs the check. The words that single an instance out come from the scene, and need none."""
    first = draft.origin if draft.corrects is None else min(draft.origin, draft.corrects)
    text, carried = (
        wording.instruction_text(draft.order, singled_out=False),
        [turn.text for turn in turns[first:-1]],
    )
    found = find_faults(turns[-1].text, text, references, carried)
    if draft.faults is None:
        return found
    # A reply or a fragment has no request of its own to lose words of.
    return [*draft.faults, *(fault for fault in found if fault.kind is FaultKind.ADDED)]
