"""What a resolver is given, and what it must do."""

from dataclasses import dataclass
from typing import ClassVar

from rei_core import Dialogue, InputError, Resolution, Scene, Turn
from rei_lm import LanguageModel
from rei_tocc.defaults import ASK_BELOW, ENCODER


@dataclass(frozen=True, slots=True)
class Settings:
    model: LanguageModel | None = None
    ask_below: float = ASK_BELOW
    """Ask when the confidence is below this."""
    encoder: str = ENCODER
    """The grounded resolver's model: the shipped one, or a folder that `make train` wrote."""
    closed_world: bool = False
    """Every request is known to end in a household task about things in the scene, as in a bench
    run.
    """
    second_opinion: LanguageModel | None = None
    """The grounded resolver asks this model about a doubtful phrase before it asks the person."""


class Resolver:
    """The base of all resolvers. One instance serves every conversation, so keep no state in it."""

    uses_model: ClassVar[bool] = False
    uses_scene: ClassVar[bool] = True
    yields_goal: ClassVar[bool] = False

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        """A live assistant replaces this when its `ask_below` is changed."""

    @property
    def model(self) -> LanguageModel:
        if self.settings.model is None:
            raise InputError(f"{type(self).__name__} has no language model; set `uses_model`")
        return self.settings.model

    def resolve(self, dialogue: Dialogue, scene: Scene | None = None) -> Resolution:
        """What the pending turn asks for, in words that need no context.

        It raises `NoAnswerError` if it has no usable answer, and `InputError` past a limit.
        """
        raise NotImplementedError

    def may_be_urgent(self, turn: Turn) -> bool:
        """Returns False only for a turn that is surely no stop and no call for help.

        An assistant that has no time to resolve a turn asks this, so it should cost little.
        """
        return True
