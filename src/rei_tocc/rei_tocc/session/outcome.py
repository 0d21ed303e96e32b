"""Defines the session's records: an order awaiting a decision, and what came of a turn."""

import math
from dataclasses import dataclass

from rei_core import FollowUp, Instruction, Question, Resolution, Status
from rei_tocc.check import Fault
from rei_tocc.ground.binding import Binding
from rei_tocc.session.goal import Task
from rei_tocc.session.order import Order

UNSURE = 0.5
"""A confidence below the default threshold, so it leads to a question unless that is lowered."""


@dataclass(frozen=True)
class Draft:
    """An order together with its history in the dialogue, which is what the session decides on."""

    order: Order
    origin: int
    """The turn in which it was requested or offered."""
    confidence: float
    """The probability that the turns were read correctly, apart from what their phrases refer to.
    """
    corrects: int | None = None
    """The turn whose instruction it takes the place of."""
    faults: tuple[Fault, ...] | None = None
    """The faults found in earlier turns, or None if the current turn has the whole request."""
    questions: int = 0
    """How many questions have been asked about it."""
    decided: int = 0
    """The turn at which it was last decided on."""
    task: Task | None = None
    """The household task that it was taken for in a closed world."""


@dataclass(frozen=True)
class Outcome:
    """What came of one human turn: an instruction, a question, a stop, an alert or nothing."""

    status: Status
    confidence: float = math.nan
    draft: Draft | None = None
    instruction: Instruction | None = None
    question: Question | None = None
    asked_about: Binding | None = None
    """The phrase that the question is about, or None if it is not about one phrase."""
    detail: str = ""
    stop: bool = False
    """Whether an alert also tells the robot to stop."""
    withdraws: tuple[int, ...] = ()
    """The turns whose instructions a stop calls off. It is empty if the stop calls off all."""
    follow_up: FollowUp | None = None

    def resolution(self, turn: int) -> Resolution:
        """Returns the public form of this outcome, which counts turns backwards from `turn`."""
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


def no_request(detail: str = "", confidence: float = math.nan) -> Outcome:
    """Returns the outcome of a turn that asks for nothing, with the reason in `detail`."""
    return Outcome(Status.NO_REQUEST, confidence, detail=detail)
