"""Finds out with a few small requests what a server supports.

A server may accept a field and then ignore it, so the probes also look at the replies.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import product
from typing import Any

from rei_core import InfrastructureError, InputError, NoAnswerError
from rei_lm.decoding import Decoding
from rei_lm.protocol import Message, Prompt
from rei_lm.remote import scoring
from rei_lm.remote.constraints import GRAMMAR_FIELDS, chosen_name, schema_fields
from rei_lm.remote.endpoint import Endpoint, Reply, TooLongError
from rei_lm.remote.server import RefusedError, Server, StatusError
from rei_lm.text.grammar import grammar_of, literal

_HELLO = (Message("system", "Answer in a few words."), Message("user", "Say hello."))
_UNLIKELY_TEXT = "zq7 vex"
"""A reply that no model gives unless it is constrained to."""
_PROBE_TOKENS = 32
_LONG_PROBE_TOKENS = 512
_ABOUT_ROLES = re.compile(r"system (role|message)|roles? must", re.IGNORECASE)


def _template(thinking: bool) -> dict[str, Any]:
    return {"chat_template_kwargs": {"enable_thinking": thinking}}


def _effort(level: str) -> dict[str, Any]:
    return {"reasoning_effort": level}


_SWITCHES = {
    "off": (
        *(_effort("none") | _template(False), _effort("none"), _template(False)),
        *(_effort("minimal"), _effort("low")),
    ),
    "on": (_effort("medium") | _template(True), _effort("medium"), _template(True)),
}
"""The fields that may turn thinking off or on, in order of preference.

llama.cpp and vLLM obey the chat template's switch, and Ollama and OpenAI the effort. OpenAI refuses
a field that it does not know, and a level of effort that the model lacks.
"""


def only_model(server: Server) -> str:
    """Returns the name of the server's model, and raises `InputError` unless it lists just one."""
    try:
        names = [str(model["id"]) for model in server.request("models")["data"]]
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


def detect_dialect(endpoint: Endpoint, decoding: Decoding) -> tuple[Endpoint, Reply]:
    """Returns the endpoint with a dialect in which the model answers, and one such answer."""
    switches, wanted = _SWITCHES[decoding.thinking], _samplings(decoding)[0]
    # Most servers accept the preferred value of every setting, so one request is usually enough.
    best = endpoint.with_dialect(sampling=wanted, switch=switches[0])
    if reply := _greeting(best):
        return _with_thinking_detected(best, reply)
    endpoint, reply = _without_switch(endpoint, decoding)
    # OpenAI's later models take a temperature only while they do not think.
    samplings = [wanted] + [endpoint.dialect.sampling] * (endpoint.dialect.sampling != wanted)
    for switch, sampling in product(switches, samplings):
        switched = endpoint.with_dialect(switch=switch, sampling=sampling)
        # A low effort would turn thinking on in a model that does not think by default.
        adds_no_thinking = reply.thought or switch.get("reasoning_effort") not in ("minimal", "low")
        if adds_no_thinking and (answer := _greeting(switched)):
            endpoint, reply = switched, answer
            break
    if decoding.temperature and "temperature" not in endpoint.dialect.sampling:
        raise InputError(f"it refuses a temperature of {decoding.temperature:g}")
    return _with_thinking_detected(endpoint, reply)


def grammar_field(endpoint: Endpoint) -> str:
    """Returns the field with which the server enforces a grammar, or an empty string."""
    grammar = grammar_of(literal(_UNLIKELY_TEXT))
    for name, fill in GRAMMAR_FIELDS.items():
        # llama.cpp holds the thinking to the grammar too, and can crash if it has a budget for it.
        harmful = name == "grammar" and endpoint.dialect.thinks
        if not harmful and _answer(endpoint, fill(grammar)) == _UNLIKELY_TEXT:
            return name
    return ""


