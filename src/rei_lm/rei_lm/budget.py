"""Caps on what one task may cost."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from rei_core import BadAnswerError, NoAnswerError, Usage
from rei_lm.protocol import Choice, Completion, LanguageModel, Prompt

_Reply = TypeVar("_Reply", Completion, Choice)


@dataclass(frozen=True, slots=True)
class Caps:
    calls: int = 100
    tokens: int = 4000
    """Those that the model writes."""
    seconds: float = 900.0


class CappedModel:
    """Raises `NoAnswerError` in place of a call that comes after a cap has been reached."""

    def __init__(self, model: LanguageModel, caps: Caps) -> None:
        self._model, self._caps = model, caps
        self.begin()

    def begin(self) -> None:
        """Starts a task."""
        self._spent, self._began = Usage(), time.monotonic()

    def generate(
        self, prompt: Prompt, max_tokens: int, stop: Sequence[str] = (), grammar: str = ""
    ) -> Completion:
        room = min(max_tokens, self._caps.tokens - self._spent.completion_tokens)
        return self._pay(lambda: self._model.generate(prompt, room, stop, grammar))

    def choose(
        self, prompt: Prompt, options: Sequence[str], log_weights: Sequence[float]
    ) -> Choice:
        return self._pay(lambda: self._model.choose(prompt, options, log_weights))

    def _pay(self, call: Callable[[], _Reply]) -> _Reply:
        for spent, cap, unit in (
            (self._spent.calls, self._caps.calls, "model calls"),
            (self._spent.completion_tokens, self._caps.tokens, "tokens"),
            (time.monotonic() - self._began, self._caps.seconds, "seconds"),
        ):
            if spent >= cap:
                raise NoAnswerError(f"the task reached its cap of {cap:g} {unit}")
        try:
            reply = call()
        except BadAnswerError as error:
            self._spent += error.usage
            raise
        self._spent += reply.usage
        return reply
