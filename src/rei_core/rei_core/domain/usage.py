"""Counts the calls, tokens and time that a language model was used for."""

from dataclasses import astuple, dataclass

USAGE_EXTRAS = ("cached_calls", "thinking_tokens")
"""Usage.msg lacks these fields, so they travel in the `extras` of the message that contains it."""


@dataclass(frozen=True, slots=True)
class Usage:
    """What a piece of work cost in calls to a language model. Two of them can be added with `+`."""

    calls: int = 0
    prompt_tokens: int = 0
    """The tokens in the prompts, including cached ones."""
    cached_tokens: int = 0
    """The prompt tokens that the model did not have to compute again."""
    completion_tokens: int = 0
    """The tokens in the answers."""
    seconds: float = 0.0
    """The time spent in the model."""
    cached_calls: int = 0
    """How many of the calls were answered from the reply cache. They add nothing to `seconds`."""
    thinking_tokens: int = 0
    """The reasoning tokens written before the answers, which `completion_tokens` leaves out."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))
