"""The base of every rei node, and the `main` that runs one.

Callbacks run on one single-threaded executor and return quickly. Whatever takes time or waits for a
peer runs on a worker thread, of which a node has one unless it serves several episodes at once. On
Jazzy the multi-threaded executors lose replies, and `spin_until_future_complete` slows down as its
callbacks pile up.
"""

import copy
import gc
import os
import select
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property, partial
from typing import Any, NoReturn, TypeVar

import rclpy
from rclpy.action import ActionClient
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.client import Client
from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.executors import SingleThreadedExecutor
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile, qos_profile_services_default
from rclpy.signals import SignalHandlerOptions
from rclpy.subscription import Subscription
from rclpy.task import Future as RosFuture
from rclpy.time import Time

from rei_core import InfrastructureError, InputError, ReiError, describe
from rei_core.ros.claimant import FULL_DISCOVERY_SECONDS, Claimant, inherited_claim
from rei_core.ros.configurable import ConfigurableNode
from rei_core.ros.topics import BURST, Topic
from rei_core.runtime import process
from rei_core.runtime.claims import Role
from rei_core.runtime.concurrency import ConversationPool, check_concurrency
from rei_core.runtime.parameters.table import Parameters
from rei_interfaces.msg import Extra, Link
from rei_interfaces.srv import GetFacts, GetLinks

T = TypeVar("T")

_BULK_MESSAGES = 64
_POLL_SECONDS = 0.1
_ORPHAN_SECONDS = 0.25


class StoppedError(BaseException):
    """The node is shutting down. Like KeyboardInterrupt, `except Exception` lets it pass."""


