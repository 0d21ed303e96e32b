"""Caps on what one task may cost."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from rei_core import BadAnswerError, NoAnswerError, Usage
from rei_lm.protocol import Choice, Completion, LanguageModel, Prompt
from rei_lm.wrappers.task_state import PerThread

_Reply = TypeVar("_Reply", Completion, Choice)


@dataclass(frozen=True, slots=True)
class Caps:
    calls: int = 100
    tokens: int = 4000
    """Those that the model writes."""
    seconds: float = 900.0


@dataclass
class _Task:
    spent: Usage = field(default_factory=Usage)
    began: float = field(default_factory=time.monotonic)


class CappedModel:
    """Raises `NoAnswerError` in place of a call that comes after a cap has been reached.

    Several threads may share it, and each has its own task.
    """

    def __init__(self, model: LanguageModel, caps: Caps) -> None:
        self._model, self._caps = model, caps
        self._tasks = PerThread(_Task())

    def begin(self) -> None:
        """Starts a task on this thread."""
        self._tasks.begin(_Task())

    def generate(
        self, prompt: Prompt, max_tokens: int, stop: Sequence[str] = (), grammar: str = ""
    ) -> Completion:
        room = min(max_tokens, self._caps.tokens - self._tasks.current.spent.completion_tokens)
        return self._pay(lambda: self._model.generate(prompt, room, stop, grammar))

    def choose(
        self, prompt: Prompt, options: Sequence[str], log_weights: Sequence[float]
    ) -> Choice:
        return self._pay(lambda: self._model.choose(prompt, options, log_weights))

    def _pay(self, call: Callable[[], _Reply]) -> _Reply:
        task = self._tasks.current
        for spent, cap, unit in (
            (task.spent.calls, self._caps.calls, "model calls"),
            (task.spent.completion_tokens, self._caps.tokens, "tokens"),
            (time.monotonic() - task.began, self._caps.seconds, "seconds"),
        ):
            if spent >= cap:
                raise NoAnswerError(f"the task reached its cap of {cap:g} {unit}")
        try:
            reply = call()
        except BadAnswerError as error:
            task.spent += error.usage
            raise
        task.spent += reply.usage
        return reply
