"""Limits the model calls, tokens and time that one task may use."""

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
    """What one task may use before `CappedModel` refuses its next call."""

    calls: int = 100
    """The number of calls to the model."""
    tokens: int = 4000
    """The number of tokens that the model writes. Prompts and thinking do not count."""
    seconds: float = 900.0
    """The time since the task began."""


@dataclass
class _Task:
    spent: Usage = field(default_factory=Usage)
    began: float = field(default_factory=time.monotonic)


class CappedModel:
    """A `LanguageModel` that raises `NoAnswerError` once a task has reached one of its caps.

    The caps are checked before each call, and `generate` may write only the tokens that are left.
    Several threads may share one instance. Each calls `begin` to start its own task.

    Args:
        model: The model that answers the calls.
        caps: The limits of each task.
    """

    def __init__(self, model: LanguageModel, caps: Caps) -> None:
        self._model, self._caps = model, caps
        self._tasks = PerThread(_Task())

    def begin(self) -> None:
        """Starts a new task on this thread, with nothing spent."""
        self._tasks.begin(_Task())

    def generate(
        self, prompt: Prompt, max_tokens: int, stop: Sequence[str] = (), grammar: str = ""
    ) -> Completion:
        allowed = min(max_tokens, self._caps.tokens - self._tasks.current.spent.completion_tokens)
        return self._call_within_caps(lambda: self._model.generate(prompt, allowed, stop, grammar))

    def choose(
        self, prompt: Prompt, options: Sequence[str], log_weights: Sequence[float]
    ) -> Choice:
        return self._call_within_caps(lambda: self._model.choose(prompt, options, log_weights))

    def _call_within_caps(self, call: Callable[[], _Reply]) -> _Reply:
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