class ReiNode(ConfigurableNode):
    """A node with a worker thread, waits that have deadlines, and a `~/get_links` service."""

    def __init__(self, name: str, table: type[Parameters] = Parameters) -> None:
        super().__init__(name, table)
        if (claim := inherited_claim()) and claim.role != Role.ASSISTANT:
            # A simulation makes sure of its namespace before it has any publisher there.
            Claimant(self, claim).await_rivals(FULL_DISCOVERY_SECONDS)
        self.in_bench_run = bool(claim and claim.role == Role.BENCH)
        # rclpy's warnings of a mismatched QoS double what the executor looks at after each
        # message. A run has no need of them, since it checks its links before it starts.
        self._warns_of_qos = not self.in_bench_run
        self.exit_code = 0
        self.stopping = False
        self.concurrency: int = getattr(self.settings, "concurrency", 1)
        """How many conversations it serves at once. Set it before the node has any topic."""
        self._changed = threading.RLock()
        self._waits: dict[threading.Event, Callable[[], object]] = {}
        self._worker = ThreadPoolExecutor(1, thread_name_prefix=name)
        self._sends: list[Publisher] = []
        self._hears: list[Subscription] = []
        self._needs: dict[str, Callable[[], bool]] = {}
        self.create_service(GetLinks, "~/get_links", lambda _, response: self.links())

    def declare_concurrency(self) -> None:
        """Takes `concurrency` from a parameter, in a node that has no table."""
        given = self.parameter("concurrency", 1, "Episodes that are played at once.")
        self.concurrency = check_concurrency(given)

    def deepened(self, qos: QoSProfile) -> QoSProfile:
        """Returns the profile with a queue for all the conversations that are served at once."""
        deep = copy.copy(qos)
        deep.depth = max(qos.depth, min(qos.depth * self.concurrency, BURST.depth))
        return deep

    @property
    def service_qos(self) -> QoSProfile:
        """The profile of a service that every conversation may call at the same moment."""
        return self.deepened(qos_profile_services_default)

    @property
    def action_qos(self) -> dict[str, Any]:
        """The same for the services of an action, as arguments of its client or its server."""
        parts = ("goal", "result", "cancel")
        return {f"{part}_service_qos_profile": self.service_qos for part in parts}

    def send(self, topic: Topic) -> Publisher:
        qos = self.deepened(topic.qos)
        events = PublisherEventCallbacks(use_default_callbacks=self._warns_of_qos)
        self._sends.append(
            self.create_publisher(topic.type, topic.name, qos, event_callbacks=events)
        )
        return self._sends[-1]

    def hear(self, topic: Topic, callback: Callable[[Any], object], *, raw: bool = False) -> None:
        """Subscribe. After each message, `wait_until` looks again."""

        def handle(message: Any) -> None:
            callback(message)
            self.notify()

        self._subscribe(topic, handle, raw)

    def hear_in_bulk(self, topic: Topic, callback: Callable[[bytes], object]) -> None:
        """Subscribe to serialised messages, and take all that are waiting whenever one comes.

        The executor would take one, and then look at everything that the node has again.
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

    def hear_dated(self, topic: Topic, callback: Callable[[Any, float], object]) -> None:
        """Subscribe, and get with each message the time at which its sender published it.

        That is in seconds of the sender's system clock, or 0 where the middleware does not tell.
        """

        def handle(message: Any, info: Mapping[str, int]) -> None:
            callback(message, (info["source_timestamp"] or 0) / 1e9)

        self._subscribe(topic, handle, raw=False)

    def _subscribe(self, topic: Topic, handle: Callable[..., None], raw: bool) -> Any:
        qos = self.deepened(topic.qos)
        events = SubscriptionEventCallbacks(use_default_callbacks=self._warns_of_qos)
        self._hears.append(
            self.create_subscription(
                topic.type, topic.name, handle, qos, raw=raw, event_callbacks=events
            )
        )
        return self._hears[-1]

    def need_service(self, service_type: Any, name: str) -> Client:
        client = self.create_client(service_type, name, qos_profile=self.service_qos)
        self._needs[name] = client.service_is_ready
        return client

    def need_action(self, action_type: Any, name: str) -> ActionClient:
        client = ActionClient(self, action_type, name, **self.action_qos)
        self._needs[name] = client.server_is_ready
        return client

    def links(self) -> Any:
        def link(end: Publisher | Subscription, matched: int) -> Any:
            return Link(topic=end.topic_name, matched=matched)

        return GetLinks.Response(
            publishers=[link(end, end.get_subscription_count()) for end in self._sends],
            subscriptions=[link(end, end.get_publisher_count()) for end in self._hears],
            missing_servers=[name for name, ready in self._needs.items() if not ready()],
        )

    def offer_facts(self, facts: Mapping[str, str]) -> None:
        """Serve what a run's manifest should say of this node, as `~/get_facts`."""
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

    def work(self, job: Callable[..., T], *arguments: Any) -> Future[T]:
        """Queue a job for the worker thread, which takes them in order."""
        return self._worker.submit(job, *arguments)

    def work_for(self, conversation: str, job: Callable[..., object], *arguments: Any) -> None:
        """Queue a job behind its conversation's others. Up to `concurrency` jobs run at once."""
        if self.concurrency == 1:
            self.work(job, *arguments)
        else:
            self._pool.submit(conversation, partial(job, *arguments))

    @cached_property
    def _pool(self) -> ConversationPool:
        return ConversationPool(self.concurrency, self.get_name())

    async def offload(self, job: Callable[[Any, T], None], request: Any, reply: T) -> T:
        """In a callback: have the worker fill in a reply. What it raises becomes `error_msg`."""
        done = RosFuture()

        def run() -> None:
            try:
                job(request, reply)
            except Exception as error:
                self.report(error)
                reply.error_msg = describe(error)  # type: ignore[attr-defined]
            done.set_result(None)
            if self.executor is not None:
                self.executor.wake()

        self.work(run)
        await done
        return reply

    def serve(self, service_type: Any, name: str, job: Callable[[Any, Any], None]) -> None:
        """Offer a service whose replies the worker fills in, as for `offload`."""

        async def handle(request: Any, response: Any) -> Any:
            return await self.offload(job, request, response)

        # In the default group, a call in progress would hold up every other callback.
        group, qos = ReentrantCallbackGroup(), self.service_qos
        self.create_service(service_type, name, handle, qos_profile=qos, callback_group=group)

    def notify(self) -> None:
        """Wakes the threads whose wait is over. Waking all of them would cost far more."""
        for woken, ready in self._waits.copy().items():
            try:
                if not woken.is_set() and ready():
                    woken.set()
            except Exception:
                woken.set()  # The thread that waits will meet the error itself.

    def check_running(self) -> None:
        """Raises if waiting any longer is pointless."""
        if self.stopping:
            raise StoppedError

    def wait_until(self, ready: Callable[[], T | None], timeout: float, what: str) -> T:
        """On a worker thread: wait until `ready` gives something true, and return that.

        Other threads call `ready` too, so it must be quick and change nothing.
        """
        if value := ready():
            return value
        deadline, woken = time.monotonic() + timeout, threading.Event()
        self._waits[woken] = ready
        try:
            while not (value := ready()):
                self.check_running()
                left = deadline - time.monotonic()
                if left <= 0:
                    raise InfrastructureError(f"waited {timeout:g} s for {what}")
                woken.wait(min(left, _POLL_SECONDS))
                woken.clear()
        finally:
            del self._waits[woken]
        return value

    def begin(self, start: Callable[[], Any]) -> Future[Any]:
        """On the worker thread: have the executor start a request, and get its reply to come.

        rclpy's action client is not thread-safe: a quick reply can arrive before it is expected.
        """
        outcome: Future[Any] = Future()
        outcome.add_done_callback(lambda _: self.notify())

        def run() -> None:
            try:
                start().add_done_callback(lambda reply: outcome.set_result(reply.result()))
            except Exception as error:
                outcome.set_exception(error)

        assert self.executor is not None
        self.executor.create_task(run)
        return outcome

    def ask(self, start: Callable[[], Any], timeout: float, what: str) -> Any:
        """On the worker thread: `begin` a request and wait for its reply."""
        outcome = self.begin(start)
        self.wait_until(outcome.done, timeout, what)
        return outcome.result()

    def call(self, client: Client, request: Any, timeout: float) -> Any:
        """On the worker thread: call a service. A reply with an `error_msg` raises."""
        self.wait_until(client.service_is_ready, timeout, f"the {client.srv_name} service")
        what = f"a reply from {client.srv_name}"
        # Unlike the action client, a service client has a lock of its own.
        reply = client.call_async(request)
        reply.add_done_callback(lambda _: self.notify())
        self.wait_until(reply.done, timeout, what)
        response = reply.result()
        if error := getattr(response, "error_msg", ""):
            raise InfrastructureError(f"{client.srv_name}: {error}")
        return response

    def report(self, error: Exception) -> None:
        """Log an error that the node lives through, with its traceback if it was not foreseen."""
        if not isinstance(error, ReiError):
            self.get_logger().error("".join(traceback.format_exception(error)))

    def stop(self) -> None:
        """From any thread: end the node."""
        self.stopping = True
        if self.executor is not None:
            self.executor.create_task(lambda: None)

    def start(self) -> None:
        """Called once the node is on its executor."""

    def finish(self) -> None:
        """Called last, however the node ends."""


