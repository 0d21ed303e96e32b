"""Holds the turns that wait to be resolved, and tracks which may still start an action."""

import time
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from rei_tocc.assistant.decision import BUSY, OVERTAKEN, STALE, Refusal

MAX_WAITING = 5000
"""With more turns than this waiting, only a plain stop or call for help is still acted on."""


@dataclass(eq=False)
class Job:
    """One turn in the backlog.

    A job that has a `refusal` can start nothing, but it is still checked for a stop or a call for
    help.
    """

    pending: Any
    """The PendingTurn message."""
    conversation: str
    said_at: float
    """When the turn was spoken, in seconds of the system clock."""
    refusal: Refusal | None = None
    began: float = field(default_factory=time.perf_counter)

    def refusal_at(self, now: float, max_age: float) -> Refusal | None:
        """Returns why the turn may start nothing now, if so. A `max_age` of 0 means no limit."""
        return self.refusal or (STALE if 0 < max_age < now - self.said_at else None)


class Backlog:
    """Holds each turn until its Resolution has been published. It is not thread-safe.

    A turn is fresh as long as it has not been refused. At most `max_fresh` turns are fresh.
    """

    def __init__(self, max_fresh: int) -> None:
        self._max_fresh = max_fresh
        self._waiting: dict[Job, None] = {}
        self._fresh: deque[Job] = deque()

    def __contains__(self, job: Job) -> bool:
        return job in self._waiting

    @property
    def jobs(self) -> list[Job]:
        """All waiting turns, refused or not, the oldest first."""
        return list(self._waiting)

    @property
    def fresh(self) -> list[Job]:
        """The turns that may still start something, the oldest first."""
        return list(self._fresh)

    @property
    def is_full(self) -> bool:
        """Whether more than `MAX_WAITING` turns are waiting."""
        return len(self._waiting) > MAX_WAITING

    def add(self, job: Job) -> None:
        """Adds a turn. If too many are then fresh, the oldest of them is refused as `BUSY`."""
        self._waiting[job] = None
        if not job.refusal:
            self._fresh.append(job)
        if len(self._fresh) > self._max_fresh:
            self._fresh.popleft().refusal = BUSY

    def remove(self, job: Job) -> None:
        """Removes a turn whose Resolution has been published."""
        del self._waiting[job]
        if job in self._fresh:
            self._fresh.remove(job)

    def overtake(self, stop: Job) -> None:
        """Refuses the fresh turns that came before a stop in the same conversation."""
        for job in self.fresh:
            if job.began < stop.began and job.conversation == stop.conversation:
                job.refusal = OVERTAKEN
                self._fresh.remove(job)
