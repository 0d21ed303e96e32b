"""Gives a node worker threads, and lets them wait for messages and replies with a deadline.

Callbacks run on one single-threaded executor, and must return quickly. Anything that takes time or
waits for a peer runs on a worker thread. rei avoids the alternatives because, on Jazzy, the
multi-threaded executors lose replies, and `spin_until_future_complete` slows down as its callbacks
pile up.
"""

import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property, partial
from typing import Any, TypeVar

from rclpy.client import Client
from rclpy.task import Future as RosFuture

from rei_core import InfrastructureError, ReiError, describe
from rei_core.ros.configurable import ConfigurableNode
from rei_core.runtime.concurrency import ConversationPool
from rei_core.runtime.parameters.table import Parameters

T = TypeVar("T")

_POLL_SECONDS = 0.1


class StoppedError(BaseException):
    """The node is shutting down. Like `KeyboardInterrupt`, `except Exception` does not catch it."""


class WorkerNode(ConfigurableNode):
    """A node with one worker thread, or with several if it serves several episodes at once.

    Call `wait_until`, `ask` and `call` only on a worker thread. In a callback they would block the
    executor, which has to deliver what they wait for.
    """

    def __init__(self, name: str, table: type[Parameters]) -> None:
        super().__init__(name, table)
        self.stopping = False
        self.concurrency: int = getattr(self.settings, "concurrency", 1)
        """How many conversations the node serves at once. Set it before creating any topic."""
        self._waits: dict[threading.Event, Callable[[], object]] = {}
        self._worker_thread = ThreadPoolExecutor(1, thread_name_prefix=name)

    def work(self, job: Callable[..., T], *arguments: Any) -> Future[T]:
        """Queues a job for the worker thread, which runs its jobs in order."""
        return self._worker_thread.submit(job, *arguments)

    def work_for(self, conversation: str, job: Callable[..., object], *arguments: Any) -> None:
        """Queues a job after its conversation's others. Up to `concurrency` jobs run at once."""
        if self.concurrency == 1:
            self.work(job, *arguments)
        else:
            self._pool.submit(conversation, partial(job, *arguments))

    @cached_property
    def _pool(self) -> ConversationPool:
        return ConversationPool(self.concurrency, self.get_name())

    async def offload(self, job: Callable[[Any, T], None], request: Any, reply: T) -> T:
        """Runs `job(request, reply)` on the worker thread, and returns the filled-in reply.

        Await it in a callback. If the job raises, the error's text is put in `reply.error_msg`.
        """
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

    def notify(self) -> None:
        """Wakes each thread in `wait_until` whose condition now holds. Waking all would be slow."""
        for woken, ready in self._waits.copy().items():
            try:
                if not woken.is_set() and ready():
                    woken.set()
            except Exception:
                woken.set()  # The waiting thread calls `ready` again, and gets the error itself.

    def check_running(self) -> None:
        """Raises `StoppedError` if the node is stopping. Subclasses may add other checks."""
        if self.stopping:
            raise StoppedError

    def wait_until(self, ready: Callable[[], T | None], timeout: float, what: str) -> T:
        """Waits on a worker thread until `ready()` returns a true value, and returns that value.

        Args:
            ready: The condition. Other threads call it too, so it must be quick and change nothing.
            timeout: The most seconds to wait.
            what: What is awaited, to complete the error message "waited 5 s for ...".

        Raises:
            InfrastructureError: The time ran out.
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
        """Has the executor call `start`, which sends a request, and returns a future of the reply.

        `start` returns an rclpy future. Worker threads need this because rclpy's action client is
        not thread-safe: a quick reply can arrive before the client expects it.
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
        """Sends a request as `begin` does, waits as `wait_until` does, and returns the reply."""
        outcome = self.begin(start)
        self.wait_until(outcome.done, timeout, what)
        return outcome.result()

    def call(self, client: Client, request: Any, timeout: float) -> Any:
        """Calls a service from a worker thread, and returns its response.

        It waits up to `timeout` seconds for the service, and as long again for the response. Raises
        `InfrastructureError` on a timeout, or if the response has an `error_msg`.
        """
        self.wait_until(client.service_is_ready, timeout, f"the {client.srv_name} service")
        what = f"a reply from {client.srv_name}"
        # Unlike an action client, a service client is thread-safe, so `begin` is not needed.
        reply = client.call_async(request)
        reply.add_done_callback(lambda _: self.notify())
        self.wait_until(reply.done, timeout, what)
        response = reply.result()
        if error := getattr(response, "error_msg", ""):
            raise InfrastructureError(f"{client.srv_name}: {error}")
        return response

    def report(self, error: Exception) -> None:
        """Logs the traceback of an error that the node survives, unless it is a `ReiError`."""
        if not isinstance(error, ReiError):
            self.get_logger().error("".join(traceback.format_exception(error)))

    def stop(self) -> None:
        """Makes the node stop spinning. Any thread may call it."""
        self.stopping = True
        if self.executor is not None:
            self.executor.create_task(lambda: None)
