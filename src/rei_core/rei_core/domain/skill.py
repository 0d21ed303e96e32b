"""What a robot can be told to do, and what comes of it."""

from dataclasses import dataclass
from enum import StrEnum

from rei_core.domain.names import spoken


class Action(StrEnum):
    FIND = "find"
    PICK_UP = "pick up"
    PUT_DOWN = "put down"
    OPEN = "open"
    CLOSE = "close"
    TURN_ON = "turn on"
    TURN_OFF = "turn off"
    SLICE = "slice"


@dataclass(frozen=True, slots=True)
class Skill:
    """An action on a type of object or, with `object_id`, on one instance of it."""

    action: Action
    object_type: str
    object_id: str = ""

    def __str__(self) -> str:
        return f"{self.action} the {spoken(self.object_type)}"


class Failure(StrEnum):
    """Why a skill failed. SkillResult.msg explains each."""

    ABSENT = "absent"
    NOT_VISIBLE = "not_visible"
    CLOSED = "closed"
    HAND_FULL = "hand_full"
    HAND_EMPTY = "hand_empty"
    NO_PLACE = "no_place"
    ALREADY = "already"
    IMPOSSIBLE = "impossible"
    PHYSICAL = "physical"


@dataclass(frozen=True, slots=True)
class SkillResult:
    skill: Skill
    failure: Failure | None = None
    message: str = ""
    object_id: str = ""
    """The instance that was acted on, or for `put down`, put on."""

    @property
    def success(self) -> bool:
        return self.failure is None
