"""The interface through which resolvers and planners use a language model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from rei_core import NoAnswerError, Usage


@dataclass(frozen=True, slots=True)
class Message:
    """One message of a chat."""

    role: str
    """One of "system", "user" and "assistant"."""
    content: str
    """The text of the message."""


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
    """What a model is to continue."""

    messages: tuple[Message, ...]
    """The chat so far, which normally ends with a user's message."""
    reply_start: str = ""
    """Text with which the reply must start, such as "Instruction:". The model continues from it,
    and it is not part of the returned text.
    """
    cache_key: str = ""
    """A label for prompts that start alike. A local model keeps a key-value cache for each label,
    so that their common start is computed once. It is no part of what the model reads.
    """


@dataclass(frozen=True, slots=True)
class Completion:
    """The result of `LanguageModel.generate`."""

    text: str
    """What the model wrote, without its thinking."""
    truncated: bool = False
    """Whether the token limit cut the text off."""
    usage: Usage = field(default_factory=Usage)
    """The tokens and the time that the call took."""


@dataclass(frozen=True, slots=True)
class Choice:
    """The result of `LanguageModel.choose`."""

    index: int
    """The index of the chosen option."""
    log_likelihoods: tuple[float, ...]
    """The log-likelihood of each option, without its weight. It is NaN if the back end cannot
    score.
    """
    exact: tuple[bool, ...]
    """Whether each log-likelihood is exact. If not, it is NaN, or an upper bound that was low
    enough to rule the option out.
    """
    usage: Usage = field(default_factory=Usage)
    """The tokens and the time that the call took."""


class DeclinedError(NoAnswerError):
    """The model is working, but gave no answer: it refused, or the prompt was too long for it."""

    def __init__(self, message: str, usage: Usage) -> None:
        super().__init__(message)
        self.usage = usage


class LanguageModel(Protocol):
    """What a resolver or a planner can ask of a model. Any class with these two methods is one."""

    def generate(
        self, prompt: Prompt, max_tokens: int, stop: Sequence[str] = (), grammar: str = ""
    ) -> Completion:
        """Returns the model's reply to a prompt, without any thinking.

        Args:
            prompt: What to continue.
            max_tokens: The most tokens that the reply may have.
            stop: Strings that end the reply. The text ends just before the first that occurs.
            grammar: A GBNF grammar for the reply (see `grammar_of`). Not every back end can enforce
                one, so the caller must still check the text.

        Raises:
            NoAnswerError: The model refused, or the prompt is too long for it.
        """

    def choose(
        self, prompt: Prompt, options: Sequence[str], log_weights: Sequence[float]
    ) -> Choice:
        """Returns the option for which log-likelihood plus log-weight is highest.

        A server that cannot score text is asked to name an option, and the weights then play no
        part.

        Args:
            prompt: What the options would continue.
            options: The texts to choose from. There must be at least one, and none may be empty.
            log_weights: The logarithm of each option's weight. Use 0 to go by likelihood alone.

        Raises:
            BadAnswerError: The back end cannot constrain the model, and it named no option.
            NoAnswerError: The model refused, or the prompt is too long for it.
        """


class BackEnd(LanguageModel, Protocol):
    """A language model that can also describe itself, as those from `load_model` can."""

    @property
    def facts(self) -> Mapping[str, str]:
        """What a run's manifest records about the model, such as its revision."""
