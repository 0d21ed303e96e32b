"""The primitive actions that a planner can give a robot, and their results."""

from dataclasses import dataclass
from enum import StrEnum

from rei_core.domain.names import spoken


class Action(StrEnum):
    """What a skill does. `FIND` moves the robot to an object, and the rest handle one."""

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
    """One step of a plan: an action on an object. As a string it reads "pick up the mug"."""

    action: Action
    object_type: str
    object_id: str = ""
    """The object to act on. If it is empty, the robot chooses among those of `object_type`."""

    def __str__(self) -> str:
        return f"{self.action} the {spoken(self.object_type)}"


class Failure(StrEnum):
    """Why a skill failed."""

    ABSENT = "absent"
    """The scene has no such object."""
    NOT_VISIBLE = "not_visible"
    """The object is too far away or out of view."""
    CLOSED = "closed"
    """The object is inside something closed, or the place to put it down is closed."""
    HAND_FULL = "hand_full"
    """The robot already holds something."""
    HAND_EMPTY = "hand_empty"
    """The robot holds nothing to put down."""
    NO_PLACE = "no_place"
    """No `find` chose a place before `put down`."""
    ALREADY = "already"
    """The object is in the wanted state already."""
    IMPOSSIBLE = "impossible"
    """The action cannot be done with this object, or not in its present state."""
    PHYSICAL = "physical"
    """The rules allowed the action, but something such as a collision prevented it."""


@dataclass(frozen=True, slots=True)
class SkillResult:
    """The result of trying one skill."""

    skill: Skill
    failure: Failure | None = None
    """Why the skill failed, or None if it succeeded."""
    message: str = ""
    """The reason for a failure, in words that a planner can use."""
    object_id: str = ""
    """The id of the object that was acted on. For `put down` it is the receptacle."""

    @property
    def success(self) -> bool:
        """Whether the skill succeeded."""
        return self.failure is None
