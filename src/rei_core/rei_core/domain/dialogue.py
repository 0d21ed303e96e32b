"""The turns of a dialogue, and what a resolver makes of them."""

import math
from dataclasses import dataclass
from enum import StrEnum

from rei_core.domain.goal import Goal
from rei_core.domain.scene import Ray
from rei_core.errors import InputError

MAX_TURNS = 100
"""The most turns that a dialogue may have. It is also the default size of the memory."""
MAX_TURN_LENGTH = 4000
"""The most characters in one turn."""


class Speaker(StrEnum):
    """Who spoke a turn."""

    HUMAN = "human"
    ROBOT = "robot"


class Progress(StrEnum):
    """What became of the request in an earlier human turn, as far as a live robot knows."""

    OPEN = "open"
    """Its instruction was published, and is not known to have finished or been cancelled."""
    OVER = "over"
    """Its instruction was finished or cancelled."""
    DECLINED = "declined"
    """No instruction came of it, even if its words are a request."""


@dataclass(frozen=True, slots=True)
class Turn:
    """One utterance of a person or of the robot."""

    speaker: Speaker
    text: str
    person: str = ""
    """The id of the `Person` who spoke, or an empty string if that is unknown."""
    pointing: Ray | None = None
    """Where the speaker was pointing, if anywhere."""
    objects: tuple[str, ...] = ()
    """The ids of the objects that the robot handled, or that a human turn's request was about."""
    progress: Progress | None = None
    """What became of an earlier human turn. If it is None, a resolver infers it from the words."""

    @property
    def line(self) -> str:
        """The turn as one line of a transcript, such as "Human: Bring me the mug"."""
        return f"{self.speaker.capitalize()}: {' '.join(self.text.split())}"


@dataclass(frozen=True, slots=True)
class Dialogue:
    """A turn that awaits a response, and the turns before it."""

    context: tuple[Turn, ...]
    """The earlier turns, oldest first."""
    pending: Turn
    """The turn to respond to."""

    @property
    def turns(self) -> tuple[Turn, ...]:
        """All turns in order, ending with the pending one."""
        return (*self.context, self.pending)

    def check(self) -> None:
        """Raises `InputError` if the dialogue or a turn is too long, or the robot spoke last."""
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
    """A referring expression and the thing that it was resolved to."""

    expression: str
    """The words as they were spoken, such as "the heated one"."""
    referent: str
    """The thing that is meant, by the name that the scene or the dialogue gives it."""
    confidence: float = math.nan
    """A number from 0 to 1, or NaN if the resolver gives none."""
    role: str = ""
    """The thing's part in the request, such as "target" or "destination". It may be empty."""
    in_scene: bool = True
    """False if the person named a thing that the scene does not list."""
    object_id: str = ""
    """The id of the object or person that is meant, or an empty string if no single one is."""


@dataclass(frozen=True, slots=True)
class ActionRequest:
    """One thing to do, in a structured form for a task executive that does not parse English."""

    action: str
    """One of the constants of ActionRequest.msg, such as "put" or "bring"."""
    target: tuple[str, ...] = ()
    """The ids of the objects to act on."""
    destination: tuple[str, ...] = ()
    """The id of the object or person that the target or the robot is to go to, if one is known."""
    condition: str = ""
    """When or whether to act, in the person's words, such as "in ten minutes". Empty means now."""
    text: str = ""
    """This request alone, in words that need no context."""
    source: tuple[str, ...] = ()
    """The id of the object that the target is to be taken from, if the person said so."""
    count: int = 0
    """How many were asked for, or 0 if no number was given."""
    verb: str = ""
    """The verb as it was spoken, such as "pop" or "turn off". It may be empty."""
    missing: tuple[str, ...] = ()
    """The names of things that the request mentions and the scene does not list."""


@dataclass(frozen=True, slots=True)
class Instruction:
    """A request, rewritten so that it can be understood without the dialogue."""

    text: str
    """The clear wording, such as "Put the potato in the sink" for "Put it there"."""
    references: tuple[Reference, ...] = ()
    """The expressions that were resolved. It is empty if the resolver does not report them."""
    confidence: float = math.nan
    """A number from 0 to 1, or NaN if the resolver gives none."""
    goal: Goal | None = None
    """The request as a household task, if it is one and the resolver produces goals."""
    requests: tuple[ActionRequest, ...] = ()
    """The actions, in the order in which to do them. It is empty if the resolver gives none."""


class Status(StrEnum):
    """What a resolver found a turn to be."""

    RESOLVED = "resolved"
    """The turn is a request, and the resolution has its instruction."""
    CLARIFY = "clarify"
    """The robot must ask a question before it can act."""
    NO_REQUEST = "no_request"
    """The turn asks for nothing."""
    STOP = "stop"
    """The person tells the robot to stop."""
    ALERT = "alert"
    """The person calls for help."""


@dataclass(frozen=True, slots=True)
class Question:
    """A question that the robot asks about a request that it could not resolve."""

    text: str
    """The words to say."""
    options: tuple[str, ...] = ()
    """The answers on offer, in the order of the text. An open question has none."""
    expression: str = ""
    """The vague words that the question is about, if any."""
    role: str = ""
    """Their part in the request, as in `Reference.role`."""
    candidates: tuple[str, ...] = ()
    """The ids of the objects or people on offer."""


class FollowUp(StrEnum):
    """How a turn builds on earlier ones."""

    ANSWER = "answer"
    """It answers the robot's question, or accepts its offer."""
    AGREEMENT = "agreement"
    """It only says yes, and the dialogue does not show what it agrees to."""
    AMENDMENT = "amendment"
    """It corrects or extends a request and is not a complete one, as in "No, the plate"."""
    REPETITION = "repetition"
    """It asks for an earlier request to be done again."""
    PAUSE = "pause"
    """It is a stop that a later "carry on" may undo."""
    RESUMPTION = "resumption"
    """It tells the robot to carry on."""


@dataclass(frozen=True, slots=True)
class Resolution:
    """A resolver's result for the pending turn of a dialogue.

    `turns_back`, `corrects` and `withdraws` refer to a turn by counting back from the pending turn,
    so 1 is the turn just before it.
    """

    status: Status
    instruction: Instruction | None = None
    """The instruction for `RESOLVED`, or the best guess, if there is one, for `CLARIFY`."""
    question: Question | None = None
    """The question to ask, for `CLARIFY`."""
    confidence: float = math.nan
    """A number from 0 to 1, or NaN if the resolver gives none."""
    turns_back: int = 0
    """The turn that made the request. It is not 0 after an answer or a correction."""
    detail: str = ""
    """Why there is no instruction, if the status alone does not explain it."""
    stop: bool = False
    """With `ALERT`, whether the turn is a stop as well as a call for help."""
    corrects: int = 0
    """The turn whose instruction this one replaces, or 0 if it replaces none."""
    withdraws: tuple[int, ...] = ()
    """With `STOP`, the turns whose instructions are cancelled. Empty means that all are."""
    follow_up: FollowUp | None = None
    """How the turn builds on earlier ones, or None if it does not."""

    @property
    def calls_off(self) -> bool:
        """Whether the robot is to stop what it is doing."""
        return self.stop or self.status is Status.STOP
