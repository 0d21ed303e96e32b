"""Waits until a graph is connected, since DDS drops what is published before discovery ends."""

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
    """Waits on a worker thread until all topics and servers of a graph's nodes are connected.

    Args:
        node: The node that waits. Its own links are checked too.
        peers: A client of each other node's `get_links` service.
        timeout: The most seconds to wait for each node to start. Connecting may take 60 more.

    Raises:
        InfrastructureError: A node did not start, or a link did not connect, in time.
    """
    for peer in peers:
        name = peer.srv_name.partition("/")[0]
        node.wait_until(peer.service_is_ready, timeout, f"the {name} node to start")
    deadline, unmatched = time.monotonic() + _MATCH_SECONDS, ["get_links"]
    while time.monotonic() < deadline:
        node.check_running()
        # The first reply of a service can be lost during discovery too, so a timeout is retried.
        with contextlib.suppress(InfrastructureError):
            replies = [node.call(peer, GetLinks.Request(), _REPLY_SECONDS) for peer in peers]
            if not (unmatched := _unmatched_names([node.links(), *replies])):
                return
        time.sleep(0.05)
    raise InfrastructureError(f"DDS did not connect {', '.join(unmatched)} in {_MATCH_SECONDS:g} s")


def _unmatched_names(nodes: Sequence[Any]) -> list[str]:
    """Returns the topics and servers that are not yet fully connected, from `get_links` replies."""
    publishers = [link for node in nodes for link in node.publishers]
    subscriptions = [link for node in nodes for link in node.subscriptions]
    unmatched = {name for node in nodes for name in node.missing_servers}
    for links, opposite in ((publishers, subscriptions), (subscriptions, publishers)):
        expected = Counter(link.topic for link in opposite)
        unmatched |= {link.topic for link in links if link.matched < expected[link.topic]}
    return sorted(unmatched)
