"""The turns that wait to be resolved, and which of them may still start something."""

import time
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from rei_tocc.assistant.decision import BUSY, OVERTAKEN, STALE, Refusal

MAX_WAITING = 5000
"""With so many turns waiting, only a plain stop or call for help is still heard."""


@dataclass(eq=False)
class Job:
    """One turn. Once refused it starts nothing, and is only examined for a stop or an alert."""

    pending: Any
    conversation: str
    said_at: float
    """When it was said, in seconds of the system's clock."""
    refusal: Refusal | None = None
    began: float = field(default_factory=time.perf_counter)

    def refusal_at(self, now: float, max_age: float) -> Refusal | None:
        """Returns why the turn may start nothing at this moment. A `max_age` of 0 is no limit."""
        return self.refusal or (STALE if 0 < max_age < now - self.said_at else None)


class Backlog:
    """Holds each turn until it has been reported. It is not thread-safe."""

    def __init__(self, most_fresh: int) -> None:
        self._most_fresh = most_fresh
        self._waiting: dict[Job, None] = {}
        self._fresh: deque[Job] = deque()

    def __contains__(self, job: Job) -> bool:
        return job in self._waiting

    @property
    def jobs(self) -> list[Job]:
        return list(self._waiting)

    @property
    def fresh(self) -> list[Job]:
        """The turns that may still start something, the oldest first."""
        return list(self._fresh)

    @property
    def is_full(self) -> bool:
        return len(self._waiting) > MAX_WAITING

    def add(self, job: Job) -> None:
        """Adds a turn, and refuses the oldest if too many are waiting to be resolved."""
        self._waiting[job] = None
        if not job.refusal:
            self._fresh.append(job)
        if len(self._fresh) > self._most_fresh:
            self._fresh.popleft().refusal = BUSY

    def remove(self, job: Job) -> None:
        del self._waiting[job]
        if job in self._fresh:
            self._fresh.remove(job)

    def overtake(self, stop: Job) -> None:
        """Refuses the turns of a stop's conversation that came before it."""
        for job in self.fresh:
            if job.began < stop.began and job.conversation == stop.conversation:
                job.refusal = OVERTAKEN
                self._fresh.remove(job)
