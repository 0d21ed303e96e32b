"""Requests chat completions from one model, in the form that its server accepts."""

import math
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from rei_core import InfrastructureError, Usage
from rei_lm.protocol import DeclinedError, Message, without_system_role
from rei_lm.remote.ollama import Ollama
from rei_lm.remote.server import RefusedError, Server, StatusError
from rei_lm.text.replies import without_thinking

_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|too (long|many tokens)|maximum model length|max_model_len"
    r"|max_(completion_)?tokens'? is too large",
    re.IGNORECASE,
)
_OUT_OF_TOKENS = "output limit was reached"
"""OpenAI answers 400 with these words when a model has spent its whole limit on thinking."""
_FILTERED = re.compile(r"content_filter|content_policy_violation|invalid_prompt")
_MIN_THINKING_TOKENS = 128


class TooLongError(DeclinedError):
    """The prompt and the reply do not fit in the model's context."""


@dataclass(frozen=True, slots=True)
class Dialect:
    """The form of request that one server accepts, as `probes.detect_dialect` finds it."""

    limit_field: str = "max_tokens"
    """The name of the field for the token limit."""
    system_role: bool = True
    """Whether the model accepts a system message."""
    sampling: Mapping[str, Any] = field(default_factory=dict)
    """The temperature and the seed, as far as they are needed and accepted."""
    switch: Mapping[str, Any] = field(default_factory=dict)
    """The fields that turn thinking off or on."""
    thinks: bool = False
    """Whether the model thinks before it answers, so that requests must allow tokens for that."""


@dataclass(frozen=True, slots=True)
class Reply:
    """A server's reply to one request."""

    text: str
    """The answer, with no thinking in it."""
    truncated: bool
    thought: bool
    """Whether the model thought before it answered."""
    usage: Usage
    raw: Mapping[str, Any] = field(default_factory=dict)
    """The server's JSON."""


