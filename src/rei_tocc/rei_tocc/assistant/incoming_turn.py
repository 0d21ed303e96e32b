"""A pending turn with all that bears on what to do about it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, NamedTuple, Self

from rei_core import Dialogue, Instruction, Question, Scene, Speaker, Status, Turn, messages
from rei_tocc.phrases import plain

# These are keys of `extras`, which the message files explain.
STATE_KEY = "fate"
IN_DOUBT = "in_doubt"
POSSIBLE_ECHO = "possible_echo"
SAID_AT = "said_at"
STANDS_FOR = "stands_for"


class InstructionState(StrEnum):
    """What came of a human turn."""

    UNKNOWN = ""
    GIVEN = "given"
    """An instruction was published for it."""
    PROPOSED = "proposed"
    """Its instruction was held back for a yes."""
    DECLINED = "declined"
    """It was dropped, or got a reply in place of an instruction."""
    OTHER = "other"


class Order(NamedTuple):
    """An instruction that may still be under way."""

    id: str
    turn_id: str
    text: str
    instruction: Instruction | None = None
    stands_for: tuple[str, ...] = ()
    """The ids of the earlier turns whose requests it confirms or gives anew."""

    @classmethod
    def from_msg(cls, order: Any) -> Self:
        earlier = tuple(messages.extras(order, STANDS_FOR))
        instruction = messages.instruction_from_msg(order) if order.text else None
        return cls(order.id, order.turn_id, order.text, instruction, earlier)

    @property
    def turn_ids(self) -> tuple[str, ...]:
        return (*self.stands_for, self.turn_id)


class Said(NamedTuple):
    """A turn as the memory holds it."""

    turn: Turn
    id: str
    age: float = 0.0
    """The seconds from it to the pending turn."""
    fate: InstructionState = InstructionState.UNKNOWN


class Asked(NamedTuple):
    """A question that has neither expired nor been called off."""

    question: Question
    turn_id: str
    proposal: Order | None = None
    """What a yes to it would start."""


@dataclass(frozen=True)
class IncomingTurn:
    said: tuple[Said, ...]
    """The dialogue, which ends with the pending turn."""
    asked: Asked | None = None
    """The question that this speaker may answer. The dialogue leaves out what was said since."""
    awaited: str = ""
    """The person whose answer is awaited, where that is someone else than the speaker."""
    orders: tuple[Order, ...] = ()
    conversation: str = ""
    possible_echo: bool = False

    @classmethod
    def of(cls, said: Sequence[Said], questions: Sequence[Asked], orders: Sequence[Order]) -> Self:
        """Works out which of the questions, if any, the last turn may answer."""
        *context, pending = said
        if not (found := open_question(context, pending.turn.person, questions)):
            return cls(tuple(said), orders=tuple(orders))
        asked, place = found
        person = context[place].turn.person
        if person and pending.turn.person not in ("", person):
            return cls(tuple(said), None, person, tuple(orders))
        question = Said(Turn(Speaker.ROBOT, asked.question.text), "")
        exchange = (*context[: place + 1], *(() if asked.proposal else [question]), pending)
        return cls(exchange, asked, "", tuple(orders))

    @classmethod
    def from_msg(cls, pending: Any, questions: Sequence[Any], orders: Sequence[Any]) -> Self:
        """From a PendingTurn, and the Clarifications and ResolvedInstructions that may be open."""
        now = messages.seconds(pending.turn.stamp)
        incoming = cls.of(
            [said_from_msg(turn, now) for turn in (*pending.context, pending.turn)],
            [asked_from_msg(question) for question in questions if is_open(question, now)],
            [Order.from_msg(order) for order in orders],
        )
        echo = bool(messages.extras(pending, POSSIBLE_ECHO))
        return replace(incoming, conversation=pending.conversation, possible_echo=echo)

    @property
    def dialogue(self) -> Dialogue:
        return Dialogue(tuple(one.turn for one in self.said[:-1]), self.said[-1].turn)

    def id_before(self, turns_back: int) -> str:
        return self.said[-1 - turns_back].id


def open_question(
    context: Sequence[Said], speaker: str, questions: Sequence[Asked]
) -> tuple[Asked, int] | None:
    """Returns the open question that matters most to a speaker, with the place of its turn.

    A question is open until the person who was asked speaks again, or anyone says stop.
    """
    found, spoke_since = list[tuple[Asked, int]](), set[str]()
    by_turn = {asked.turn_id: asked for asked in questions}
    for place, (turn, turn_id, *_) in reversed(list(enumerate(context)) if by_turn else []):
        if turn.speaker is Speaker.ROBOT:
            continue
        if turn_id in by_turn and not (
            turn.person in spoke_since or (spoke_since and not turn.person)
        ):
            found.append((by_turn[turn_id], place))
        if not turn.person or plain(turn.text) in (Status.STOP, Status.ALERT):
            break
        spoke_since.add(turn.person)
    own = [pair for pair in found if context[pair[1]].turn.person == speaker]
    return next(iter(own or found), None)


def said_from_msg(utterance: Any, now: float) -> Said:
    fates = [
        InstructionState(one)
        for one in messages.extras(utterance, STATE_KEY)
        if one in set(InstructionState)
    ]
    age = now - messages.seconds(utterance.stamp)
    return Said(messages.turn_from_msg(utterance), utterance.id, age, *fates[-1:])


def asked_from_msg(question: Any) -> Asked:
    held_back = question.proposal and not messages.extras(question, IN_DOUBT)
    proposal = Order.from_msg(question.proposal[0]) if held_back else None
    return Asked(messages.question_from_msg(question), question.turn_id, proposal)


def scene_for(conversation: str, scene: Any, people: Any, room: Scene) -> Scene | None:
    """Joins the latest Scene and People messages, either of which may be None.

    `room` stands in where no scene has been published for the conversation.
    """
    if scene and scene.objects and scene.conversation in ("", conversation):
        room = messages.scene_from_msg(scene)
    if people and people.conversation in ("", conversation):
        room = replace(room, people=messages.people_from_msg(people))
    return room if room.objects or room.people else None


def is_open(question: Any, now: float) -> bool:
    """Whether a Clarification has not expired."""
    return not 0 < messages.seconds(question.expires) <= now
