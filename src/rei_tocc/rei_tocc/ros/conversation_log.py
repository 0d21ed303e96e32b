"""Stores each conversation's turns, open questions and open instructions for the memory node."""

from collections import deque
from typing import Any

from rei_core import Speaker, Status, Turn, messages
from rei_core.ros import convert
from rei_tocc import Memory
from rei_tocc.assistant.incoming_turn import (
    STATE_KEY,
    OpenInstruction,
    is_open,
    open_question,
    open_question_from_msg,
    record_from_msg,
)

_OPEN_INSTRUCTIONS = 8
_OPEN_QUESTIONS = 4


class ConversationLog:
    """Holds the ROS messages of each conversation as they arrived.

    ROS does not order messages across topics, so the methods work in any order. For example, a
    Cancel may arrive before the instruction that it cancels.
    """

    def __init__(self, max_turns: int, max_conversations: int, max_age: float) -> None:
        self.turns: Memory[Any] = Memory(max_turns, max_conversations, max_age)
        self._questions: Memory[Any] = Memory(_OPEN_QUESTIONS, max_conversations, max_age)
        self._orders: Memory[Any] = Memory(_OPEN_INSTRUCTIONS, max_conversations, max_age)
        self._known_orders: deque[str] = deque(maxlen=256)

    def expire(self) -> list[str]:
        """Erases what is too old, and returns the conversations that have lost turns."""
        self._questions.expire()
        self._orders.expire()
        return self.turns.expire()

    def replace(self, conversation: str, turns: list[Any]) -> None:
        """Replaces a conversation's turns, and forgets its questions."""
        self.turns.load(conversation, turns)
        self._questions.load(conversation, [])
        # Keep only the ids of the open instructions. They can still be cancelled, but their words
        # are forgotten too.
        self._orders.load(conversation, [type(o)(id=o.id) for o in self.orders(conversation)])

    def orders(self, conversation: str) -> tuple[Any, ...]:
        """Returns the conversation's open ResolvedInstruction messages, the oldest first."""
        return self._orders.turns(conversation)

    def open_order(self, order: Any) -> None:
        """Records a ResolvedInstruction as open, unless its id has been seen before."""
        if order.id not in self._known_orders:
            self._known_orders.append(order.id)
            self._orders.add(order.conversation, order)

    def close_order(self, message: Any) -> None:
        """Closes the instruction that a Cancel or a PlanResult names."""
        if message.instruction_id:
            self._known_orders.append(message.instruction_id)
        self._orders.remove(message.conversation, lambda order: order.id == message.instruction_id)

    def add_question(self, question: Any, now: float) -> bool:
        """Records a Clarification, and returns whether its conversation has an open question."""
        self._questions.add(question.conversation, question)
        found = self.open_question(question.conversation, now)
        self.turns.revision += bool(found)
        return bool(found)

    def open_question(self, conversation: str, now: float, speaker: str = "") -> list[Any]:
        """Returns the open question for a speaker, in a list that is empty if there is none."""
        asked = {q.turn_id: q for q in self._questions.turns(conversation) if is_open(q, now)}
        if not asked:
            return []
        context = [record_from_msg(turn, now) for turn in self.turns.turns(conversation)]
        found = open_question(context, speaker, list(map(open_question_from_msg, asked.values())))
        return [asked[found[0].turn_id]] if found else []

    def add_question_as_turn(self, question: Any) -> None:
        """Adds a question as a robot turn, unless the robot has reported saying it.

        An answer can be resolved only if its question is in the dialogue.
        """
        turns = self.turns.turns(question.conversation)
        if turns[-1].text != question.question and all(turn.id != question.id for turn in turns):
            envelope = {name: getattr(question, name) for name in ("stamp", "id", "conversation")}
            utterance = convert.turn_to_msg(Turn(Speaker.ROBOT, question.question), **envelope)
            self.turns.add(question.conversation, utterance)

    def add_resolution(self, resolution: Any) -> bool:
        """Marks turns with the outcome in a Resolution, and returns whether any was found."""
        conversation, turn_ids = resolution.conversation, {resolution.turn_id}
        marks = convert.extras(STATE_KEY, messages.extras(resolution, STATE_KEY))
        if resolution.status == Status.RESOLVED:
            self.open_order(order := resolution.instruction[0])
            turn_ids = set(OpenInstruction.from_msg(order).turn_ids)
            things = (r.object_id for r in order.references if r.object_id and r.role != "person")
            marks += convert.extras("object", dict.fromkeys(things))
        if resolution.status in (Status.STOP, Status.ALERT):
            at = messages.seconds(resolution.stamp)
            self._questions.remove(conversation, lambda q: messages.seconds(q.stamp) <= at)
        marked = [turn for turn in self.turns.turns(conversation) if turn.id in turn_ids]
        for turn in marked:
            turn.extras = [extra for extra in turn.extras if extra not in marks] + marks
        self.turns.revision += bool(marked)
        return bool(marked)
