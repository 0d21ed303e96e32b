"""What the TOCC node needs of a resolver."""

from typing import Protocol

from rei_core import Dialogue, Instruction, Scene


class Resolver(Protocol):
    def resolve(self, dialogue: Dialogue, scene: Scene | None = None) -> Instruction:
        """The pending request in words that need no context. May raise `NoAnswerError`."""
