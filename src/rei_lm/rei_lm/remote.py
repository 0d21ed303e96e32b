"""A language model behind any OpenAI-compatible URL.

No such server scores a given continuation, so a choice is the model's own greedy answer, held to
the options in the best way that the server has. Which way that is, is found by trying at the start.
"""

import contextlib
import json
import math
import re
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rei_core import BadAnswerError, InfrastructureError, InputError, NoAnswerError, Usage
from rei_lm.grammar import grammar_of, literal, one_of
from rei_lm.protocol import Choice, Completion, Message, Prompt
from rei_lm.server import RefusedError, Server

_GRAMMAR_FIELDS: dict[str, Callable[[str], dict[str, Any]]] = {
    "grammar": lambda text: {"grammar": text},  # llama.cpp
    "structured_outputs": lambda text: {"structured_outputs": {"grammar": text}},  # vLLM
    "guided_grammar": lambda text: {"guided_grammar": text},  # vLLM before 0.11
}
_SETTINGS: tuple[dict[str, Any], ...] = (
    {"limit": "max_tokens", "temperature": 0},
    {"limit": "max_completion_tokens", "temperature": 0},
    {"limit": "max_completion_tokens"},
)
"""OpenAI's later models refuse the first, and some the second too."""
_HELLO = Prompt((Message("user", "Say hello."),))
_UNLIKELY = "zq7 vex"
_TOO_LONG = re.compile(r"context[ _](length|size|window)|too (long|many tokens)", re.IGNORECASE)
_ORNAMENT = re.compile(r"^[\W\d]+|\W+$")


