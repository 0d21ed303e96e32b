"""The settings for decoding: sampling, thinking, and a server's own options."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any

from rei_core import InputError

THINKING = ("off", "on")
"""The values of `Decoding.thinking`."""
THINKING_TOKENS = 4096
MAX_THINKING_TOKENS = 1_000_000

_OWN_FIELDS = {
    **dict.fromkeys(("messages", "stream", "n", "max_tokens", "max_completion_tokens"), ""),
    "model": "model_name",
    "temperature": "temperature",
    "seed": "seed",
}
"""Fields of a request that rei fills in, each with the option that sets it, if there is one."""
_SECRET = re.compile(r'"[\w-]*(api[_-]?key|authorization|password|secret)[\w-]*":', re.IGNORECASE)


@dataclass(frozen=True, slots=True, kw_only=True)
class Decoding:
    """The settings that decide a model's replies. A bad value raises `InputError`."""

    temperature: float = 0.0
    """The sampling temperature. At 0, the model always takes the likeliest token."""
    seed: int = 0
    """The random seed, which matters only if the model samples."""
    thinking: str = "off"
    """Whether a reasoning model thinks before it answers: "off" or "on". With "off", a model whose
    thinking cannot be turned off is still given tokens for it.
    """
    thinking_tokens: int = THINKING_TOKENS
    """The tokens allowed for thinking in each call, on top of the call's own limit."""
    server_options: str = ""
    """A JSON object, whose fields are added to each request to a server."""
    server_scoring: bool = True
    """Whether `choose` uses likelihoods on a server that can score a given text, as vLLM can."""

    def __post_init__(self) -> None:
        if not 0 <= self.temperature < math.inf:
            raise InputError(f"temperature must be a number from 0 up, not {self.temperature}")
        check_thinking(self.thinking)
        if not 1 <= self.thinking_tokens <= MAX_THINKING_TOKENS:
            raise InputError(
                f"thinking_tokens must be from 1 to {MAX_THINKING_TOKENS}, "
                f"not {self.thinking_tokens}"
            )
        server_fields(self.server_options)


def check_thinking(choice: str) -> None:
    """Raises `InputError` unless the choice is one of `THINKING`."""
    if choice not in THINKING:
        raise InputError(f"unknown thinking {choice!r}; choose from {', '.join(THINKING)}")


def server_fields(options: str) -> dict[str, Any]:
    """Parses `server_options`, and refuses secrets and the fields that rei sets itself.

    No error message repeats the text, which may hold a secret.
    """
    try:
        fields = json.loads(options.strip() or "{}")
        text = json.dumps(fields, allow_nan=False)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise InputError('server_options must be a JSON object, such as {"top_k": 20}')
    if _SECRET.search(text):
        raise InputError(
            "server_options is recorded, so it may hold no key; "
            "put the key in the environment, as REI_API_KEY"
        )
    for name in sorted(fields.keys() & _OWN_FIELDS):
        advice = f"use the option {_OWN_FIELDS[name]}" if _OWN_FIELDS[name] else "rei sets it"
        raise InputError(f"server_options may not set {name}; {advice}")
    if not isinstance(fields.get("chat_template_kwargs", {}), dict):
        raise InputError("chat_template_kwargs in server_options must be a JSON object")
    return fields
