"""The `LanguageModel` protocol on top of a server's chat completions."""

import math
import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from rei_core import BadAnswerError, InfrastructureError
from rei_lm.decoding import Decoding, server_fields
from rei_lm.protocol import Choice, Completion, Message, Prompt
from rei_lm.remote import ollama, probes, scoring
from rei_lm.remote.constraints import GRAMMAR_FIELDS, chosen_name, schema_fields
from rei_lm.remote.endpoint import Endpoint
from rei_lm.remote.server import Server
from rei_lm.text.grammar import grammar_of, one_of
from rei_lm.text.replies import after_start, answer_lines, before_stop, is_label

_DECORATION = re.compile(r"^[\W\d]+|\W+$")
_SMALL_TALK_TOKENS = 24
"""The extra tokens allowed for a line such as "Sure, here it is:" before an answer."""


class RemoteModel:
    """A model on a server. It probes the server at the start, and is then thread-safe.

    `choose` uses the best way that the server supports: likelihoods, a grammar, a JSON schema, or a
    list of the options in the prompt. `timeout` limits one attempt at a request, and `deadline` a
    whole call with its retries. Both are in seconds.
    """

    def __init__(
        self,
        url: str,
        name: str,
        timeout: float,
        decoding: Decoding | None = None,
        deadline: float = math.inf,
    ) -> None:
        decoding, server = decoding or Decoding(), Server(url, timeout)
        name = name or probes.only_model(server)
        options = server_fields(decoding.server_options)
        endpoint, greeting = probes.detect_dialect(
            Endpoint(server, name, options, decoding.thinking_tokens), decoding
        )
        self._grammar_field = probes.grammar_field(endpoint)
        # Scoring leaves a model no place to think.
        may_score = decoding.server_scoring and not (
            decoding.thinking == "on" and endpoint.dialect.thinks
        )
        if may_score and probes.scores_continuations(endpoint):
            self._chooses_by = "likelihood"
        elif self._grammar_field:
            self._chooses_by = "grammar"
        else:
            self._chooses_by = "json_schema" if probes.obeys_schema(endpoint) else "text"
        if greeting.raw.get("system_fingerprint") == ollama.FINGERPRINT:
            endpoint = replace(endpoint, ollama=ollama.Ollama.serving(server, name))
        self._endpoint, self._deadline = endpoint, deadline
        self._revision = str(greeting.raw.get("model") or name)

    @property
    def facts(self) -> Mapping[str, str]:
        dialect = self._endpoint.dialect
        greedy = dialect.sampling.get("temperature") == 0
        return {
            "back_end": "server",
            "revision": self._revision,
            "chooses_by": self._chooses_by,
            "grammars": self._grammar_field or "none",
            "greedy": str(greedy).lower(),
            **({} if greedy else {"seed": str(dialect.sampling.get("seed", "refused"))}),
            "thinks": str(dialect.thinks).lower(),
            "thinking_switch": ", ".join(dialect.switch) or "none",
            "system_role": str(dialect.system_role).lower(),
        }

    def identity(self) -> dict[str, Any]:
        """Returns what else decides a reply besides `facts`, for the key of the reply cache.

        It includes whatever the server reports about its weights.
        """
        endpoint = self._endpoint
        known = {"name": endpoint.model, "dialect": asdict(endpoint.dialect)}
        if endpoint.ollama:
            return known | {"weights": [endpoint.ollama.digest, endpoint.ollama.context_length]}
        with suppress(InfrastructureError, AttributeError, LookupError, TypeError):
            for model in endpoint.server.request("models")["data"]:
                if model["id"] in (endpoint.model, self._revision):
                    # llama.cpp gives the first of these, and vLLM the others.
                    details = [model.get(key) for key in ("meta", "root", "max_model_len")]
                    return known | {"weights": details}
        return known

    def generate(
        self, prompt: Prompt, max_tokens: int, stop: Sequence[str] = (), grammar: str = ""
    ) -> Completion:
        start, messages = prompt.reply_start, prompt.messages
        fields: dict[str, Any] = {}
        if start:
            messages = _with_line_added(messages, f"Begin your reply with: {start}")
            max_tokens += len(start) // 2 + _SMALL_TALK_TOKENS * is_label(start)
        elif grammar and self._grammar_field:
            fields = GRAMMAR_FIELDS[self._grammar_field](grammar)
        reply = self._for_one_call().complete(messages, max_tokens, fields)
        text = after_start(reply.text, start) if start else reply.text
        text, stopped = before_stop(text if start or fields else text.lstrip("\n"), stop, start)
        return Completion(text, reply.truncated and not stopped, reply.usage)

    def choose(
        self, prompt: Prompt, options: Sequence[str], log_weights: Sequence[float]
    ) -> Choice:
        """Chooses an option. Unless the server scores, the weights play no part."""
        if not options or not all(options):
            raise ValueError("there must be options to choose from, and none may be empty")
        if self._chooses_by == "likelihood":
            return scoring.choose(self._for_one_call(), prompt, options, log_weights)
        names = [option.strip() for option in options]
        messages, (done, _, lead) = prompt.messages, prompt.reply_start.rpartition("\n")
        if done:
            # Servers differ on carrying a reply on, but all of them take one more turn.
            messages += (Message("assistant", done), Message("user", "Write the next line only."))
        if self._chooses_by == "grammar":
            grammar = grammar_of(one_of(lead + option for option in options))
            fields = GRAMMAR_FIELDS[self._grammar_field](grammar)
        else:
            messages = _with_line_added(messages, f"The next line is one of: {'; '.join(names)}.")
            fields = schema_fields(names) if self._chooses_by == "json_schema" else {}
        room = _SMALL_TALK_TOKENS + max(map(len, names)) // 2
        reply = self._for_one_call().complete(messages, room, fields)
        answer = (
            chosen_name(reply.text) if self._chooses_by == "json_schema" else reply.text
        ).strip()
        if reply.truncated and not answer:
            raise BadAnswerError("the answer does not end", reply.usage)
        if (index := _index_of_answer(answer, names, lead.strip())) is None:
            raise BadAnswerError(f"{answer[:80]!r} is none of the options", reply.usage)
        return Choice(index, (math.nan,) * len(names), (False,) * len(names), reply.usage)

    def _for_one_call(self) -> Endpoint:
        return replace(self._endpoint, until=time.monotonic() + self._deadline)


def _with_line_added(messages: tuple[Message, ...], line: str) -> tuple[Message, ...]:
    return (*messages[:-1], Message(messages[-1].role, f"{messages[-1].content}\n{line}"))


def _index_of_answer(answer: str, names: Sequence[str], lead: str) -> int | None:
    """Returns the index of the option that an answer names, or None.

    It reads the line that starts with `lead`, which is the step's number, or else the first line.
    """
    keys, lines = [_normalized(name) for name in names], answer_lines(answer) or [answer]
    line = next((line for line in lines if lead and line.lstrip("*").startswith(lead)), lines[0])
    found = (key for key in map(_normalized, (line, line.rpartition(":")[2])) if key in keys)
    return next(map(keys.index, found), None)


def _normalized(line: str) -> str:
    """Returns a line in lower case, without its number and its final punctuation."""
    return " ".join(_DECORATION.sub("", line).casefold().split())
