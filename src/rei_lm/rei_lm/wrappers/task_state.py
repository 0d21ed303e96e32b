"""Keeps state for each task, where several threads work on one task each."""

import threading
from typing import Generic, TypeVar

T = TypeVar("T")


class PerThread(Generic[T]):
    """Holds the state of the task that each thread began last.

    A thread that has begun none, such as one that a plug-in starts, works on the latest task.
    """

    def __init__(self, first: T) -> None:
        self._own, self._latest = threading.local(), first

    def begin(self, state: T) -> None:
        """Makes `state` that of this thread's task."""
        self._own.state = self._latest = state

    @property
    def current(self) -> T:
        """The state of this thread's task."""
        return getattr(self._own, "state", self._latest)
