"""Publishes replies, for both the memory node and the TOCC node."""

import time
import uuid
from typing import Any

from std_msgs.msg import String

from rei_core import messages
from rei_core.ros import ReiNode, topics
from rei_interfaces import msg
from rei_tocc.assistant.replies import Reply, ReplyLimit


class ReplyPublisher:
    """Publishes each reply on `reply` and, as a plain string, on `reply/text`."""

    def __init__(self, node: ReiNode) -> None:
        self._node, self._limit = node, ReplyLimit()
        self._typed = node.advertise(topics.REPLY)
        self._plain = node.advertise(topics.plain_text_topic(topics.REPLY))

    def say(self, reply: Reply, utterance: Any) -> bool:
        """Replies to an Utterance, or returns False if the same apology has just been made."""
        if not self._limit.allows(reply, time.monotonic()):
            return False
        self._typed.publish(
            msg.Reply(
                stamp=self._node.now(),
                id=uuid.uuid4().hex,
                conversation=utterance.conversation,
                turn_id=utterance.id,
                person="".join(messages.extras(utterance, "person")[:1]),
                text=reply.text,
                reason=reply.reason.value,
            )
        )
        self._plain.publish(String(data=reply.text))
        return True
