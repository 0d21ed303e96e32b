"""What was said, and what it was taken to mean."""

import math
from dataclasses import dataclass
from enum import StrEnum

from rei_core.goal import Goal

MAX_TURNS = 100
"""The most turns that an episode may have, and that the memory keeps unless told otherwise."""
MAX_TURN_LENGTH = 4000
"""The most characters in one turn."""


class Speaker(StrEnum):
    HUMAN = "human"
    ROBOT = "robot"


@dataclass(frozen=True, slots=True)
class Turn:
    speaker: Speaker
    text: str

    @property
    def line(self) -> str:
        """The turn as one line of a transcript."""
        return f"{self.speaker.capitalize()}: {' '.join(self.text.split())}"


@dataclass(frozen=True, slots=True)
class Dialogue:
    """A turn that awaits a response, and the turns before it."""

    context: tuple[Turn, ...]
    pending: Turn

    @property
    def turns(self) -> tuple[Turn, ...]:
        return (*self.context, self.pending)


@dataclass(frozen=True, slots=True)
class Reference:
    """A referring expression and the thing that it was taken to mean."""

    expression: str
    referent: str
    confidence: float = math.nan
    role: str = ""


@dataclass(frozen=True, slots=True)
class Instruction:
    """A request in words that need no context."""

    text: str
    references: tuple[Reference, ...] = ()
    confidence: float = math.nan
    goal: Goal | None = None
