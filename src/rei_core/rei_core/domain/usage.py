"""What work costs in language-model calls."""

from dataclasses import astuple, dataclass

USAGE_EXTRAS = ("cached_calls", "thinking_tokens")
"""Usage.msg lacks these fields, so they travel in the `extras` of a model's call."""


@dataclass(frozen=True, slots=True)
class Usage:
    """Usage.msg explains the first five fields."""

    calls: int = 0
    prompt_tokens: int = 0
    cached_tokens: int = 0
    completion_tokens: int = 0
    seconds: float = 0.0
    cached_calls: int = 0
    """Of the calls, those that were answered from a folder of replies. They take no seconds."""
    thinking_tokens: int = 0
    """Tokens that a model wrote before its answers. `completion_tokens` leaves them out."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))
