"""Defines `Resolver`, the base class of all resolvers, and the `Settings` that it is given."""

from dataclasses import dataclass
from typing import ClassVar

from rei_core import Dialogue, InputError, Resolution, Scene, Turn
from rei_lm import LanguageModel
from rei_tocc.defaults import ASK_BELOW, ENCODER


@dataclass(frozen=True, slots=True)
class Settings:
    """The settings that a resolver is constructed with. It ignores those that it does not need."""

    model: LanguageModel | None = None
    """The language model, for a resolver that sets `uses_model`."""
    ask_below: float = ASK_BELOW
    """The resolver should ask a question if its confidence is below this, from 0 to 1."""
    encoder: str = ENCODER
    """The grounded resolver's model: the shipped one, or a folder that `make train` wrote."""
    closed_world: bool = False
    """True in a bench run, where every request is a household task about objects in the scene."""
    second_opinion: LanguageModel | None = None
    """The grounded resolver asks this model about a doubtful phrase before it asks the person."""


class Resolver:
    """The base class of all resolvers, which turn a request into a clear instruction.

    To add one, override `resolve` and register the class as an entry point in the group
    `rei.resolvers`. One instance serves every conversation, so it must keep no state about any.
    """

    uses_model: ClassVar[bool] = False
    """Set this to True if the resolver calls `self.model`, so that a language model is started."""
    uses_scene: ClassVar[bool] = True
    """Set this to False if the resolver ignores the scene, so that a bench run waits for none."""
    yields_goal: ClassVar[bool] = False
    """Set this to True if instructions come with a `goal`, which the symbolic planner needs."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        """The current settings. A live assistant replaces them when its `ask_below` is changed."""

    @property
    def model(self) -> LanguageModel:
        """The language model. Raises `InputError` if the settings have none."""
        if self.settings.model is None:
            raise InputError(f"{type(self).__name__} has no language model; set `uses_model`")
        return self.settings.model

    def resolve(self, dialogue: Dialogue, scene: Scene | None = None) -> Resolution:
        """Works out what the dialogue's pending turn asks for, in words that need no context.

        `dialogue` has that turn and the earlier ones. `scene` has the objects and people that are
        present, or is None if they are not known. The result's status says whether it is an
        instruction, a question, a stop, a call for help or no request.

        Raises `NoAnswerError` if there is no usable answer, and `InputError` if the input exceeds a
        limit.
        """
        raise NotImplementedError

    def may_be_urgent(self, turn: Turn) -> bool:
        """Returns False only for a turn that is certainly neither a stop nor a call for help.

        An assistant calls this when it has no time to resolve a turn, so it should be cheap.
        """
        return True
