"""A dictionary that keeps only its latest entries."""

from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


class RecentDict(dict[K, V]):
    """A dictionary that drops its least recently assigned entry when it has more than `limit`."""

    def __init__(self, limit: int = 4096) -> None:
        super().__init__()
        self._limit = limit

    def __setitem__(self, key: K, value: V) -> None:
        self.pop(key, None)
        super().__setitem__(key, value)
        if len(self) > self._limit:
            del self[next(iter(self))]