def obeys_schema(endpoint: Endpoint) -> bool:
    """Returns whether the server enforces a JSON schema."""
    return chosen_name(_answer(endpoint, schema_fields([_UNLIKELY_TEXT]))) == _UNLIKELY_TEXT


def scores_continuations(endpoint: Endpoint) -> bool:
    """Returns whether the server can give the log-likelihood of a given reply."""
    try:
        scoring.score(endpoint, Prompt(_HELLO, "1."), f" {_UNLIKELY_TEXT}\n")
    except (StatusError, NoAnswerError, scoring.NoScoresError) as error:
        # A busy server says nothing about what it can do, and a guess would change the method.
        if isinstance(error, StatusError) and error.status in (408, 429, 502, 503, 504):
            raise
        return False
    return True


def _samplings(decoding: Decoding) -> list[dict[str, Any]]:
    """Returns the sampling fields to try, with the preferred ones first.

    A server that is sent no temperature samples, so it is then given a seed if it accepts one.
    """
    temperature, seed = {"temperature": decoding.temperature or 0}, {"seed": decoding.seed}
    return (
        [temperature | seed, temperature, seed, {}]
        if decoding.temperature
        else [temperature, seed, {}]
    )


def _without_switch(endpoint: Endpoint, decoding: Decoding) -> tuple[Endpoint, Reply]:
    """Tries dialects with no thinking switch until one works, or raises the last refusal."""
    refusal: InfrastructureError
    limits = ("max_tokens", "max_completion_tokens")
    for sampling, limit, system in product(_samplings(decoding), limits, (True, False)):
        tried = endpoint.with_dialect(sampling=sampling, limit_field=limit, system_role=system)
        try:
            return tried, tried.attempt(_HELLO, _PROBE_TOKENS, {})
        except StatusError as error:
            if not _is_about_the_request(error):
                raise
            refusal = error
    raise refusal


def _greeting(endpoint: Endpoint) -> Reply | None:
    try:
        return endpoint.attempt(_HELLO, _PROBE_TOKENS, {})
    except StatusError as error:
        if _is_about_the_request(error):
            return None
        raise


def _is_about_the_request(error: StatusError) -> bool:
    """Returns whether an error is due to the request's form, so that another dialect may work.

    Some servers answer 500 when a chat template raises an error.
    """
    return error.status in (400, 422) or (
        error.status == 500 and bool(_ABOUT_ROLES.search(str(error)))
    )


def _with_thinking_detected(endpoint: Endpoint, reply: Reply) -> tuple[Endpoint, Reply]:
    """Notes in the dialect whether the model thinks, and checks that it gives an answer."""
    if not (reply.text.strip() or reply.thought):
        # A small model may fall silent at this one prompt, so try it without the system message.
        reply = endpoint.attempt(_HELLO[1:], _PROBE_TOKENS, {})
    if reply.truncated and not reply.thought:
        # If the chat template opens the block of thinking, only the closing tag shows that this is
        # thinking, so let the reply run longer.
        with suppress(TooLongError):
            reply = endpoint.attempt(_HELLO, _LONG_PROBE_TOKENS, {})
    if reply.thought:
        endpoint = endpoint.with_dialect(thinks=True)
        if reply.truncated:
            reply = endpoint.complete(_HELLO, _PROBE_TOKENS, {})
    if not reply.text.strip():
        cause = "its reply has no content"
        if endpoint.dialect.thinks and reply.truncated:
            cause = (
                f"it is still thinking after {endpoint.thinking_tokens} tokens (thinking_tokens)"
            )
        elif endpoint.dialect.thinks:
            cause = "its reply has thinking and no content"
        raise InputError(f'it gives no usable answer to "{_HELLO[-1].content}": {cause}')
    return endpoint, reply


def _answer(endpoint: Endpoint, fields: Mapping[str, Any]) -> str:
    with suppress(RefusedError, NoAnswerError):
        return endpoint.complete(_HELLO, _PROBE_TOKENS, fields).text.strip()
    return ""
