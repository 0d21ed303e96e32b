"""What the assistant is to publish for one turn."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from rei_core import Resolution, Status
from rei_tocc.assistant.incoming_turn import InstructionState, Order
from rei_tocc.assistant.replies import Reason, Reply, reply, reply_for


class Refusal(NamedTuple):
    """Why a turn may start nothing, whatever it says."""

    detail: str
    reply: Reply | None
    status: str = "dropped"
    """One of the constants of Resolution.msg."""


BUSY = Refusal("turns come faster than they can be resolved", reply(Reason.DROPPED, "missed"))
INACTIVE = Refusal("the node is not active", reply(Reason.DROPPED, "unavailable"))
MISSED = Refusal("it came while the node was down", reply(Reason.DROPPED, "missed"))
OVERTAKEN = Refusal("a stop overtook it", None)
STALE = Refusal("it is older than max_turn_age", reply(Reason.TOO_LATE, "stale"))


def failure(detail: str, foreseen: bool) -> Refusal:
    """The resolver could not read a turn, or, where that is not `foreseen`, has broken down."""
    if foreseen:
        return Refusal(detail, reply(Reason.NOT_UNDERSTOOD, "not_understood"), "failed")
    return Refusal(detail, MISSED.reply, "error")


@dataclass(frozen=True)
class Decision:
    resolution: Resolution
    confirming: bool = False
    """The question asks for a yes to the resolution's instruction."""
    replaces: tuple[Order, ...] = ()
    """The instructions that the turn corrects or forbids, which are to be cancelled."""
    reply: Reply | None = None
    stands_for: tuple[str, ...] = ()
    """The ids of the earlier turns whose requests the instruction confirms or gives anew."""
    refusal: Refusal | None = None

    @classmethod
    def nothing(cls, detail: str, said: Reply | None = None) -> Self:
        """Starts nothing, and gives the usual reply for the reason unless there is another."""
        return cls(Resolution(Status.NO_REQUEST, detail=detail), reply=said or reply_for(detail))

    @classmethod
    def refusing(cls, refusal: Refusal) -> Self:
        return replace(cls.nothing(refusal.detail, refusal.reply), refusal=refusal)

    @property
    def is_urgent(self) -> bool:
        return self.resolution.status in (Status.STOP, Status.ALERT)

    @property
    def cancels_all(self) -> bool:
        return self.resolution.calls_off and not self.resolution.withdraws

    @property
    def fate(self) -> InstructionState:
        """What later turns need to know of this one."""
        if self.resolution.status is Status.RESOLVED:
            return InstructionState.GIVEN
        if self.confirming:
            return InstructionState.PROPOSED
        declined = self.refusal or (self.reply and self.resolution.status is Status.NO_REQUEST)
        return InstructionState.DECLINED if declined else InstructionState.OTHER

    def refused(self, refusal: Refusal) -> Self:
        """Takes away whatever this would start. A stop, an alert and a cancellation stay."""
        return self if self.is_urgent else replace(self.refusing(refusal), replaces=self.replaces)
