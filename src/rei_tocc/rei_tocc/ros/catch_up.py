"""Finds the turns that were spoken while the TOCC node was down."""

from typing import Any

from rclpy.serialization import deserialize_message

from rei_core import Speaker, messages
from rei_core.ros import ReiNode, topics
from rei_interfaces.msg import DialogueContext, PendingTurn
from rei_tocc.assistant.incoming_turn import STATE_KEY

_OLDEST_SECONDS = 60.0
_DISCOVERY_SECONDS = 5.0
"""For this long after the node starts, the memory node and the robot may not have found it."""
_DELIVERY_SECONDS = 1.5
"""A turn that has not arrived after this long is taken to be lost."""


class CatchUp:
    """Searches the memory's latest DialogueContext for human turns that got no Resolution.

    It works only during the node's first minute, and only on turns of the last minute.
    """

    def __init__(self, node: ReiNode) -> None:
        self._node, self._started = node, messages.seconds(node.now())
        self._latest, self._is_over = b"", False
        self._received: set[str] = set()
        self._missed: set[str] = set()
        node.subscribe(
            topics.DIALOGUE_CONTEXT, lambda data: setattr(self, "_latest", data), raw=True
        )

    def is_new(self, turn_id: str) -> bool:
        """Records a turn that arrived normally. Returns False if `missed` already returned it."""
        if not self._is_over:
            self._received.add(turn_id)
        return turn_id not in self._missed

    def missed(self) -> list[Any]:
        """Returns a PendingTurn for each missed turn that no earlier call has returned."""
        now = messages.seconds(self._node.now())
        self._is_over = self._is_over or now > self._started + _OLDEST_SECONDS
        if self._is_over:
            self._latest, self._received, self._missed = b"", set(), set()
        # An alert that is published before its subscribers are matched would reach nobody.
        if not self._latest or now < self._started + _DISCOVERY_SECONDS:
            return []
        context = deserialize_message(self._latest, DialogueContext)
        newest = min(now - _DELIVERY_SECONDS, self._started + _DISCOVERY_SECONDS)
        found = [
            PendingTurn(
                conversation=context.conversation,
                turn=turn,
                context=context.turns[:place],
                open_instructions=context.open_instructions,
            )
            for place, turn in enumerate(context.turns)
            if turn.speaker == Speaker.HUMAN
            and now - _OLDEST_SECONDS < messages.seconds(turn.stamp) < newest
            and not (turn.id in self._received or messages.extras(turn, STATE_KEY))
        ]
        self._missed |= {pending.turn.id for pending in found}
        self._received |= self._missed
        return found
