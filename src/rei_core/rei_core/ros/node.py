"""The base class of every rei node."""

import copy
import time
from collections.abc import Callable, Mapping
from typing import Any

from rclpy.action import ActionClient
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.client import Client
from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile, qos_profile_services_default
from rclpy.subscription import Subscription
from rclpy.time import Time

from rei_core.ros.claimant import FULL_DISCOVERY_SECONDS, Claimant, inherited_claim
from rei_core.ros.topics import BURST, Topic
from rei_core.ros.worker import WorkerNode
from rei_core.runtime.claims import Role
from rei_core.runtime.concurrency import check_concurrency
from rei_core.runtime.parameters.table import Parameters
from rei_interfaces.msg import Extra, Link
from rei_interfaces.srv import GetFacts, GetLinks

_BULK_MESSAGES = 64


class ReiNode(WorkerNode):
    """The base class of every rei node.

    It keeps a list of the publishers, subscriptions and clients that its methods create, and
    reports through the service `~/get_links` whether each is connected. `WorkerNode` gives it
    threads and waits, and `ConfigurableNode` gives it parameters.

    Args:
        name: The node's name.
        table: The class that defines the node's parameters.

    Attributes:
        exit_code: The code with which the process exits after `stop`.
        in_bench_run: Whether the node was started as part of a bench run.
    """

    def __init__(self, name: str, table: type[Parameters] = Parameters) -> None:
        super().__init__(name, table)
        if (claim := inherited_claim()) and claim.role != Role.ASSISTANT:
            # A simulation checks that no robot uses its namespace before it creates any publisher.
            Claimant(self, claim).await_rivals(FULL_DISCOVERY_SECONDS)
        self.in_bench_run = bool(claim and claim.role == Role.BENCH)
        # rclpy's handlers that warn of an incompatible QoS double the number of entities that the
        # executor polls. A bench run does without them, since it checks its links at the start.
        self._warns_of_qos = not self.in_bench_run
        self.exit_code = 0
        self._linked_publishers: list[Publisher] = []
        self._linked_subscriptions: list[Subscription] = []
        self._required_servers: dict[str, Callable[[], bool]] = {}
        self.create_service(GetLinks, "~/get_links", lambda _, response: self.links())

    def declare_concurrency(self) -> None:
        """Sets `concurrency` from a parameter of that name, for a node with no parameter table."""
        given = self.parameter("concurrency", 1, "Episodes that are played at once.")
        self.concurrency = check_concurrency(given)

    def scaled_qos(self, qos: QoSProfile) -> QoSProfile:
        """Returns a copy of the profile with its depth times `concurrency`, up to a limit."""
        scaled = copy.copy(qos)
        scaled.depth = max(qos.depth, min(qos.depth * self.concurrency, BURST.depth))
        return scaled

    @property
    def service_qos(self) -> QoSProfile:
        """The QoS profile for a service that every conversation may call at the same moment."""
        return self.scaled_qos(qos_profile_services_default)

    @property
    def action_qos(self) -> dict[str, Any]:
        """Keyword arguments that give `service_qos` to an action client or an action server."""
        parts = ("goal", "result", "cancel")
        return {f"{part}_service_qos_profile": self.service_qos for part in parts}

    def advertise(self, topic: Topic) -> Publisher:
        """Creates and returns a publisher for the topic."""
        qos = self.scaled_qos(topic.qos)
        events = PublisherEventCallbacks(use_default_callbacks=self._warns_of_qos)
        self._linked_publishers.append(
            self.create_publisher(topic.type, topic.name, qos, event_callbacks=events)
        )
        return self._linked_publishers[-1]

    def subscribe(
        self, topic: Topic, callback: Callable[[Any], object], *, raw: bool = False
    ) -> None:
        """Subscribes to the topic. After each message, waiting threads check their conditions.

        With `raw`, the callback gets the serialised bytes instead of the message.
        """

        def handle(message: Any) -> None:
            callback(message)
            self.notify()

        self._subscribe(topic, handle, raw)

    def subscribe_in_bulk(self, topic: Topic, callback: Callable[[bytes], object]) -> None:
        """Subscribes to a topic's serialised messages, and takes a batch whenever one arrives.

        This is faster on a busy topic, because the executor would take only one message, and then
        poll all of the node's entities again.
        """

        def handle(data: bytes) -> None:
            callback(data)
            with subscription.handle:
                for _ in range(_BULK_MESSAGES):
                    if not (taken := subscription.handle.take_message(topic.type, True)):
                        break
                    callback(taken[0])
            self.notify()

        subscription = self._subscribe(topic, handle, raw=True)

    def subscribe_with_send_time(
        self, topic: Topic, callback: Callable[[Any, float], object]
    ) -> None:
        """Subscribes to the topic, and gives the callback each message and the time it was sent.

        The time is in seconds on the sender's system clock, or 0 if the middleware does not report
        it.
        """

        def handle(message: Any, info: Mapping[str, int]) -> None:
            callback(message, (info["source_timestamp"] or 0) / 1e9)

        self._subscribe(topic, handle, raw=False)

    def _subscribe(self, topic: Topic, handle: Callable[..., None], raw: bool) -> Any:
        qos = self.scaled_qos(topic.qos)
        events = SubscriptionEventCallbacks(use_default_callbacks=self._warns_of_qos)
        self._linked_subscriptions.append(
            self.create_subscription(
                topic.type, topic.name, handle, qos, raw=raw, event_callbacks=events
            )
        )
        return self._linked_subscriptions[-1]

    def need_service(self, service_type: Any, name: str) -> Client:
        """Creates a service client. `links` lists the service as missing until it is there."""
        client = self.create_client(service_type, name, qos_profile=self.service_qos)
        self._required_servers[name] = client.service_is_ready
        return client

    def need_action(self, action_type: Any, name: str) -> ActionClient:
        """Creates an action client. `links` lists the action as missing until it is there."""
        client = ActionClient(self, action_type, name, **self.action_qos)
        self._required_servers[name] = client.server_is_ready
        return client

    def links(self) -> Any:
        """Returns the reply of `~/get_links`: each topic's count of peers, and missing servers."""

        def link(endpoint: Publisher | Subscription, matched: int) -> Any:
            return Link(topic=endpoint.topic_name, matched=matched)

        return GetLinks.Response(
            publishers=[link(one, one.get_subscription_count()) for one in self._linked_publishers],
            subscriptions=[
                link(one, one.get_publisher_count()) for one in self._linked_subscriptions
            ],
            missing_servers=[name for name, ready in self._required_servers.items() if not ready()],
        )

    def offer_facts(self, facts: Mapping[str, str]) -> None:
        """Offers the service `~/get_facts`, whose reply goes into a run's manifest."""
        reply = GetFacts.Response(facts=[Extra(key=key, value=facts[key]) for key in facts])
        self.create_service(GetFacts, "~/get_facts", lambda *_: reply)

    def now(self) -> Any:
        """Returns `current_time` as a message."""
        return self.current_time().to_msg()

    def current_time(self) -> Time:
        """Returns ROS time, or system time while a simulated clock has not started."""
        now = self.get_clock().now()
        if now.nanoseconds:
            return now
        return Time(nanoseconds=time.time_ns(), clock_type=now.clock_type)

    def serve(self, service_type: Any, name: str, job: Callable[[Any, Any], None]) -> None:
        """Offers a service. `job(request, response)` fills in each response, as in `offload`."""

        async def handle(request: Any, response: Any) -> Any:
            return await self.offload(job, request, response)

        # In the default group, a call in progress would block every other callback.
        group, qos = ReentrantCallbackGroup(), self.service_qos
        self.create_service(service_type, name, handle, qos_profile=qos, callback_group=group)

    def start(self) -> None:
        """Is called once, just before the node starts to spin. Subclasses may override it."""

    def finish(self) -> None:
        """Is called when the node stops spinning, even on an error. Subclasses may override it."""
