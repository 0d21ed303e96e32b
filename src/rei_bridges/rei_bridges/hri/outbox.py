"""Puts requests and cancels, which arrive on separate topics, into a safe order."""

from collections.abc import Callable
from dataclasses import dataclass

from rei_bridges.hri.intents import Intent, intents_for, stop_intent
from rei_bridges.hri.recent import RecentDict
from rei_bridges.parameters import HriParameters
from rei_core import ActionRequest

_MAX_OVERTAKING_SECONDS = 30.0
"""For this long after a stop, an instruction with an earlier stamp is cancelled by it.

After that, such a stamp is taken to mean that the clock was set back.
"""


@dataclass(frozen=True)
class Instruction:
    """The content of an ActionRequestList message. The stamp is in seconds of ROS time."""

    id: str
    requests: tuple[ActionRequest, ...]
    stamp: float = 0.0
    conversation: str = ""
    turn_id: str = ""


class Outbox:
    """Lets a stop through at once, and delays each instruction by `hold_seconds`.

    A correction is a cancel followed by a new instruction. Without the delay, the instruction could
    overtake the cancel, and the stop intent would then end the new activity.

    `drop` is called with the reason for each repeated or stale instruction. In the methods, `now`
    is in seconds on a monotonic clock.
    """

    def __init__(self, settings: HriParameters, drop: Callable[[str], None]) -> None:
        self.speakers: RecentDict[str, str] = RecentDict()
        """The id of the person who spoke each turn, by the turn's id."""
        self.confidences: RecentDict[str, float] = RecentDict()
        """The confidence of each instruction, by its id."""
        self._settings, self._drop = settings, drop
        self._held: list[tuple[Instruction, float]] = []
        self._seen: RecentDict[str, None] = RecentDict()
        self._cancelled: RecentDict[str, None] = RecentDict()
        self._stops: RecentDict[str, tuple[float, float]] = RecentDict()
        """The stamp and the arrival time of the last cancel of everything, by conversation."""

    def add(self, instruction: Instruction, now: float, ros_time: float) -> None:
        """Queues an instruction, unless it is a repeat or is older than `max_request_age`."""
        if instruction.id and instruction.id in self._seen:
            self._drop("its instruction has been heard before")
        elif instruction.stamp and self._is_stale(ros_time - instruction.stamp):
            self._drop("its instruction is too old")
        else:
            self._seen[instruction.id] = None
            self._held.append((instruction, now))

    def cancel(
        self, instruction_id: str, conversation: str, stamp: float, reason: str, now: float
    ) -> Intent:
        """Suppresses an instruction that is queued or yet to arrive, and returns a stop intent.

        An empty id cancels all of the conversation's instructions up to the stamp.
        """
        if instruction_id:
            self._cancelled[instruction_id] = None
        else:
            self._stops[conversation] = stamp, now
        return stop_intent(instruction_id, reason)

    def due(self, now: float) -> list[Intent]:
        """Returns the intents of the instructions that have been held for long enough."""
        intents = []
        while self._held and (late := now - self._held[0][1] - self._settings.hold_seconds) >= 0:
            one, received_at = self._held.pop(0)
            if self._is_cancelled(one, received_at):
                continue
            if self._is_stale(late):
                self._drop("its instruction is too old")
            else:
                person = self.speakers.get(one.turn_id, "")
                intents += intents_for(
                    one.requests, one.id, person, self.confidences.get(one.id, 1.0)
                )
        return intents

    def _is_cancelled(self, instruction: Instruction, received_at: float) -> bool:
        if instruction.id in self._cancelled:
            return True
        if instruction.conversation not in self._stops:
            return False
        stamp, stop_received_at = self._stops[instruction.conversation]
        if stamp and instruction.stamp:
            return (
                instruction.stamp <= stamp
                and received_at - stop_received_at < _MAX_OVERTAKING_SECONDS
            )
        return received_at - stop_received_at <= self._settings.hold_seconds

    def _is_stale(self, age: float) -> bool:
        return 0 < self._settings.max_request_age < age
