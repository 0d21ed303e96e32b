"""What the nodes of a graph share when several episodes are played at once."""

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
"""The queues of DDS are sized for the messages of so many episodes."""

SLOT = "slot"
"""The key of the extra that numbers the place in which an episode is played, from 0.

A new episode in a slot tells every node that the slot's last episode is over.
"""


def check_concurrency(concurrency: int) -> int:
    """Returns the number, or raises `InputError` if it is out of range."""
    if not 1 <= concurrency <= MAX_CONCURRENCY:
        raise InputError(f"concurrency must be from 1 to {MAX_CONCURRENCY}, not {concurrency}")
    return concurrency


def slot_of(message: Any, concurrency: int) -> int:
    """Returns the slot that a message names. It is 0 if it names none that the node has."""
    text = next(iter(extras(message, SLOT)), "")
    number = int(text) if text.isdecimal() and len(text) <= len(str(concurrency)) else 0
    return number if number < concurrency else 0


class ConversationPool:
    """A pool of threads that takes the jobs of each conversation in order, one at a time."""

    def __init__(self, threads: int, name: str) -> None:
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix=name)
        self._lock = threading.Lock()
        self._jobs: dict[str, deque[Callable[[], object]]] = {}

    def submit(self, conversation: str, job: Callable[[], object]) -> None:
        """Queues a job, which must deal with its own errors."""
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
    """Lends instances of a class that may not be thread-safe, each to one thread at a time.

    The first is made at once, and up to `most` as they are needed.
    """

    def __init__(self, make: Callable[[], T], most: int) -> None:
        self._make, self._permits = make, threading.Semaphore(most)
        self.first = make()
        self._idle = [self.first]
        self._lock = threading.Lock()

    @contextmanager
    def borrow(self) -> Iterator[T]:
        """Waits if all are lent."""
        with self._permits:
            with self._lock:
                instance = self._idle.pop() if self._idle else self._make()
            try:
                yield instance
            finally:
                self._idle.append(instance)
