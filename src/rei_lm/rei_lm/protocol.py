"""What resolvers and planners need of a language model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from rei_core import NoAnswerError, Usage


@dataclass(frozen=True, slots=True)
class Message:
    role: str
    """One of "system", "user" and "assistant"."""
    content: str


def without_system_role(messages: Sequence[Message]) -> list[Message]:
    """Puts a system message at the start of the first user message, for models such as Gemma."""
    if not messages or messages[0].role != "system":
        return list(messages)
    system, *rest = messages
    if not rest or rest[0].role != "user":
        return [Message("user", system.content), *rest]
    return [Message("user", f"{system.content}\n\n{rest[0].content}"), *rest[1:]]


@dataclass(frozen=True, slots=True)
class Prompt:
    messages: tuple[Message, ...]
    reply_start: str = ""
    """The start of the model's reply, which it carries on from."""
    cache_key: str = ""
    """Prompts with the same key share a cache, so their common start is computed once."""


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    truncated: bool = False
    usage: Usage = field(default_factory=Usage)


@dataclass(frozen=True, slots=True)
class Choice:
    index: int
    log_likelihoods: tuple[float, ...]
    """For each option, without its weight. NaN where the back end gives none."""
    exact: tuple[bool, ...]
    """False where the log-likelihood is an upper bound that was enough to rule the option out."""
    usage: Usage = field(default_factory=Usage)


class DeclinedError(NoAnswerError):
    """A working model gave no answer: it refused, or the prompt was too long for it."""

    def __init__(self, message: str, usage: Usage) -> None:
        super().__init__(message)
        self.usage = usage


class LanguageModel(Protocol):
    def generate(
        self, prompt: Prompt, max_tokens: int, stop: Sequence[str] = (), grammar: str = ""
    ) -> Completion:
        """Continue the prompt. The text ends before the first of `stop`, and holds no thinking.

        `grammar` is GBNF. Not every back end can hold a model to it, so check the text.
        """

    def choose(
        self, prompt: Prompt, options: Sequence[str], log_weights: Sequence[float]
    ) -> Choice:
        """The option with the best log-likelihood after the prompt, plus its log-weight.

        A back end that cannot hold the model to the options may raise `BadAnswerError`.
        """


class BackEnd(LanguageModel, Protocol):
    @property
    def facts(self) -> Mapping[str, str]:
        """What a run's manifest says of the model."""
