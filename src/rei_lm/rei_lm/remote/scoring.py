"""Chooses by likelihood on a server that scores a prompt's tokens, as vLLM does.

One request scores one option, and vLLM computes the whole prompt for it. The reply also lists the
likeliest tokens at each position, which give an upper bound for every option that differs from that
position on. So few options need a request, and the choice is the same as if all had been scored.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from rei_core import InfrastructureError, Usage
from rei_lm.protocol import Choice, Message, Prompt
from rei_lm.remote.endpoint import Endpoint

ALTERNATIVES = 8
"""The likeliest tokens to ask for at each place. They are sent for the whole prompt."""

_FIELDS = {
    "prompt_logprobs": ALTERNATIVES,
    "return_token_ids": True,
    "continue_final_message": True,
    "add_generation_prompt": False,
}
_SENTINEL = "0"
"""A character put after an option's final line break, which chat templates would otherwise trim."""
_UNRELIABLE_CHARACTERS = re.compile(r"[^\n!-~]")
"""What is ignored when tokens are compared with text. The server decodes tokens one by one, which
may lose spaces and garble characters outside ASCII.
"""


class NoScoresError(InfrastructureError):
    """The server's reply does not score the continuation that it was given."""


class Token(NamedTuple):
    """One token of a scored option."""

    text: str
    log_probability: float
    likeliest: Sequence[tuple[str, float]]
    """Tokens that could have stood here, with their log-probabilities."""
    rest: float
    """An upper bound on the log-probability of any token that is not listed."""


def choose(
    endpoint: Endpoint, prompt: Prompt, options: Sequence[str], log_weights: Sequence[float]
) -> Choice:
    """Scores the option with the highest bound, and repeats until the best one's score is exact."""
    scores, exact, spent = [0.0] * len(options), [False] * len(options), Usage()
    # Among options with equal bounds, the one whose last word occurred most recently is the best
    # guess.
    recent = f"{prompt.messages[-1].content} {prompt.reply_start}".lower()
    last_mention = [recent.rfind(option.strip().rpartition(" ")[2].lower()) for option in options]

    def priority(index: int) -> tuple[float, bool, int]:
        return (
            scores[index] + log_weights[index],
            exact[index],
            0 if exact[index] else last_mention[index],
        )

    while not exact[best := max(range(len(options)), key=priority)]:
        tokens, usage = score(endpoint, prompt, options[best])
        scores[best], exact[best] = sum(token.log_probability for token in tokens), True
        spent += usage
        for index, option in enumerate(options):
            if not exact[index]:
                scores[index] = min(scores[index], _bound(option, options[best], tokens))
    return Choice(best, tuple(scores), tuple(exact), replace(spent, calls=1))


def score(endpoint: Endpoint, prompt: Prompt, option: str) -> tuple[list[Token], Usage]:
    """Returns the option's tokens where it continues the reply, and what the request cost."""
    sentinel = _SENTINEL if option[-1:].isspace() else ""
    begun = Message("assistant", prompt.reply_start + option + sentinel)
    reply = endpoint.attempt((*prompt.messages, begun), 1, _FIELDS)
    try:
        tokens = _last_tokens(reply.raw, _comparable(option + sentinel))
    except (AttributeError, LookupError, TypeError, ValueError, StopIteration):
        raise NoScoresError(f"{endpoint.server.url} did not score {option.strip()!r}") from None
    return tokens[:-1] if sentinel and tokens[-1].text == sentinel else tokens, reply.usage


def _last_tokens(raw: Mapping[str, Any], wanted: str) -> list[Token]:
    places, ids = raw["prompt_logprobs"], raw.get("prompt_token_ids")
    tokens, text = list[Token](), ""
    for at in range(len(places) - 1, 0, -1):
        # vLLM lists the prompt's own token first, and only later versions also give its id.
        token = _token(places[at], str(ids[at]) if ids else next(iter(places[at])))
        if len(text) >= len(wanted) and token.text:
            break
        tokens.insert(0, token)
        text = token.text + text
    if not text.endswith(wanted):
        raise ValueError("the prompt does not end with the option")
    return tokens


def _token(place: Mapping[str, Any], own: str) -> Token:
    listed = {
        key: (_comparable(entry["decoded_token"]), float(entry["logprob"]))
        for key, entry in place.items()
    }
    values = sorted((value for _, value in listed.values()), reverse=True)
    if len(values) >= ALTERNATIVES:
        rest = values[ALTERNATIVES - 1]
    else:
        rest = math.log(max(1 - sum(map(math.exp, values)), 1e-6))
    return Token(*listed[own], list(listed.values()), rest)


def _bound(option: str, scored: str, tokens: Sequence[Token]) -> float:
    """Returns an upper bound on an option's log-likelihood, given the tokens of a scored one.

    The two have the same tokens for the whole words that they start with in common. The option's
    next token is either a listed one that fits it, or no likelier than `Token.rest`.
    """
    shared = ""
    for ours, theirs in zip(*(re.findall(r"\s*\S+", t) for t in (option, scored)), strict=False):
        if ours != theirs:
            break
        shared += ours
    left, total, text = len(_comparable(shared)), 0.0, _comparable(option)
    for token in tokens:
        if not left or len(token.text) > left:
            if not text:
                break
            fitting = (value for word, value in token.likeliest if _fits(word, text))
            return total + max([token.rest, *fitting])
        left, text = left - len(token.text), text[len(token.text) :]
        total += token.log_probability
    return total


def _fits(token: str, text: str) -> bool:
    return (text + _SENTINEL).startswith(token)


def _comparable(text: str) -> str:
    return _UNRELIABLE_CHARACTERS.sub("", text)