class RemoteModel:
    def __init__(self, url: str, name: str, timeout: float) -> None:
        self._server = Server(url, timeout)
        self._name = name or self._only_model()
        self._served = self._name
        self._settings = _SETTINGS[0]
        self._settle_settings()
        self._grammar_field = next(filter(self._holds_to_grammar, _GRAMMAR_FIELDS), "")
        self._way = "grammar" if self._grammar_field else self._way_without_grammar()

    @property
    def facts(self) -> Mapping[str, str]:
        return {
            "back_end": "server",
            "revision": self._served,
            "chooses_by": self._way,
            "grammars": self._grammar_field or "none",
            "greedy": str("temperature" in self._settings).lower(),
        }

    def generate(
        self, prompt: Prompt, max_tokens: int, stop: Sequence[str] = (), grammar: str = ""
    ) -> Completion:
        start = prompt.reply_start
        fields: dict[str, Any] = {}
        if grammar and self._grammar_field and not start:
            fields = _GRAMMAR_FIELDS[self._grammar_field](grammar)
        messages = prompt.messages
        if start:
            messages = _adding(messages, f"Begin your reply with: {start}")
        reply = self._complete(messages, max_tokens + len(start) // 2, fields)
        text = reply.text.lstrip().removeprefix(start) if start else reply.text
        cut = min((text.index(mark) for mark in stop if mark in text), default=None)
        return Completion(text[:cut], reply.truncated and cut is None, reply.usage)

    def choose(
        self, prompt: Prompt, options: Sequence[str], log_weights: Sequence[float]
    ) -> Choice:
        """Weights play no part."""
        names = [option.strip() for option in options]
        messages, done = prompt.messages, prompt.reply_start.rpartition("\n")[0]
        if done:
            # Servers differ on carrying a reply on, but all of them take one more turn.
            messages += (Message("assistant", done), Message("user", "Write the next line only."))
        lead = prompt.reply_start.rpartition("\n")[2]
        room, fields = 24 + max(map(len, names)) // 2, dict[str, Any]()
        if self._way == "grammar":
            grammar = grammar_of(one_of(lead + option for option in options))
            fields = _GRAMMAR_FIELDS[self._grammar_field](grammar)
        else:
            messages = _adding(messages, f"The next line is one of: {'; '.join(names)}.")
            fields = _enum(names) if self._way == "json_schema" else {}
        reply = self._complete(messages, room, fields)
        said = _picked(reply.text) if self._way == "json_schema" else reply.text
        keys = [_bare(name) for name in names]
        if (key := _bare(said.strip().partition("\n")[0])) not in keys:
            raise BadAnswerError(f"{said.strip()[:80]!r} is none of the options", reply.usage)
        count = len(options)
        return Choice(keys.index(key), (math.nan,) * count, (False,) * count, reply.usage)

    def _complete(
        self, messages: Sequence[Message], max_tokens: int, fields: Mapping[str, Any]
    ) -> Completion:
        began, settings = time.perf_counter(), dict(self._settings)
        settings[settings.pop("limit")] = max_tokens
        chat = [{"role": message.role, "content": message.content} for message in messages]
        try:
            reply = self._server.request(
                "chat/completions", {"model": self._name, "messages": chat, **settings, **fields}
            )
        except RefusedError as error:
            if error.status == 413 or _TOO_LONG.search(str(error)):
                raise NoAnswerError(f"the prompt is too long for the model: {error}") from None
            raise
        try:
            choice, spent = reply["choices"][0], reply.get("usage") or {}
            text = (choice["message"].get("content") or "").encode(errors="replace").decode()
            cached = (spent.get("prompt_tokens_details") or {}).get("cached_tokens")
            counts = (spent.get("prompt_tokens"), cached, spent.get("completion_tokens"))
            prompt, reused, made = (min(max(int(count or 0), 0), 2**31) for count in counts)
            self._served = str(reply.get("model") or self._name)
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
            raise InfrastructureError(f"{self._server.url} sent no chat completion") from None
        usage = Usage(1, prompt, reused, made, time.perf_counter() - began)
        return Completion(text.replace("\0", ""), choice.get("finish_reason") == "length", usage)

    def _only_model(self) -> str:
        try:
            names = [str(model["id"]) for model in self._server.request("models")["data"]]
        except RefusedError as error:
            if error.status != 404:
                raise
            names = []
        except (LookupError, TypeError):
            names = []
        if len(names) != 1:
            offered = f"{len(names)} models, such as {', '.join(names[:5])}" if names else "no list"
            raise InputError(f"it offers {offered}; name one with model_name")
        return names[0]

    def _settle_settings(self) -> None:
        refusals = []
        for settings in _SETTINGS:
            self._settings = settings
            try:
                self._complete(_HELLO.messages, 16, {})
            except RefusedError as error:
                refusals.append(error)
                if error.status not in (400, 422):
                    break
            else:
                return
        raise refusals[0]

    def _holds_to_grammar(self, field: str) -> bool:
        # A server may accept a field that it does not know, and ignore it.
        return self._probe(_GRAMMAR_FIELDS[field](grammar_of(literal(_UNLIKELY)))) == _UNLIKELY

    def _way_without_grammar(self) -> str:
        return "json_schema" if _picked(self._probe(_enum([_UNLIKELY]))) == _UNLIKELY else "text"

    def _probe(self, fields: Mapping[str, Any]) -> str:
        with contextlib.suppress(RefusedError):
            return self._complete(_HELLO.messages, 32, fields).text.strip()
        return ""


def _adding(messages: tuple[Message, ...], line: str) -> tuple[Message, ...]:
    return (*messages[:-1], Message(messages[-1].role, f"{messages[-1].content}\n{line}"))


def _enum(names: Sequence[str]) -> dict[str, Any]:
    schema = {
        "type": "object",
        "properties": {"next": {"type": "string", "enum": list(names)}},
        "required": ["next"],
        "additionalProperties": False,
    }
    described = {"name": "choice", "strict": True, "schema": schema}
    return {"response_format": {"type": "json_schema", "json_schema": described}}


def _picked(text: str) -> str:
    try:
        return str(json.loads(text)["next"])
    except (LookupError, TypeError, ValueError):
        return text


def _bare(line: str) -> str:
    """Without its number, its stop and its letter case."""
    return " ".join(_ORNAMENT.sub("", line).casefold().split())