def run_node(make: Callable[[], ReiNode]) -> NoReturn:
    """Run a node until it stops or gets SIGINT or SIGTERM, then end the process."""
    node: ReiNode | None = None
    code = process.EXIT_FAILED

    def stop(*_: object) -> None:
        # Loading a model can take minutes, and there is nothing to tidy before it spins.
        if node is None or not spinning.is_set():
            os._exit(process.EXIT_INTERRUPTED)
        node.stopping = True

    def watch(signals: int) -> None:
        """Python runs a signal's handler only when the executor wakes, so this wakes it."""
        while True:
            if select.select([signals], [], [], _ORPHAN_SECONDS)[0]:
                os.read(signals, 64)
            elif process.is_orphan():
                stop()
            else:
                continue
            if node is not None and node.executor is not None:
                node.executor.create_task(lambda: None)

    spinning = threading.Event()
    signals, sink = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(sink)
    signal.signal(signal.SIGINT, stop)
    signal.signal(signal.SIGTERM, stop)
    threading.Thread(target=watch, args=(signals,), daemon=True).start()
    try:
        try:
            rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        except Exception as error:
            raise InputError(f"ROS cannot start: {' '.join(str(error).split())}") from None
        node = make()
        node.check_parameter_names()
        _spin(node, spinning)
        code = node.exit_code
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        code = process.EXIT_BAD_INPUT
    except Exception:
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        # A worker may be deep in a model or a solver, and a normal exit would wait for it.
        os._exit(code)


def _spin(node: ReiNode, spinning: threading.Event) -> None:
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    try:
        node.start()
        if node.in_bench_run:
            # What it has loaded stays to the end, so the garbage collector need not go through it.
            gc.freeze()
        spinning.set()
        while not node.stopping:
            executor.spin_once()
    finally:
        node.stopping = True
        node.finish()
    # Tells the peers at once, and frees the DDS shared memory.
    node.destroy_node()
    rclpy.shutdown()
