"""Decides which episode is played next, and stops a run that keeps failing."""

import threading

from rei_core import InfrastructureError

MAX_ERRORS_IN_A_ROW = 5
"""So many infrastructure errors in a row stop the run, rather than fill it with zeros."""


class Schedule:
    """Hands out the episodes' numbers in order, to any number of threads."""

    def __init__(self, episodes: int) -> None:
        self._numbers = iter(range(episodes))
        self._lock = threading.Lock()
        self._ended: set[int] = set()
        self._errors: set[int] = set()
        self.oldest = 0
        """The first episode that has not ended."""

    @property
    def errors(self) -> int:
        return len(self._errors)

    def take(self) -> int | None:
        """Returns the next episode's number, or None if all have been handed out."""
        with self._lock:
            return next(self._numbers, None)

    def end(self, number: int, is_error: bool) -> None:
        """Notes an episode's end. Raises `InfrastructureError` after too many errors in a row.

        "In a row" means in the order of the data. Errors end quickly, so in the order of ending
        they would bunch together whenever several episodes are played at once.
        """
        with self._lock:
            if is_error:
                self._errors.add(number)
                row = range(number - MAX_ERRORS_IN_A_ROW + 1, number + 1)
                if any(self._errors.issuperset(range(n, n + MAX_ERRORS_IN_A_ROW)) for n in row):
                    self._numbers = iter(())
                    raise InfrastructureError(
                        f"stopped after {MAX_ERRORS_IN_A_ROW} infrastructure errors in a row"
                    )
            self._ended.add(number)
            while self.oldest in self._ended:
                self._ended.remove(self.oldest)
                self.oldest += 1
