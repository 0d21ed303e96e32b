"""What the TOCC node needs of a resolver."""

from typing import Protocol

from rei_core import Dialogue, Resolution, Scene


class Resolver(Protocol):
    def resolve(self, dialogue: Dialogue, scene: Scene | None = None) -> Resolution:
        """What the pending turn asks for, in words that need no context.

        It raises `NoAnswerError` if it has no usable answer, and `InputError` past a limit.
        """
