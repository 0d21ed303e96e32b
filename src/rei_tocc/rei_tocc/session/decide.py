"""Takes the last steps for an order: words it, checks it, and then acts on it or asks about it."""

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
from rei_tocc.session import feasibility, goal, questions, reasons, wording
from rei_tocc.session.instance_binding import bind_instances
from rei_tocc.session.order import bindings_of
from rei_tocc.session.outcome import Draft, Outcome, no_request
from rei_tocc.session.requests import requests_in

MAX_QUESTIONS_PER_REQUEST = 2
_FAULTY_CONFIDENCE = 0.3
"""The highest confidence that an instruction can have if it fails the check."""


@dataclass(frozen=True)
class SessionSettings:
    """How a session decides. The bench and the robot differ only in these."""

    ask_below: float = ASK_BELOW
    """The session asks a question when its confidence is below this."""
    closed_world: bool = False
    """Whether every request is known to end in a household task about objects in the scene."""


def decide(
    draft: Draft,
    turns: Sequence[Turn],
    situation: Situation | None,
    priors: Priors,
    settings: SessionSettings,
) -> Outcome:
    """Returns an instruction, a question, or no request if too many questions have been asked.

    `turns` ends with the turn that is being decided. The confidence is that of the draft times the
    certainty of each distinct referent. If it is too low, or the check finds a fault, the question
    is about the least certain phrase where that is the weak point. Otherwise the instruction is
    read back for a yes, or, if it is incomplete, the person is asked what to do.
    """
    order, task, scene = draft.order, draft.task, situation.scene if situation else None
    if not settings.closed_world:
        if (task := goal.find_task(order)) and draft.faults is None:
            order = goal.choose_objects_jointly(order, task, scene, priors)
        order = feasibility.with_places_to_ask(order)
        order = bind_instances(order, situation, turns) if situation else order
        task = goal.find_task(order)
    roles = {binding.chain: role for role, binding in task.assignment.items()} if task else {}
    text, references = wording.instruction_text(order), wording.references_of(order, roles)
    # In a closed world the session can ask only about the task's own objects, so it could do
    # nothing about a fault.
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
    requests = () if settings.closed_world else requests_in(order, speaker, scene)
    senseless = any(map(feasibility.makes_no_sense, requests))
    incomplete = any(feasibility.lacks_action(request, scene) for request in requests)
    reading_confidence = (
        min(draft.confidence, _FAULTY_CONFIDENCE)
        if faults or senseless or incomplete
        else draft.confidence
    )
    confidence = reading_confidence * math.prod(binding.certainty for binding in chains.values())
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
        return no_request(reasons.STILL_UNCLEAR)
    asking = Outcome(
        Status.CLARIFY, confidence, replace(draft, questions=draft.questions + 1), instruction
    )
    if doubtful and doubtful.certainty < max(reading_confidence, settings.ask_below):
        question = questions.question_about(doubtful, wording.role_name(doubtful, roles), situation)
        return replace(asking, question=question, asked_about=doubtful)
    detail = str(faults[0]) if faults else ""
    if incomplete or any(
        fault.kind in (FaultKind.UNFINISHED, FaultKind.UNRESOLVED) for fault in faults
    ):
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
    """Runs the check on a draft.

    Words that were added to single out an instance, such as "red" in "the red mug", come from the
    scene and are left out of the check.
    """
    first = draft.origin if draft.corrects is None else min(draft.origin, draft.corrects)
    text, carried = (
        wording.instruction_text(draft.order, singled_out=False),
        [turn.text for turn in turns[first:-1]],
    )
    found = find_faults(turns[-1].text, text, references, carried)
    if draft.faults is None:
        return found
    # A reply or a fragment is not a whole request, so only added words count against it.
    return [*draft.faults, *(fault for fault in found if fault.kind is FaultKind.ADDED)]
