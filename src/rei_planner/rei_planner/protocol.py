"""What a planner is given, and what it must do."""

from dataclasses import dataclass
from typing import ClassVar

from rei_core import ActionRequest, Goal, InputError, SceneObject, Turn
from rei_lm import LanguageModel
from rei_planner.robot import Robot

PROTOCOLS = ("rei", "paper")


@dataclass(frozen=True, slots=True)
class Request:
    """All that a planner learns of its task."""

    text: str
    context: tuple[Turn, ...] = ()
    """Earlier turns, where the method shows them."""
    goal: Goal | None = None
    """The resolver's structured goal, where the method yields one."""
    preface: str = ""
    """What the method tells a language model before any task, such as example dialogues."""
    note: str = ""
    """What it tells the model just before this task, such as a warning or reasoning."""
    requests: tuple[ActionRequest, ...] = ()
    """The same task as structured requests about instances, where the method yields them."""
    catalogue: tuple[SceneObject, ...] = ()
    """Under the paper's protocol, one of each type that may be named, whatever the room has."""


@dataclass(frozen=True, slots=True)
class Settings:
    model: LanguageModel | None = None
    affordances: bool = True
    """Whether a language model is told what is in the room and kept to what can work."""
    protocol: str = "rei"
    """With "paper", every task has the same examples and skills, and there are no affordances."""

    def __post_init__(self) -> None:
        if self.protocol not in PROTOCOLS:
            choices = ", ".join(PROTOCOLS)
            raise InputError(f"unknown protocol {self.protocol!r}; choose from {choices}")
        if self.protocol == "paper":
            object.__setattr__(self, "affordances", False)


class Planner:
    """The base of all planners. One instance serves a whole run, so keep no task's state in it."""

    uses_model: ClassVar[bool] = False
    uses_goal: ClassVar[bool] = False

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @property
    def model(self) -> LanguageModel:
        if self.settings.model is None:
            raise InputError(f"{type(self).__name__} has no language model; set `uses_model`")
        return self.settings.model

    def run(self, request: Request, robot: Robot) -> None:
        """Carry the request out. Returning says "done"; raise `NoAnswerError` to give up."""
        raise NotImplementedError