@dataclass(frozen=True, slots=True)
class Endpoint:
    """One model on one server, with the settings that go into each request."""

    server: Server
    model: str
    options: Mapping[str, Any]
    """The user's own fields for each request."""
    thinking_tokens: int
    dialect: Dialect = field(default_factory=Dialect)
    ollama: Ollama | None = None
    """The checks for a shortened prompt, if the server is Ollama."""
    until: float = math.inf
    """The time on the monotonic clock at which requests are given up."""

    def with_dialect(self, **changes: Any) -> "Endpoint":
        """Returns the same endpoint with these changes to its dialect."""
        return replace(self, dialect=replace(self.dialect, **changes))

    def complete(
        self, messages: Sequence[Message], max_tokens: int, fields: Mapping[str, Any]
    ) -> Reply:
        """Returns the model's answer, and allows further tokens for thinking if it needs them.

        `max_tokens` is for the answer alone. `fields` are added to the request.
        """
        wasted = Usage()
        if not self.dialect.thinks:
            reply = self.attempt(messages, max_tokens, fields)
            if not (reply.truncated and reply.thought):
                return reply
            # Some models think only about questions that are harder than the probes.
            wasted = replace(reply.usage, calls=0, completion_tokens=0)
        room = self.thinking_tokens
        while True:
            try:
                reply = self.attempt(messages, max_tokens + room, fields)
                break
            except TooLongError:
                # vLLM refuses a limit that would not fit, even if the reply itself would.
                if self.ollama or (room := room // 2) < _MIN_THINKING_TOKENS:
                    raise
        if reply.truncated and not reply.thought:
            # If the chat template opens the block of thinking, then thinking that was cut off has
            # no tag at all, and would pass for the answer.
            reply = replace(reply, text="")
        return replace(reply, usage=reply.usage + wasted)

    def attempt(
        self, messages: Sequence[Message], max_tokens: int, fields: Mapping[str, Any]
    ) -> Reply:
        """Makes one request, in which thinking counts against `max_tokens`."""
        began, body = time.perf_counter(), self._body(messages, max_tokens, fields)
        try:
            if self.ollama:
                self.ollama.check_prompt(body, self.until)
            raw = self.server.request("chat/completions", body, self.until)
        except StatusError as error:
            usage = Usage(1, seconds=time.perf_counter() - began)
            if not isinstance(error, RefusedError) and not self.ollama:
                raise
            if _OUT_OF_TOKENS in str(error):
                return Reply("", True, True, usage)
            if error.status == 413 or _TOO_LONG.search(str(error)):
                raise self._too_long(str(error), usage) from None
            if _FILTERED.search(str(error)):
                raise DeclinedError(f"the server's filter refused it: {error}", usage) from None
            raise
        try:
            reply = _read(raw, time.perf_counter() - began)
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
            raise InfrastructureError(f"{self.server.url} sent no chat completion") from None
        if self.ollama and self.ollama.dropped_text(body, reply.usage):
            raise self._too_long("a part of it was dropped", reply.usage)
        return reply

    def _too_long(self, cause: str, usage: Usage) -> TooLongError:
        advice = "; start Ollama with a larger OLLAMA_CONTEXT_LENGTH" if self.ollama else ""
        return TooLongError(f"the prompt is too long for the model: {cause}{advice}", usage)

    def _body(
        self, messages: Sequence[Message], max_tokens: int, fields: Mapping[str, Any]
    ) -> dict[str, Any]:
        dialect = self.dialect
        sent = messages if dialect.system_role else without_system_role(messages)
        body: dict[str, Any] = {
            "model": self.model,
            "messages": [{"role": message.role, "content": message.content} for message in sent],
            dialect.limit_field: max_tokens,
        }
        for part in (dialect.sampling, dialect.switch, self.options, fields):
            for name, value in part.items():
                merges = isinstance(value, dict) and isinstance(body.get(name), dict)
                body[name] = body[name] | value if merges else value
        return body


def _read(raw: Any, seconds: float) -> Reply:
    choice, spent = raw["choices"][0], raw.get("usage") or {}
    message, cut_off = choice["message"], choice.get("finish_reason") == "length"
    content = message.get("content") or ""
    separate_thinking = str(message.get("reasoning_content") or message.get("reasoning") or "")
    if isinstance(content, list):  # Mistral sends thinking and text as parts.
        separate_thinking += "".join(str(part) for part in content if part["type"] == "thinking")
        content = "".join(part["text"] for part in content if part["type"] == "text")
    answer, inline, unclosed = without_thinking(_clean(content))
    counts = (
        spent.get("prompt_tokens"),
        (spent.get("prompt_tokens_details") or {}).get("cached_tokens"),
        spent.get("completion_tokens"),
        (spent.get("completion_tokens_details") or {}).get("reasoning_tokens"),
    )
    prompt, reused, generated, thinking = (min(max(int(count or 0), 0), 2**31) for count in counts)
    # If the limit was reached and there is no answer, the tokens went on thinking that the server
    # hides.
    thought = bool(
        inline or separate_thinking.strip() or thinking or (cut_off and not answer.strip())
    )
    if thought and not thinking:
        thinking = generated - math.ceil(
            generated * len(answer) / max(len(content) + len(separate_thinking), 1)
        )
    usage = Usage(
        1, prompt, reused, max(generated - thinking, 0), seconds, thinking_tokens=thinking
    )
    if refusal := message.get("refusal"):
        raise DeclinedError(f"the model refused: {_clean(str(refusal))[:200]}", usage)
    if choice.get("finish_reason") == "content_filter":
        raise DeclinedError("the server's content filter stopped the reply", usage)
    return Reply(answer, cut_off or unclosed, thought, usage, raw)


def _clean(text: str) -> str:
    """Replaces lone surrogates and removes null characters, which a ROS string cannot hold."""
    return text.encode(errors="replace").decode().replace("\0", "")
