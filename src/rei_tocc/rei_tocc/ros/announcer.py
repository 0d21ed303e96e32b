"""All that the TOCC node publishes."""

import uuid
from collections import deque
from collections.abc import Sequence
from typing import Any

from rclpy.duration import Duration
from std_msgs.msg import String

from rei_core import Status, messages
from rei_core.ros import convert, topics
from rei_core.ros.managed import ManagedNode
from rei_core.ros.topics import Topic
from rei_interfaces import msg
from rei_tocc import Memory
from rei_tocc.assistant.heard import Heard, Order
from rei_tocc.assistant.manners import Decision

_LAG_SECONDS = 2.0
"""How long the memory may take to hear of what is published here."""


class Announcer:
    """Not thread-safe. It remembers only what the memory may not have heard yet."""

    def __init__(self, node: ManagedNode, method: str, question_seconds: float) -> None:
        self._node, self._method, self._patience = node, method, question_seconds
        typed = (topics.RESOLVED_INSTRUCTION, topics.CLARIFICATION, topics.CANCEL, topics.ALERT)
        self._typed = {topic: node.send(topic) for topic in typed}
        self._plain = {topic: node.send(topics.text_twin(topic)) for topic in typed if node.live}
        self._requests = node.send(topics.REQUESTS) if node.live else None
        self._reports = node.send(topics.RESOLUTION)
        self._orders: Memory[Any] = Memory(8, max_age=_LAG_SECONDS)
        self._questions: Memory[Any] = Memory(1, max_age=_LAG_SECONDS)
        self._cancelled: deque[str] = deque(maxlen=256)

    def heard(self, pending: Any) -> Heard:
        """The turn, with what the memory and this node between them know to be open."""
        conversation, said = pending.conversation, messages.seconds(pending.turn.stamp)
        # A turn cannot answer a question that was asked after it.
        own = [q for q in self._questions.turns(conversation) if messages.seconds(q.stamp) <= said]
        orders = {o.id: o for o in (*pending.open_instructions, *self._orders.turns(conversation))}
        left = [order for order in orders.values() if order.id not in self._cancelled]
        return Heard.from_msg(pending, [*pending.open_question, *own], left)

    def announce(self, decision: Decision, pending: Any, report: Any) -> None:
        """Publishes what the decision calls for, and notes it in the report."""
        resolution, turn, now = decision.resolution, pending.turn, self._node.get_clock().now()

        def envelope() -> dict[str, Any]:
            ids = {"id": uuid.uuid4().hex, "conversation": pending.conversation, "turn_id": turn.id}
            return {"stamp": now.to_msg(), **ids}

        report.status, report.detail = resolution.status.value, resolution.detail
        self._cancel(decision.replaces, pending.conversation, "the person corrected it")
        if resolution.instruction:
            report.instruction = [
                convert.instruction_to_msg(
                    resolution.instruction,
                    original_text=turn.text,
                    method=self._method,
                    scene_revision=turn.scene_revision,
                    **envelope(),
                )
            ]
        if resolution.question:
            question = convert.question_to_msg(resolution.question, **envelope())
            question.proposal = report.instruction if decision.confirming else []
            if self._node.live:
                question.expires = (now + Duration(seconds=self._patience)).to_msg()
            report.question = [question]
            self._questions.add(pending.conversation, question)
            self._send(topics.CLARIFICATION, question, question.question)
        elif resolution.status is Status.RESOLVED:
            self._orders.add(pending.conversation, order := report.instruction[0])
            self._send(topics.RESOLVED_INSTRUCTION, order, order.text)
            if self._requests and resolution.instruction and resolution.instruction.requests:
                self._requests.publish(convert.requests_to_msg(resolution.instruction, order))
        if resolution.calls_off:
            orders = self.heard(pending).orders or [Order("", "", "")]
            self._cancel(orders, pending.conversation, "the person called it off")
        if resolution.status is Status.ALERT:
            alert = msg.Alert(text=turn.text, confidence=resolution.confidence, **envelope())
            self._send(topics.ALERT, alert, turn.text)

    def report(self, report: Any) -> None:
        report.stamp = self._node.now()
        self._reports.publish(report)

    def _cancel(self, orders: Sequence[Order], conversation: str, reason: str) -> None:
        # The newest first, or a robot with a queue would start it on losing the one before.
        for order in reversed(orders):
            self._cancelled.append(order.id)
            fields = {"conversation": conversation, "instruction_id": order.id, "reason": reason}
            self._send(topics.CANCEL, msg.Cancel(stamp=self._node.now(), **fields), order.text)

    def _send(self, topic: Topic, message: Any, text: str) -> None:
        self._typed[topic].publish(message)
        if topic in self._plain:
            self._plain[topic].publish(String(data=text))
