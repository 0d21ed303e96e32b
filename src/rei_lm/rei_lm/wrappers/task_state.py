"""State that belongs to one task, where several threads work on a task each."""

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
        self._own.state = self._latest = state

    @property
    def current(self) -> T:
        return getattr(self._own, "state", self._latest)
