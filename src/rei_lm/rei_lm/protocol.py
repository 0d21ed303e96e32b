"""What resolvers and planners need of a language model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from rei_core import Usage


@dataclass(frozen=True, slots=True)
class Message:
    role: str
    """One of "system", "user" and "assistant"."""
    content: str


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


class LanguageModel(Protocol):
    def generate(
        self, prompt: Prompt, max_tokens: int, stop: Sequence[str] = (), grammar: str = ""
    ) -> Completion:
        """Continue the prompt greedily. The text ends before the first of `stop`.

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
