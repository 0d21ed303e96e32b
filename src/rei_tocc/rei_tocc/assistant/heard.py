"""A pending turn with all that bears on what to do about it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from rei_core import Dialogue, Instruction, Question, Scene, Speaker, Turn, messages


class Order(NamedTuple):
    """An instruction that may still be under way."""

    id: str
    turn_id: str
    text: str


@dataclass(frozen=True)
class Heard:
    dialogue: Dialogue
    ids: tuple[str, ...]
    """Of the dialogue's turns, as are the seconds since each in `ages`."""
    ages: tuple[float, ...]
    question: Question | None = None
    """The open one. The dialogue then leaves out whatever the robot has said besides."""
    proposal: Instruction | None = None
    """What a yes to it would start."""
    orders: tuple[Order, ...] = ()

    @classmethod
    def from_msg(cls, pending: Any, questions: Sequence[Any], orders: Sequence[Any]) -> Self:
        """From a PendingTurn, and the Clarifications and ResolvedInstructions that may be open."""
        context, now = list(pending.context), messages.seconds(pending.turn.stamp)
        last = [turn.id for turn in context if turn.speaker == Speaker.HUMAN][-1:]
        asked = next((q for q in questions if q.turn_id in last and is_open(q, now)), None)
        while asked and context[-1].id != asked.turn_id:
            context.pop()
        turns = [
            (messages.turn_from_msg(t), t.id, now - messages.seconds(t.stamp)) for t in context
        ]
        if asked and not asked.proposal:
            turns.append((Turn(Speaker.ROBOT, asked.question), asked.id, 0.0))
        said, ids, ages = zip(
            *turns, (messages.turn_from_msg(pending.turn), pending.turn.id, 0.0), strict=True
        )
        return cls(
            Dialogue(said[:-1], said[-1]),
            ids,
            ages,
            messages.question_from_msg(asked) if asked else None,
            messages.instruction_from_msg(asked.proposal[0]) if asked and asked.proposal else None,
            tuple(Order(order.id, order.turn_id, order.text) for order in orders),
        )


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
