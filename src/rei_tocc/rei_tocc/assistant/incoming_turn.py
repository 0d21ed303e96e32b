"""Defines `IncomingTurn`: a pending turn with all the context that the dialogue policy needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, NamedTuple, Self

from rei_core import Dialogue, Instruction, Question, Scene, Speaker, Status, Turn, messages
from rei_tocc.phrases import fixed_phrase_kind

# These are keys of `extras`, which the message files explain.
STATE_KEY = "fate"
IN_DOUBT = "in_doubt"
POSSIBLE_ECHO = "possible_echo"
SAID_AT = "said_at"
STANDS_FOR = "stands_for"


class InstructionState(StrEnum):
    """What came of a human turn. Messages carry it in `extras`, under `STATE_KEY`."""

    UNKNOWN = ""
    GIVEN = "given"
    """An instruction was published for the turn."""
    PROPOSED = "proposed"
    """The turn's instruction was held back until the person confirms it."""
    DECLINED = "declined"
    """The turn was dropped, or got a reply in place of an instruction."""
    OTHER = "other"


class OpenInstruction(NamedTuple):
    """An instruction that the robot may still be carrying out, with the turn that it came from.

    Variables of this type are called `order`, to tell them from the `Instruction` inside. That is
    None if the conversation has been forgotten and only the id is left.
    """

    id: str
    turn_id: str
    text: str
    instruction: Instruction | None = None
    stands_for: tuple[str, ...] = ()
    """The ids of the earlier turns whose requests this instruction confirms or resumes."""

    @classmethod
    def from_msg(cls, order: Any) -> Self:
        """Converts a ResolvedInstruction message."""
        earlier = tuple(messages.extras(order, STANDS_FOR))
        instruction = messages.instruction_from_msg(order) if order.text else None
        return cls(order.id, order.turn_id, order.text, instruction, earlier)

    @property
    def turn_ids(self) -> tuple[str, ...]:
        """The ids of all turns that led to this instruction."""
        return (*self.stands_for, self.turn_id)


class TurnRecord(NamedTuple):
    """A turn with what the memory knows about it."""

    turn: Turn
    id: str
    age: float = 0.0
    """How many seconds before the pending turn this one came."""
    state: InstructionState = InstructionState.UNKNOWN


class OpenQuestion(NamedTuple):
    """A question of the robot that has neither expired nor been cancelled."""

    question: Question
    turn_id: str
    """The id of the human turn that caused the question."""
    proposal: OpenInstruction | None = None
    """The instruction that a yes would start, if the question asks for a confirmation."""


@dataclass(frozen=True)
class IncomingTurn:
    """The pending turn, with its dialogue, the open question and the open instructions."""

    records: tuple[TurnRecord, ...]
    """The dialogue, which ends with the pending turn."""
    asked: OpenQuestion | None = None
    """The question that this speaker may answer. Turns since it are left out of `records`."""
    awaited_person: str = ""
    """The id of the person who was asked a question, if that is not the speaker."""
    orders: tuple[OpenInstruction, ...] = ()
    conversation: str = ""
    possible_echo: bool = False

    @classmethod
    def of(
        cls,
        records: Sequence[TurnRecord],
        questions: Sequence[OpenQuestion],
        orders: Sequence[OpenInstruction],
    ) -> Self:
        """Builds the incoming turn, and finds which question, if any, the last turn may answer."""
        *context, pending = records
        if not (found := open_question(context, pending.turn.person, questions)):
            return cls(tuple(records), orders=tuple(orders))
        asked, place = found
        person = context[place].turn.person
        if person and pending.turn.person not in ("", person):
            return cls(tuple(records), None, person, tuple(orders))
        question = TurnRecord(Turn(Speaker.ROBOT, asked.question.text), "")
        exchange = (*context[: place + 1], *(() if asked.proposal else [question]), pending)
        return cls(exchange, asked, "", tuple(orders))

    @classmethod
    def from_msg(cls, pending: Any, questions: Sequence[Any], orders: Sequence[Any]) -> Self:
        """Converts a PendingTurn, with the Clarifications and ResolvedInstructions still open."""
        now = messages.seconds(pending.turn.stamp)
        incoming = cls.of(
            [record_from_msg(turn, now) for turn in (*pending.context, pending.turn)],
            [open_question_from_msg(question) for question in questions if is_open(question, now)],
            [OpenInstruction.from_msg(order) for order in orders],
        )
        echo = bool(messages.extras(pending, POSSIBLE_ECHO))
        return replace(incoming, conversation=pending.conversation, possible_echo=echo)

    @property
    def dialogue(self) -> Dialogue:
        """The turns in the form that a resolver takes."""
        return Dialogue(tuple(one.turn for one in self.records[:-1]), self.records[-1].turn)

    def id_before(self, turns_back: int) -> str:
        """Returns the id of the turn so many places before the pending one, which is at 0."""
        return self.records[-1 - turns_back].id


def open_question(
    context: Sequence[TurnRecord], speaker: str, questions: Sequence[OpenQuestion]
) -> tuple[OpenQuestion, int] | None:
    """Returns an open question and the index in `context` of the turn that caused it.

    It prefers the latest question to `speaker`, and otherwise takes the latest to anyone. A
    question stays open until the person who was asked speaks again, or until anyone says stop or
    calls for help.
    """
    found, spoke_since = list[tuple[OpenQuestion, int]](), set[str]()
    by_turn = {asked.turn_id: asked for asked in questions}
    for place, (turn, turn_id, *_) in reversed(list(enumerate(context)) if by_turn else []):
        if turn.speaker is Speaker.ROBOT:
            continue
        if turn_id in by_turn and not (
            turn.person in spoke_since or (spoke_since and not turn.person)
        ):
            found.append((by_turn[turn_id], place))
        if not turn.person or fixed_phrase_kind(turn.text) in (Status.STOP, Status.ALERT):
            break
        spoke_since.add(turn.person)
    to_speaker = [pair for pair in found if context[pair[1]].turn.person == speaker]
    return next(iter(to_speaker or found), None)


def record_from_msg(utterance: Any, now: float) -> TurnRecord:
    """Converts an Utterance message. Its age is counted back from `now`, in seconds."""
    states = [
        InstructionState(one)
        for one in messages.extras(utterance, STATE_KEY)
        if one in set(InstructionState)
    ]
    age = now - messages.seconds(utterance.stamp)
    return TurnRecord(messages.turn_from_msg(utterance), utterance.id, age, *states[-1:])


def open_question_from_msg(question: Any) -> OpenQuestion:
    """Converts a Clarification message."""
    held_back = question.proposal and not messages.extras(question, IN_DOUBT)
    proposal = OpenInstruction.from_msg(question.proposal[0]) if held_back else None
    return OpenQuestion(messages.question_from_msg(question), question.turn_id, proposal)


def scene_for(conversation: str, scene: Any, people: Any, room: Scene) -> Scene | None:
    """Combines the latest Scene and People messages, either of which may be None.

    `room` is used if no scene with objects has been published for the conversation. Returns None if
    there are neither objects nor people.
    """
    if scene and scene.objects and scene.conversation in ("", conversation):
        room = messages.scene_from_msg(scene)
    if people and people.conversation in ("", conversation):
        room = replace(room, people=messages.people_from_msg(people))
    return room if room.objects or room.people else None


def is_open(question: Any, now: float) -> bool:
    """Returns whether a Clarification has not expired. An expiry time of 0 means never."""
    return not 0 < messages.seconds(question.expires) <= now
