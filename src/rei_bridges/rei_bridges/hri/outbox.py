"""Puts requests and cancels, which come on topics of their own, into one safe order."""

from collections.abc import Callable
from dataclasses import dataclass

from rei_bridges.hri.intents import Intent, intents_for, stop_intent
from rei_bridges.hri.recent import Recent
from rei_bridges.parameters import HriParameters
from rei_core import ActionRequest

_MAX_OVERTAKING_SECONDS = 30.0
"""After this, an instruction that is stamped before a stop shows that the clock was set back."""


@dataclass(frozen=True)
class Instruction:
    """ActionRequestList.msg explains the fields. The stamp is in seconds of ROS time."""

    id: str
    requests: tuple[ActionRequest, ...]
    stamp: float = 0.0
    conversation: str = ""
    turn_id: str = ""


class Outbox:
    """A stop goes out at once, and an instruction is held for a moment.

    A correction is a cancel and then a new instruction. If the instruction overtook the cancel, the
    stop intent would end the new activity. `now` is in seconds on a monotonic clock.
    """

    def __init__(self, settings: HriParameters, drop: Callable[[str], None]) -> None:
        self.speakers: Recent[str, str] = Recent()
        """This has the person who spoke each turn, by the turn's id."""
        self.confidences: Recent[str, float] = Recent()
        """This has the confidence of each instruction, by its id."""
        self._settings, self._drop = settings, drop
        self._held: list[tuple[Instruction, float]] = []
        self._seen: Recent[str, None] = Recent()
        self._cancelled: Recent[str, None] = Recent()
        self._stops: Recent[str, tuple[float, float]] = Recent()
        """This has the stamp and the arrival of each conversation's last cancel of everything."""

    def add(self, instruction: Instruction, now: float, ros_time: float) -> None:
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
        """Suppresses what is cancelled, whether it is held or yet to come, and returns the stop.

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
            one, came_at = self._held.pop(0)
            if self._is_cancelled(one, came_at):
                continue
            if self._is_stale(late):
                self._drop("its instruction is too old")
            else:
                person = self.speakers.get(one.turn_id, "")
                intents += intents_for(
                    one.requests, one.id, person, self.confidences.get(one.id, 1.0)
                )
        return intents

    def _is_cancelled(self, instruction: Instruction, came_at: float) -> bool:
        if instruction.id in self._cancelled:
            return True
        if instruction.conversation not in self._stops:
            return False
        stamp, stop_came_at = self._stops[instruction.conversation]
        if stamp and instruction.stamp:
            return instruction.stamp <= stamp and came_at - stop_came_at < _MAX_OVERTAKING_SECONDS
        return came_at - stop_came_at <= self._settings.hold_seconds

    def _is_stale(self, age: float) -> bool:
        return 0 < self._settings.max_request_age < age
