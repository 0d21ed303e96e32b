"""Detects when Ollama shortens a prompt, which its OpenAI-compatible route does silently."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from rei_core import InfrastructureError, Usage
from rei_lm.remote.server import Server

FINGERPRINT = "fp_ollama"

_TEMPLATE_TOKENS = 512
_TOKENS_PER_MESSAGE = 16
_MOST_CHARACTERS_PER_TOKEN = 6
"""More characters than this for each counted token mean that text was dropped. English has about
four.
"""


@dataclass(frozen=True, slots=True)
class Ollama:
    """What Ollama's own routes report about the loaded model."""

    server: Server
    context_length: int = 0
    """The context in tokens, or 0 if those routes cannot be reached, as behind some proxies."""
    digest: str = ""
    """The hash of the model's weights, template and parameters."""

    @classmethod
    def serving(cls, server: Server, model: str) -> "Ollama":
        """Asks Ollama about a model. The model must have just answered, so that it is loaded."""
        with suppress(InfrastructureError, LookupError, TypeError, ValueError):
            for loaded in server.request(_route(server, "ps"))["models"]:
                if str(loaded["name"]).lower() in (model.lower(), f"{model.lower()}:latest"):
                    return cls(server, int(loaded["context_length"]), str(loaded["digest"]))
        return cls(server)

    def check_prompt(self, body: Mapping[str, Any], until: float) -> None:
        """Sends a prompt that may be too long to Ollama's own route, which refuses it if it is.

        That costs little, because the real request then finds the prompt in the key-value cache.
        """
        messages = body["messages"]
        sizes = (len(m["content"].encode(errors="replace")) + _TOKENS_PER_MESSAGE for m in messages)
        if 0 < self.context_length < _TEMPLATE_TOKENS + sum(sizes):
            check = {"model": body["model"], "messages": messages, "options": {"num_predict": 1}}
            check |= {"stream": False, "truncate": False, "shift": False}
            if body.get("reasoning_effort") == "none":
                check["think"] = False
            self.server.request(_route(self.server, "chat"), check, until)

    def dropped_text(self, body: Mapping[str, Any], usage: Usage) -> bool:
        """Returns whether a reply's token counts show that the model missed part of the prompt."""
        if self.context_length:
            written = usage.completion_tokens + usage.thinking_tokens
            return usage.prompt_tokens + written > self.context_length
        characters = sum(len(message["content"]) for message in body["messages"])
        return 0 < usage.prompt_tokens < characters / _MOST_CHARACTERS_PER_TOKEN


def _route(server: Server, name: str) -> str:
    return f"{server.url.removesuffix('/v1')}/api/{name}"
