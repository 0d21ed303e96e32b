"""Publishes a node's claim to its namespace over DDS, and watches for conflicting claims.

Claims are transient-local, so a new node receives them from the nodes that are running. This is
more reliable than the list of nodes: a killed node stays listed until its DDS lease runs out, but
it cannot send a claim.
"""

import os
import time
from dataclasses import replace
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_msgs.msg import String

from rei_core.runtime.claims import CLAIM_VARIABLE, Claim

TOPIC = "_claims"
"""The topic is hidden, so that `ros2 bag record -a` records no claim that could be played back."""
FULL_DISCOVERY_SECONDS = 4.0
"""Fast DDS often finds a peer at once, but otherwise at its next announcement, within 3 s."""
_MATCHING_SECONDS = 3.0
"""The longest further wait for the claim of a node that discovery has already found."""
_SETTLING_SECONDS = 10.0


def inherited_claim() -> Claim | None:
    """Returns the claim of the graph that this process was started in, if it has one."""
    return Claim.from_json(os.environ.get(CLAIM_VARIABLE, ""))


class Claimant:
    """Publishes a node's claim, and raises `InputError` if another claim takes precedence."""

    def __init__(self, node: Node, claim: Claim) -> None:
        self._node, self._began = node, time.monotonic()
        self._claim = replace(claim, node=node.get_fully_qualified_name())
        self._seen_nodes: set[tuple[str, str]] = set()
        topic = f"{claim.namespace.rstrip('/')}/{TOPIC}"
        self._publisher = node.create_publisher(String, topic, _qos(1))
        self._subscription = node.create_subscription(String, topic, self._on_claim, _qos(64))
        self._publish()

    def await_rivals(self, seconds: float) -> None:
        """Waits for conflicting claims until `seconds` after this one was published.

        Call it before the node spins. Time spent since the claim, as in loading a model, counts
        towards the wait.
        """
        while self._claim.contested:
            waited = time.monotonic() - self._began
            # Spinning would run the node's other callbacks too.
            with self._subscription.handle:
                while taken := self._subscription.handle.take_message(String, False):
                    self._on_claim(taken[0])
            is_claim_missing = self._node.count_publishers(self._publisher.topic_name) > len(
                self._seen_nodes
            )
            if waited > seconds + (_MATCHING_SECONDS if is_claim_missing else 0):
                break
            time.sleep(0.02)
        left = min(self._claim.started + _SETTLING_SECONDS - time.time(), _SETTLING_SECONDS)
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._timer = self._node.create_timer(max(left, 0.01), self._settle, clock=steady)

    def _settle(self) -> None:
        self._timer.cancel()
        self._claim = replace(self._claim, settled=True)
        self._publish()

    def _publish(self) -> None:
        self._publisher.publish(String(data=self._claim.to_json()))

    def _on_claim(self, message: Any) -> None:
        if other := Claim.from_json(message.data):
            self._seen_nodes.add((other.graph, other.node))
            if self._claim.gives_way_to(other):
                raise self._claim.refusal(other)


def _qos(depth: int) -> QoSProfile:
    return QoSProfile(
        depth=depth,
        reliability=ReliabilityPolicy.RELIABLE,
        durability=DurabilityPolicy.TRANSIENT_LOCAL,
    )
