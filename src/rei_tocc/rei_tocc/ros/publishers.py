"""Publishes the TOCC node's decisions as ROS messages."""

import uuid
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

from rclpy.duration import Duration
from std_msgs.msg import String

from rei_core import Instruction, Status, messages
from rei_core.ros import ManagedNode, convert, topics
from rei_core.ros.topics import Topic
from rei_interfaces import msg
from rei_tocc import Memory
from rei_tocc.assistant.decision import Decision
from rei_tocc.assistant.incoming_turn import (
    IN_DOUBT,
    STANDS_FOR,
    STATE_KEY,
    IncomingTurn,
    InstructionState,
    OpenInstruction,
)
from rei_tocc.ros.reply_publisher import ReplyPublisher
from rei_tocc.session.spoken_questions import is_read_back

_LAG_SECONDS = 2.0
"""The longest that the memory node is expected to take to receive a message from here."""
_KEPT_SECONDS = 30.0
"""The longest that a turn is expected to wait after the memory node has passed it on."""


class DecisionPublisher:
    """Publishes instructions, questions, cancellations, alerts, replies and Resolutions.

    It also remembers for a short time what it has published, because the next turn may have left
    the memory node before those messages arrived there. It is not thread-safe.
    """

    def __init__(self, node: ManagedNode, method: str, question_seconds: float) -> None:
        self._node, self._method, self._question_seconds = node, method, question_seconds
        typed = (topics.RESOLVED_INSTRUCTION, topics.CLARIFICATION, topics.CANCEL, topics.ALERT)
        self._typed = {topic: node.advertise(topics.for_bursts(topic)) for topic in typed}
        self._plain = {
            topic: node.advertise(topics.for_bursts(topics.plain_text_topic(topic)))
            for topic in typed
            if node.live
        }
        self._requests = node.advertise(topics.REQUESTS) if node.live else None
        self._replies = ReplyPublisher(node) if node.live else None
        self._reports = node.advertise(topics.for_bursts(topics.RESOLUTION))
        self._orders: Memory[Any] = Memory(8, max_age=_KEPT_SECONDS)
        self._questions: Memory[Any] = Memory(4, max_age=_LAG_SECONDS)
        self._cancelled: deque[str] = deque(maxlen=256)

    def incoming(self, pending: Any) -> IncomingTurn:
        """Converts a PendingTurn, and adds what was published too recently to be in it."""
        conversation, turn_time = pending.conversation, messages.seconds(pending.turn.stamp)
        # A turn cannot answer a question that was asked after it.
        recent_questions = [
            q for q in self._questions.turns(conversation) if messages.seconds(q.stamp) <= turn_time
        ]
        noted = {
            turn.id
            for turn in pending.context
            if InstructionState.GIVEN in messages.extras(turn, STATE_KEY)
        }
        recent = (
            order
            for order in self._orders.turns(conversation)
            if order.turn_id not in noted
            and messages.seconds(order.stamp) > turn_time - _LAG_SECONDS
        )
        orders = {order.id: order for order in (*pending.open_instructions, *recent)}
        left = [order for order in orders.values() if order.id not in self._cancelled]
        return IncomingTurn.from_msg(pending, [*pending.open_question, *recent_questions], left)

    def expire(self) -> None:
        """Erases the remembered messages that are no longer needed, since they hold speech."""
        self._orders.expire()
        self._questions.expire()

    def publish(self, decision: Decision, pending: Any, report: Any) -> None:
        """Publishes all that a decision calls for, and then `report`.

        `report` is the turn's Resolution message, which this method fills in.
        """
        resolution, conversation = decision.resolution, pending.conversation
        report.status = decision.refusal.status if decision.refusal else resolution.status.value
        report.detail = resolution.detail
        if decision.cancels_all:
            orders = self.incoming(pending).orders or [OpenInstruction("", "", "")]
            self._cancel(orders, conversation, "the person called it off")
        verb = "called it off" if resolution.calls_off else "corrected it"
        self._cancel(decision.replaces, conversation, f"the person {verb}")
        if decision.is_urgent:
            self._questions.load(conversation, [])
        if resolution.status is Status.ALERT:
            text, fields = pending.turn.text, self._envelope(pending)
            alert = msg.Alert(text=text, confidence=resolution.confidence, **fields)
            alert.extras = convert.extras("person", messages.extras(pending.turn, "person"))
            self._send(topics.ALERT, alert, text)
        if resolution.instruction:
            report.instruction = [self._order(resolution.instruction, decision.stands_for, pending)]
        if resolution.question:
            question = convert.question_to_msg(resolution.question, **self._envelope(pending))
            doubts = not decision.confirming and is_read_back(question.question)
            question.proposal = report.instruction if decision.confirming or doubts else []
            question.extras += convert.extras(IN_DOUBT, ["true"] if doubts else [])
            if self._node.live:
                expires = self._node.current_time() + Duration(seconds=self._question_seconds)
                question.expires = expires.to_msg()
            report.question = [question]
            self._questions.add(conversation, question)
            self._send(topics.CLARIFICATION, question, question.question)
        elif resolution.status is Status.RESOLVED:
            self._orders.add(conversation, order := report.instruction[0])
            self._send(topics.RESOLVED_INSTRUCTION, order, order.text)
            if self._requests and resolution.instruction and resolution.instruction.requests:
                self._requests.publish(convert.requests_to_msg(resolution.instruction, order))
        if self._replies:
            report.extras = convert.extras(STATE_KEY, [decision.state.value])
            if decision.reply and self._replies.say(decision.reply, pending.turn):
                report.extras += convert.extras("reply", [decision.reply.text])
        report.stamp = self._node.now()
        self._reports.publish(report)

    def _order(self, instruction: Instruction, stands_for: Iterable[str], pending: Any) -> Any:
        order = convert.instruction_to_msg(
            instruction,
            original_text=pending.turn.text,
            method=self._method,
            scene_revision=pending.turn.scene_revision,
            **self._envelope(pending),
        )
        order.extras += convert.extras(STANDS_FOR, stands_for)
        return order

    def _envelope(self, pending: Any) -> dict[str, Any]:
        ids = {"conversation": pending.conversation, "turn_id": pending.turn.id}
        return {"stamp": self._node.now(), "id": uuid.uuid4().hex, **ids}

    def _cancel(self, orders: Sequence[OpenInstruction], conversation: str, reason: str) -> None:
        # Cancel the newest first. Otherwise a robot with a queue would start it as soon as the one
        # before it was cancelled.
        for order in reversed(orders):
            self._cancelled.append(order.id)
            fields = {"conversation": conversation, "instruction_id": order.id, "reason": reason}
            self._send(topics.CANCEL, msg.Cancel(stamp=self._node.now(), **fields), order.text)

    def _send(self, topic: Topic, message: Any, text: str) -> None:
        self._typed[topic].publish(message)
        if topic in self._plain:
            self._plain[topic].publish(String(data=text))
