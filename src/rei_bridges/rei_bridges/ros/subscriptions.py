"""Subscribes to other programs' topics, whose quality of service is not known in advance."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

_Policies = tuple[ReliabilityPolicy, DurabilityPolicy]
_USUAL = (ReliabilityPolicy.RELIABLE, DurabilityPolicy.VOLATILE)
_LATCHED = (ReliabilityPolicy.RELIABLE, DurabilityPolicy.TRANSIENT_LOCAL)
_BEST_EFFORT = (ReliabilityPolicy.BEST_EFFORT, DurabilityPolicy.VOLATILE)
_EVENT_DEPTH = 1000


@dataclass(frozen=True)
class Source:
    """One topic to subscribe to. A message may reach the callback more than once."""

    type: Any
    callback: Callable[[Any, int], None]
    """Is called with the message, and the system time in nanoseconds at which it was sent."""
    events: bool = False
    """Whether the topic carries events, and not a state.

    Every event is delivered, except those that a latched topic kept from before this node started.
    For a state, only the latest message is kept.
    """


class Subscriptions:
    """Keeps one subscription to a topic for each kind of QoS that its publishers use.

    No single subscription would do. A reliable one does not match a best-effort publisher, and a
    volatile one misses what a latched publisher has kept.
    """

    def __init__(self, node: Node) -> None:
        self._node = node
        self._started = time.time_ns()
        self._open: dict[str, dict[_Policies, Subscription]] = {}

    def follow(self, sources: Mapping[str, Source]) -> None:
        """Subscribes to these topics and no others. Call it often, to catch new publishers."""
        for topic in self._open.keys() - sources.keys():
            for subscription in self._open.pop(topic).values():
                self._node.destroy_subscription(subscription)
        for topic, source in sources.items():
            subscriptions = self._open.setdefault(topic, {})
            for policies in self._needed(topic):
                if policies not in subscriptions:
                    subscriptions[policies] = self._subscribe(topic, source, policies)

    def _needed(self, topic: str) -> list[_Policies]:
        needed = [_USUAL]
        for publisher in self._node.get_publishers_info_by_topic(topic):
            if publisher.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT:
                needed.append(_BEST_EFFORT)
            elif publisher.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL:
                needed.append(_LATCHED)
        return needed

    def _subscribe(self, topic: str, source: Source, policies: _Policies) -> Subscription:
        def take(message: Any, info: Mapping[str, int]) -> None:
            sent = info["source_timestamp"]
            if not (source.events and policies == _LATCHED and sent < self._started):
                source.callback(message, sent)

        depth = _EVENT_DEPTH if source.events else 1
        qos = QoSProfile(depth=depth, reliability=policies[0], durability=policies[1])
        # The annotations of rclpy leave out its callbacks of two arguments.
        return self._node.create_subscription(source.type, topic, take, qos)  # type: ignore[arg-type]
