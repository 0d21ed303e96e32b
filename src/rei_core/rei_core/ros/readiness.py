"""Waiting until a graph is wired up, since DDS drops what is published before a match."""

import contextlib
import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

from rclpy.client import Client

from rei_core import InfrastructureError
from rei_core.ros.node import ReiNode
from rei_interfaces.srv import GetLinks

_REPLY_SECONDS = 2.0
_MATCH_SECONDS = 60.0


def await_graph(node: ReiNode, peers: Sequence[Client], timeout: float) -> None:
    """On the worker thread. `peers` are clients of the other nodes' `get_links`."""
    for peer in peers:
        name = peer.srv_name.partition("/")[0]
        node.wait_until(peer.service_is_ready, timeout, f"the {name} node to start")
    deadline, loose = time.monotonic() + _MATCH_SECONDS, ["get_links"]
    while time.monotonic() < deadline:
        node.check_running()
        # A first reply can be lost like any first message.
        with contextlib.suppress(InfrastructureError):
            replies = [node.call(peer, GetLinks.Request(), _REPLY_SECONDS) for peer in peers]
            if not (loose := _loose_ends([node.links(), *replies])):
                return
        time.sleep(0.05)
    raise InfrastructureError(f"DDS did not connect {', '.join(loose)} in {_MATCH_SECONDS:g} s")


def _loose_ends(nodes: Sequence[Any]) -> list[str]:
    publishers = [link for node in nodes for link in node.publishers]
    subscriptions = [link for node in nodes for link in node.subscriptions]
    loose = {name for node in nodes for name in node.missing_servers}
    for ends, opposite in ((publishers, subscriptions), (subscriptions, publishers)):
        expected = Counter(link.topic for link in opposite)
        loose |= {link.topic for link in ends if link.matched < expected[link.topic]}
    return sorted(loose)
