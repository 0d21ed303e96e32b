"""Noticing when Ollama shortens a prompt, which its OpenAI-compatible route does silently."""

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
"""English has about four."""


@dataclass(frozen=True, slots=True)
class Ollama:
    server: Server
    context_length: int = 0
    """It is 0 where Ollama's own routes cannot be reached, as behind some proxies."""
    digest: str = ""
    """The hash of the model's weights, template and parameters."""

    @classmethod
    def serving(cls, server: Server, model: str) -> "Ollama":
        """The model must have just answered, so that it is among those that are loaded."""
        with suppress(InfrastructureError, LookupError, TypeError, ValueError):
            for loaded in server.request(_route(server, "ps"))["models"]:
                if str(loaded["name"]).lower() in (model.lower(), f"{model.lower()}:latest"):
                    return cls(server, int(loaded["context_length"]), str(loaded["digest"]))
        return cls(server)

    def check_prompt(self, body: Mapping[str, Any], until: float) -> None:
        """Has Ollama's own route refuse a prompt that does not fit.

        That costs little, as the real request then finds the prompt in the key-value cache.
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
        """Whether the counts of a reply show that the model did not see the whole prompt."""
        if self.context_length:
            written = usage.completion_tokens + usage.thinking_tokens
            return usage.prompt_tokens + written > self.context_length
        characters = sum(len(message["content"]) for message in body["messages"])
        return 0 < usage.prompt_tokens < characters / _MOST_CHARACTERS_PER_TOKEN


def _route(server: Server, name: str) -> str:
    return f"{server.url.removesuffix('/v1')}/api/{name}"
