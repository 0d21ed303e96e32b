"""The instructions that a "wait" has cancelled, for "carry on" to give anew."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from rei_core import ActionRequest, Instruction, Speaker, spoken
from rei_tocc import lang
from rei_tocc.assistant.incoming_turn import IncomingTurn, InstructionState, Order
from rei_tocc.lang.verbs import action_of
from rei_tocc.parse.words import split_words

_MOST_CONVERSATIONS = 64


class Pause(NamedTuple):
    turn_id: str
    """The turn that said to wait."""
    orders: tuple[Order, ...]


class Pauses:
    """Keeps each conversation's latest pause for as long as the memory keeps its turn."""

    def __init__(self) -> None:
        self._latest: dict[str, Pause] = {}

    def orders(self, incoming: IncomingTurn) -> tuple[Order, ...]:
        """Returns the paused orders, but for any that the robot has since said it has done."""
        paused = (
            self._latest[incoming.conversation].orders if self.age(incoming) is not None else ()
        )
        return tuple(
            _without_done_parts(order, incoming) for order in _unfinished(paused, incoming)
        )

    def orders_since(self, incoming: IncomingTurn) -> int:
        """Counts the instructions that have been given since the pause began."""
        age, known = self.age(incoming) or 0.0, {order.turn_id for order in incoming.orders}
        since = (one for one in incoming.said[:-1] if one.age < age)
        return sum(one.fate is InstructionState.GIVEN or one.id in known for one in since)

    def age(self, incoming: IncomingTurn) -> float | None:
        """Returns the seconds since the pause began, if there is one."""
        pause = self._latest.get(incoming.conversation)
        return next((one.age for one in incoming.said if pause and one.id == pause.turn_id), None)

    def begin(self, incoming: IncomingTurn, earlier: Sequence[Order]) -> None:
        """Pauses the unfinished orders at the pending turn, after some that were paused before."""
        self.end(incoming)
        orders = (*earlier, *_unfinished(incoming.orders, incoming))
        self._latest[incoming.conversation] = Pause(incoming.id_before(0), orders)
        for conversation in list(self._latest)[:-_MOST_CONVERSATIONS]:
            del self._latest[conversation]

    def end(self, incoming: IncomingTurn) -> None:
        self._latest.pop(incoming.conversation, None)

    def withdraw(
        self, incoming: IncomingTurn, turn_ids: Collection[str], new: Instruction | None
    ) -> None:
        """Forgets the paused orders of these turns, and those whose thing has a new instruction."""
        taken = _targets(new) if new else set()
        left = tuple(
            order
            for order in self.orders(incoming)
            if set(order.turn_ids).isdisjoint(turn_ids)
            and not (order.instruction and taken & _targets(order.instruction))
        )
        if pause := self._latest.get(incoming.conversation):
            self._latest[incoming.conversation] = pause._replace(orders=left)


def joined(orders: Sequence[Order]) -> Instruction:
    """Makes one instruction of several, since a turn gives no more than one."""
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


def _unfinished(orders: Sequence[Order], incoming: IncomingTurn) -> list[Order]:
    """Leaves out the open orders that the robot has said, in words alone, that it has done."""
    left, begun = [order for order in orders if order.instruction], list[Order]()
    for turn, turn_id, *_ in incoming.said:
        begun += [order for order in left if order.turn_id == turn_id]
        if turn.speaker is Speaker.ROBOT:
            # A bare "done" after a pause is about whatever was asked for meanwhile.
            done = [
                order
                for order in begun
                if order.instruction and _reports(turn.text, order.instruction)
            ][:1]
            finished = lang.pattern("finished").search(turn.text) and not _denies(turn.text)
            for order in done or [one for one in begun[:1] if finished and one in incoming.orders]:
                begun.remove(order)
                left.remove(order)
    return left


def _without_done_parts(order: Order, incoming: IncomingTurn) -> Order:
    """Leaves out an order's first requests, where the robot has said that it has done them."""
    assert order.instruction
    whole, ids = order.instruction, [one.id for one in incoming.said]
    since = incoming.said[ids.index(order.turn_id) :] if order.turn_id in ids else ()
    left = whole.requests
    for turn, *_ in since:
        if turn.speaker is Speaker.ROBOT and len(left) > 1 and _reports(turn.text, whole, left[0]):
            left = left[1:]
    if left == whole.requests:
        return order
    text = " ".join(request.text for request in left)
    things = {one for request in left for one in (*request.target, *request.destination)}
    references = tuple(r for r in whole.references if not r.object_id or r.object_id in things)
    rest = replace(whole, text=text, references=references, goal=None, requests=left)
    return order._replace(text=text, instruction=rest)


def _reports(text: str, instruction: Instruction, request: ActionRequest | None = None) -> bool:
    """Tells "I put the mug in the sink" from "I picked up the mug", for an order to move it.

    It asks about one request, or else about the whole instruction.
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
    told = {action_of(words[n : n + size]) for n in range(len(words)) for size in (1, 2)}
    wanted = {one.action for one in ([request] if request else instruction.requests[-1:])}
    return any(r.role == "destination" for r in things) or not told.isdisjoint(wanted - {"other"})


def _denies(text: str) -> bool:
    return any(lang.is_negation(word.lower) for word in split_words(text)) or bool(
        lang.pattern("not_yet").search(text)
    )
