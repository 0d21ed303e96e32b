"""Defines `Decision`, which says what the assistant is to publish for one turn."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from rei_core import Resolution, Status
from rei_tocc.assistant.incoming_turn import InstructionState, OpenInstruction
from rei_tocc.assistant.replies import Reason, Reply, reply, reply_for


class Refusal(NamedTuple):
    """A reason why a turn may start nothing, whatever it asks for, and the reply to give."""

    detail: str
    reply: Reply | None
    status: str = "dropped"
    """The status to report, which is one of the constants of Resolution.msg."""


BUSY = Refusal("turns come faster than they can be resolved", reply(Reason.DROPPED, "missed"))
INACTIVE = Refusal("the node is not active", reply(Reason.DROPPED, "unavailable"))
MISSED = Refusal("it came while the node was down", reply(Reason.DROPPED, "missed"))
OVERTAKEN = Refusal("a stop overtook it", None)
STALE = Refusal("it is older than max_turn_age", reply(Reason.TOO_LATE, "stale"))


def failure(detail: str, expected: bool) -> Refusal:
    """Returns the refusal for a turn on which the resolver raised an error.

    An `expected` error, such as a turn that is too long, is reported as "failed". Any other means
    that the resolver has broken down, and is reported as "error".
    """
    if expected:
        return Refusal(detail, reply(Reason.NOT_UNDERSTOOD, "not_understood"), "failed")
    return Refusal(detail, MISSED.reply, "error")


@dataclass(frozen=True)
class Decision:
    """The resolution of a turn, with what the dialogue policy has added to it."""

    resolution: Resolution
    confirming: bool = False
    """True if the resolution's question asks the person to confirm its instruction."""
    replaces: tuple[OpenInstruction, ...] = ()
    """The open instructions that the turn corrects or forbids. They are to be cancelled."""
    reply: Reply | None = None
    stands_for: tuple[str, ...] = ()
    """The ids of the earlier turns whose requests this instruction confirms or resumes."""
    refusal: Refusal | None = None

    @classmethod
    def nothing(cls, detail: str, spoken_reply: Reply | None = None) -> Self:
        """Returns a decision to start nothing. The reply defaults to the one for `detail`."""
        return cls(
            Resolution(Status.NO_REQUEST, detail=detail), reply=spoken_reply or reply_for(detail)
        )

    @classmethod
    def refusing(cls, refusal: Refusal) -> Self:
        """Returns the decision for a turn that is refused."""
        return replace(cls.nothing(refusal.detail, refusal.reply), refusal=refusal)

    @property
    def is_urgent(self) -> bool:
        """Whether the turn is a stop or a call for help."""
        return self.resolution.status in (Status.STOP, Status.ALERT)

    @property
    def cancels_all(self) -> bool:
        """Whether the turn cancels every open instruction, and not just particular ones."""
        return self.resolution.calls_off and not self.resolution.withdraws

    @property
    def state(self) -> InstructionState:
        """What came of the turn. The memory stores this for the sake of later turns."""
        if self.resolution.status is Status.RESOLVED:
            return InstructionState.GIVEN
        if self.confirming:
            return InstructionState.PROPOSED
        declined = self.refusal or (self.reply and self.resolution.status is Status.NO_REQUEST)
        return InstructionState.DECLINED if declined else InstructionState.OTHER

    def refused(self, refusal: Refusal) -> Self:
        """Returns this without anything that it would start. Stops, alerts and cancels remain."""
        return self if self.is_urgent else replace(self.refusing(refusal), replaces=self.replaces)
