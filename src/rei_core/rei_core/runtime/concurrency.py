"""Helps the nodes of a graph to serve several episodes at the same time."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from rei_core.errors import InputError
from rei_core.messages import extras

T = TypeVar("T")

MAX_CONCURRENCY = 128
"""The most episodes that may run at once. The DDS queues are sized for this many."""

SLOT = "slot"
"""The key of the extra that gives an episode's slot, counted from 0.

A run with a concurrency of N has N slots, and each runs one episode after another. When a node sees
a new episode in a slot, it knows that the slot's previous episode is over.
"""


def check_concurrency(concurrency: int) -> int:
    """Returns the number, or raises `InputError` if it is out of range."""
    if not 1 <= concurrency <= MAX_CONCURRENCY:
        raise InputError(f"concurrency must be from 1 to {MAX_CONCURRENCY}, not {concurrency}")
    return concurrency


def slot_of(message: Any, concurrency: int) -> int:
    """Returns the slot in a message's `extras`, or 0 if there is none below `concurrency`."""
    text = next(iter(extras(message, SLOT)), "")
    number = int(text) if text.isdecimal() and len(text) <= len(str(concurrency)) else 0
    return number if number < concurrency else 0


class ConversationPool:
    """A thread pool that runs the jobs of each conversation in order, one at a time."""

    def __init__(self, threads: int, name: str) -> None:
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix=name)
        self._lock = threading.Lock()
        self._jobs: dict[str, deque[Callable[[], object]]] = {}

    def submit(self, conversation: str, job: Callable[[], object]) -> None:
        """Queues a job. The job must handle its own errors, since nothing reports them."""
        with self._lock:
            jobs = self._jobs.setdefault(conversation, deque())
            jobs.append(job)
            if len(jobs) == 1:
                self._pool.submit(self._run_first, conversation, jobs)

    def _run_first(self, conversation: str, jobs: deque[Callable[[], object]]) -> None:
        try:
            jobs[0]()
        finally:
            with self._lock:
                jobs.popleft()
                if jobs:
                    self._pool.submit(self._run_first, conversation, jobs)
                else:
                    del self._jobs[conversation]


class InstancePool(Generic[T]):
    """Lends out instances of a class that may not be thread-safe, each to one thread at a time.

    Args:
        make: Creates an instance. It is called once straight away, and again when all are in use.
        max_instances: The most instances to create.

    Attributes:
        first: The instance that was created straight away.
    """

    def __init__(self, make: Callable[[], T], max_instances: int) -> None:
        self._make, self._permits = make, threading.Semaphore(max_instances)
        self.first = make()
        self._idle = [self.first]
        self._lock = threading.Lock()

    @contextmanager
    def borrow(self) -> Iterator[T]:
        """Lends an instance for the length of the block. It waits if `max_instances` are in use."""
        with self._permits:
            with self._lock:
                instance = self._idle.pop() if self._idle else self._make()
            try:
                yield instance
            finally:
                self._idle.append(instance)
