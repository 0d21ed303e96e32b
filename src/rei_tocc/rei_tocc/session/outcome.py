"""The session's record of what came of one human turn."""

import math
from dataclasses import dataclass

from rei_core import FollowUp, Instruction, Question, Resolution, Status
from rei_tocc.check import Fault
from rei_tocc.ground.binding import Binding
from rei_tocc.session.goal import Task
from rei_tocc.session.order import Order

UNSURE = 0.5
"""A confidence that leads to a question, unless the session is set to guess."""


@dataclass(frozen=True)
class Draft:
    """An order that is yet to be checked and decided on."""

    order: Order
    origin: int
    """The turn in which it was requested or offered."""
    confidence: float
    """That the turns have been read rightly, whatever their phrases mean."""
    corrects: int | None = None
    """The turn whose instruction it takes the place of."""
    faults: tuple[Fault, ...] | None = None
    """What the check found in earlier turns. None if the last turn has the whole request."""
    questions: int = 0
    """How many have been asked about it."""
    decided: int = 0
    """The turn at which it was last decided on."""
    task: Task | None = None
    """The household task that it was taken for in a closed world."""


@dataclass(frozen=True)
class Outcome:
    """An open request, an open question, or a turn that asks for nothing."""

    status: Status
    confidence: float = math.nan
    draft: Draft | None = None
    instruction: Instruction | None = None
    question: Question | None = None
    asked_about: Binding | None = None
    """The phrase that the question is about. None where it asks for a yes to the instruction."""
    detail: str = ""
    stop: bool = False
    withdraws: tuple[int, ...] = ()
    """The turns whose instructions a stop calls off, where it does not call off all."""
    follow_up: FollowUp | None = None

    def resolution(self, turn: int) -> Resolution:
        """Returns this as callers see it, given the number of its turn."""
        draft = self.draft if self.instruction else None
        return Resolution(
            self.status,
            self.instruction,
            self.question,
            self.confidence,
            turn - draft.origin if draft else 0,
            self.detail,
            self.stop,
            turn - draft.corrects if draft and draft.corrects is not None else 0,
            tuple(turn - earlier for earlier in self.withdraws),
            self.follow_up,
        )


def nothing(detail: str = "", confidence: float = math.nan) -> Outcome:
    return Outcome(Status.NO_REQUEST, confidence, detail=detail)
