"""What was said, and what it was taken to mean."""

import math
from dataclasses import dataclass
from enum import StrEnum

from rei_core.domain.goal import Goal
from rei_core.domain.scene import Ray
from rei_core.errors import InputError

MAX_TURNS = 100
"""The most turns that an episode may have, and that the memory keeps unless told otherwise."""
MAX_TURN_LENGTH = 4000
"""The most characters in one turn."""


class Speaker(StrEnum):
    HUMAN = "human"
    ROBOT = "robot"


class Progress(StrEnum):
    """What became of a human turn's request on a live robot."""

    OPEN = "open"
    """Its instruction was published, and is not known to be over."""
    OVER = "over"
    """Its instruction was finished or cancelled."""
    DECLINED = "declined"
    """Nothing came of it, whatever its words say."""


@dataclass(frozen=True, slots=True)
class Turn:
    speaker: Speaker
    text: str
    person: str = ""
    """The id of the person who spoke, where that is known."""
    pointing: Ray | None = None
    objects: tuple[str, ...] = ()
    """The ids of what the robot handled, or of what a human turn's instruction was about."""
    progress: Progress | None = None
    """For an earlier human turn. Where it is None, a resolver goes by the dialogue alone."""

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

    def check(self) -> None:
        """Raises if the dialogue is past a limit, or does not end on a human turn."""
        if len(self.turns) > MAX_TURNS:
            raise InputError(f"the dialogue has {len(self.turns)} turns; the limit is {MAX_TURNS}")
        for number, turn in enumerate(self.turns, start=1):
            if len(turn.text) > MAX_TURN_LENGTH:
                raise InputError(
                    f"turn {number} has {len(turn.text)} characters; the limit is {MAX_TURN_LENGTH}"
                )
        if self.pending.speaker is not Speaker.HUMAN:
            raise InputError("the last turn is the request, so its speaker must be human")


@dataclass(frozen=True, slots=True)
class Reference:
    """A referring expression and the thing that it was taken to mean."""

    expression: str
    referent: str
    confidence: float = math.nan
    role: str = ""
    in_scene: bool = True
    """False for a thing that was named, and that the scene does not list."""
    object_id: str = ""
    """The instance or the person that is meant, where the scene has one."""


@dataclass(frozen=True, slots=True)
class ActionRequest:
    """One thing to do, for an executive that reads no English. ActionRequest.msg explains the
    fields.
    """

    action: str
    target: tuple[str, ...] = ()
    destination: tuple[str, ...] = ()
    condition: str = ""
    text: str = ""
    source: tuple[str, ...] = ()
    count: int = 0
    verb: str = ""
    missing: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Instruction:
    """A request in words that need no context."""

    text: str
    references: tuple[Reference, ...] = ()
    confidence: float = math.nan
    goal: Goal | None = None
    requests: tuple[ActionRequest, ...] = ()
    """In the order in which they are to be done. Empty where the method gives none."""


class Status(StrEnum):
    """What a turn turned out to be. Resolution.msg explains each."""

    RESOLVED = "resolved"
    CLARIFY = "clarify"
    NO_REQUEST = "no_request"
    STOP = "stop"
    ALERT = "alert"


@dataclass(frozen=True, slots=True)
class Question:
    """Clarification.msg explains the fields."""

    text: str
    options: tuple[str, ...] = ()
    expression: str = ""
    role: str = ""
    candidates: tuple[str, ...] = ()
    """The ids of the things on offer."""


class FollowUp(StrEnum):
    """How a turn builds on earlier ones."""

    ANSWER = "answer"
    """It answers the robot's question, or takes up its offer."""
    AGREEMENT = "agreement"
    """It says yes and no more, and the dialogue does not show to what."""
    AMENDMENT = "amendment"
    """It corrects a request or adds to it, and is no whole request itself."""
    REPETITION = "repetition"
    """It asks for the same again."""
    PAUSE = "pause"
    """It is a stop that "carry on" may undo."""
    RESUMPTION = "resumption"
    """It says to carry on."""


@dataclass(frozen=True, slots=True)
class Resolution:
    status: Status
    instruction: Instruction | None = None
    """For `CLARIFY`, the best guess."""
    question: Question | None = None
    confidence: float = math.nan
    turns_back: int = 0
    """How far before the pending turn the request is. Not 0 for an answer or a correction."""
    detail: str = ""
    """The reason, where there is no instruction and the status does not say it all."""
    stop: bool = False
    """With `ALERT`, the turn is a stop as well as a call for help."""
    corrects: int = 0
    """How far before the pending turn the instruction is that this one replaces, or 0."""
    withdraws: tuple[int, ...] = ()
    """With `STOP`, how far before the pending turn each instruction is that it calls off. It is
    empty where all are called off.
    """
    follow_up: FollowUp | None = None

    @property
    def calls_off(self) -> bool:
        """Whether the robot is to stop what it is doing."""
        return self.stop or self.status is Status.STOP
