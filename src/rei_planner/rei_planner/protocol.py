"""The base class of planners, and what a planner is given."""

from dataclasses import dataclass
from typing import ClassVar

from rei_core import ActionRequest, Goal, InputError, SceneObject, Turn
from rei_lm import LanguageModel
from rei_planner.robot import Robot

PROTOCOLS = ("rei", "paper")
"""The values of `Settings.protocol`."""


@dataclass(frozen=True, slots=True)
class Request:
    """Everything that a planner is told about its task."""

    text: str
    """What to do. It is the resolver's instruction, or with a prompting method the last turn."""
    context: tuple[Turn, ...] = ()
    """The earlier turns of the dialogue, if the method shows them to the planner."""
    goal: Goal | None = None
    """The structured goal, if the method yields one."""
    preface: str = ""
    """Text for a language model that comes before any task, such as example dialogues."""
    note: str = ""
    """Text for the model that comes just before this task, such as a warning or reasoning."""
    requests: tuple[ActionRequest, ...] = ()
    """The same task as structured requests about particular objects, if the method yields them."""
    catalogue: tuple[SceneObject, ...] = ()
    """Under the paper's protocol, one object of each type that the model may name, whether or not
    the room has it. Otherwise it is empty.
    """


@dataclass(frozen=True, slots=True)
class Settings:
    """What a planner is given once, for all of its tasks.

    Raises:
        InputError: The protocol is not one of `PROTOCOLS`.
    """

    model: LanguageModel | None = None
    """The language model. It may be None unless the planner sets `uses_model`."""
    affordances: bool = True
    """Whether the model is told what is in the room, and is offered only skills that can work."""
    protocol: str = "rei"
    """With "rei", the examples are chosen to suit the request. With "paper", every task has the
    same examples and skills, and `affordances` is turned off.
    """

    def __post_init__(self) -> None:
        if self.protocol not in PROTOCOLS:
            choices = ", ".join(PROTOCOLS)
            raise InputError(f"unknown protocol {self.protocol!r}; choose from {choices}")
        if self.protocol == "paper":
            object.__setattr__(self, "affordances", False)


class Planner:
    """The base class of all planners. A subclass overrides `run`.

    An instance serves many tasks, one at a time, so keep a task's state in local variables.
    """

    uses_model: ClassVar[bool] = False
    """Set this if the planner calls `self.model`. The graph then starts the model node."""
    uses_goal: ClassVar[bool] = False
    """Set this if the planner needs `Request.goal`, and cannot plan from the text. The bench then
    refuses methods that yield no goal.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @property
    def model(self) -> LanguageModel:
        """The language model. Reading this raises `InputError` if there is none."""
        if self.settings.model is None:
            raise InputError(f"{type(self).__name__} has no language model; set `uses_model`")
        return self.settings.model

    def run(self, request: Request, robot: Robot) -> None:
        """Carries out a request, by calling `robot.execute` until the task is done.

        Returning means that the planner considers the task done. Whether the goal truly holds is
        judged elsewhere.

        Raises:
            NoAnswerError: The planner gives up. The message says why.
            StepLimitError: The robot has used up its steps. Let this pass through.
        """
        raise NotImplementedError
