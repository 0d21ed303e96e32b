"""Remembers the instructions that "wait" has cancelled, so that "carry on" can resume them."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from rei_core import ActionRequest, Instruction, Speaker, spoken
from rei_tocc import lang
from rei_tocc.assistant.incoming_turn import IncomingTurn, InstructionState, OpenInstruction
from rei_tocc.lang.verbs import action_of
from rei_tocc.parse.words import split_words

_MAX_CONVERSATIONS = 64


class Pause(NamedTuple):
    """The instructions that were unfinished when someone said "wait"."""

    turn_id: str
    """The id of the turn that said "wait"."""
    orders: tuple[OpenInstruction, ...]


class Pauses:
    """Keeps each conversation's latest pause, which counts while its turn is in the memory."""

    def __init__(self) -> None:
        self._latest: dict[str, Pause] = {}

    def orders(self, incoming: IncomingTurn) -> tuple[OpenInstruction, ...]:
        """Returns the paused instructions, without what the robot has reported as done."""
        paused = (
            self._latest[incoming.conversation].orders if self.age(incoming) is not None else ()
        )
        return tuple(
            _without_done_parts(order, incoming) for order in _unfinished(paused, incoming)
        )

    def orders_since(self, incoming: IncomingTurn) -> int:
        """Counts the instructions that have been given since the pause began."""
        age, known = self.age(incoming) or 0.0, {order.turn_id for order in incoming.orders}
        since = (one for one in incoming.records[:-1] if one.age < age)
        return sum(one.state is InstructionState.GIVEN or one.id in known for one in since)

    def age(self, incoming: IncomingTurn) -> float | None:
        """Returns the seconds since the pause began, or None if there is no pause."""
        pause = self._latest.get(incoming.conversation)
        return next(
            (one.age for one in incoming.records if pause and one.id == pause.turn_id), None
        )

    def begin(self, incoming: IncomingTurn, earlier: Sequence[OpenInstruction]) -> None:
        """Starts a pause that holds the `earlier` instructions and then the unfinished ones."""
        self.end(incoming)
        orders = (*earlier, *_unfinished(incoming.orders, incoming))
        self._latest[incoming.conversation] = Pause(incoming.id_before(0), orders)
        for conversation in list(self._latest)[:-_MAX_CONVERSATIONS]:
            del self._latest[conversation]

    def end(self, incoming: IncomingTurn) -> None:
        """Forgets the conversation's pause."""
        self._latest.pop(incoming.conversation, None)

    def withdraw(
        self, incoming: IncomingTurn, turn_ids: Collection[str], new: Instruction | None
    ) -> None:
        """Drops the paused instructions that came from these turns or share a target with `new`."""
        taken = _targets(new) if new else set()
        remaining = tuple(
            order
            for order in self.orders(incoming)
            if set(order.turn_ids).isdisjoint(turn_ids)
            and not (order.instruction and taken & _targets(order.instruction))
        )
        if pause := self._latest.get(incoming.conversation):
            self._latest[incoming.conversation] = pause._replace(orders=remaining)


def joined(orders: Sequence[OpenInstruction]) -> Instruction:
    """Joins several instructions into one, because a turn can publish only one."""
    first, *rest = (order.instruction for order in orders if order.instruction)
    for one in rest:
        first = replace(
            first,
            text=f"{first.text} {one.text}",
            references=first.references + one.references,
            confidence=min(first.confidence, one.confidence),
            goal=None,
            requests=first.requests + one.requests,
        )
    return first


def _targets(instruction: Instruction) -> set[str]:
    return {r.object_id or r.referent for r in instruction.references if r.role == "target"}


def _unfinished(orders: Sequence[OpenInstruction], incoming: IncomingTurn) -> list[OpenInstruction]:
    """Leaves out the instructions that the robot has reported as done in its speech."""
    remaining, begun = [order for order in orders if order.instruction], list[OpenInstruction]()
    for turn, turn_id, *_ in incoming.records:
        begun += [order for order in remaining if order.turn_id == turn_id]
        if turn.speaker is Speaker.ROBOT:
            # A bare "done" closes only an instruction that is still open. After a pause, it is
            # about whatever was asked for meanwhile.
            done = [
                order
                for order in begun
                if order.instruction and _reports_done(turn.text, order.instruction)
            ][:1]
            finished = lang.pattern("finished").search(turn.text) and not _denies(turn.text)
            for order in done or [one for one in begun[:1] if finished and one in incoming.orders]:
                begun.remove(order)
                remaining.remove(order)
    return remaining


def _without_done_parts(order: OpenInstruction, incoming: IncomingTurn) -> OpenInstruction:
    """Leaves out an instruction's first requests if the robot has reported them as done."""
    assert order.instruction
    whole, ids = order.instruction, [one.id for one in incoming.records]
    since = incoming.records[ids.index(order.turn_id) :] if order.turn_id in ids else ()
    remaining = whole.requests
    for turn, *_ in since:
        if (
            turn.speaker is Speaker.ROBOT
            and len(remaining) > 1
            and _reports_done(turn.text, whole, remaining[0])
        ):
            remaining = remaining[1:]
    if remaining == whole.requests:
        return order
    text = " ".join(request.text for request in remaining)
    things = {one for request in remaining for one in (*request.target, *request.destination)}
    references = tuple(r for r in whole.references if not r.object_id or r.object_id in things)
    rest = replace(whole, text=text, references=references, goal=None, requests=remaining)
    return order._replace(text=text, instruction=rest)


def _reports_done(
    text: str, instruction: Instruction, request: ActionRequest | None = None
) -> bool:
    """Returns whether the robot's text reports `request`, or else the whole instruction, as done.

    For "Put the mug in the sink", the text "I put the mug in the sink" does, and "I picked up the
    mug" does not.
    """
    words = [word.lower for word in split_words(text)]
    if not lang.pattern("report").search(" ".join(words)) or _denies(text):
        return False
    things = [r for r in instruction.references if r.role in ("target", "destination")]
    if request:
        things = [r for r in things if r.object_id in (*request.target, *request.destination)]
    stems = set(map(lang.noun_stem, words))
    if not things or any(
        lang.noun_stem(spoken(r.referent).split()[-1]) not in stems for r in things
    ):
        return False
    reported = {action_of(words[n : n + size]) for n in range(len(words)) for size in (1, 2)}
    wanted = {one.action for one in ([request] if request else instruction.requests[-1:])}
    return any(r.role == "destination" for r in things) or not reported.isdisjoint(
        wanted - {"other"}
    )


def _denies(text: str) -> bool:
    """Returns whether the robot's text has a negation, or says that it is not done yet."""
    return any(lang.is_negation(word.lower) for word in split_words(text)) or bool(
        lang.pattern("not_yet").search(text)
    )
