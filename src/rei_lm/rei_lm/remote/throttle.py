"""Slows down all callers of a server when it answers that there are too many requests."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_POLL_SECONDS = 0.25


class Throttle:
    """After a 429 all requests pause, and half as many may be in flight. Successes undo that.

    This is additive increase with multiplicative decrease, as in TCP.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._in_flight, self._limit, self._paused_until = 0, math.inf, 0.0

    @contextmanager
    def turn(self, check: Callable[[], None]) -> Iterator[None]:
        """Waits until a request may be sent. `check` raises if its caller has given up."""
        with self._changed:
            while True:
                check()
                pause = self._paused_until - time.monotonic()
                if pause <= 0 and self._in_flight + 1 <= self._limit:
                    break
                self._changed.wait(min(pause, _POLL_SECONDS) if pause > 0 else _POLL_SECONDS)
            self._in_flight += 1
        try:
            yield
        finally:
            with self._changed:
                self._in_flight -= 1
                self._changed.notify_all()

    def slow_down(self, pause: float) -> None:
        """Pauses all requests and halves the limit. Call it in the refused request's turn."""
        with self._changed:
            now = time.monotonic()
            # Requests that were sent together are turned away together, which counts once.
            if now >= self._paused_until:
                self._limit = max(min(self._limit, self._in_flight) / 2, 1)
            self._paused_until = max(self._paused_until, now + pause)

    def speed_up(self) -> None:
        """Raises the limit a little, after a request has succeeded."""
        with self._changed:
            self._limit += 1 / self._limit
