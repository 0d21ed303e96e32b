"""Prompting methods: how much of a dialogue a planner gets to see, and in which words."""

import tomllib
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from importlib.resources import files

from rei_core import Dialogue, InputError, NoAnswerError
from rei_lm import LanguageModel, Message, Prompt, read_messages
from rei_planner.protocol import Request

DIALOGUE_METHODS = ("none", "no-context", "ap", "cot", "icl")
"""The methods with which the planner hears the dialogue itself, and no resolver runs."""
REASONING_TOKENS = 64


@cache
def wording() -> Mapping[str, str]:
    return tomllib.loads((files("rei_planner") / "data/prompts.toml").read_text("utf-8"))


def request_from(dialogue: Dialogue, method: str, model: LanguageModel | None = None) -> Request:
    """Only `cot` needs the model."""
    if method not in DIALOGUE_METHODS:
        raise InputError(f"a planner does not hear the dialogue with method {method!r}")
    request = Request(dialogue.pending.text, () if method == "no-context" else dialogue.context)
    if method == "ap":
        return replace(request, note=wording()["ap"])
    if method == "icl":
        return replace(request, preface=wording()["icl"])
    if method == "cot":
        if model is None:
            raise InputError("method cot needs a language model")
        return replace(request, note=_reasoning(request, model))
    return request


def task_text(request: Request) -> str:
    """The request as a language model reads it, but for its preface."""
    lines = [turn.line for turn in request.context]
    if lines:
        lines.insert(0, wording()["background"])
    if request.note:
        lines.append(request.note)
    return "\n".join([*lines, f"Task: {' '.join(request.text.split())}"])


def _reasoning(request: Request, model: LanguageModel) -> str:
    examples = read_messages(files("rei_planner") / "data/reasoning.txt")
    prompt = Prompt((*examples, Message("user", task_text(request))), "Reasoning:", "cot")
    reply = model.generate(prompt, REASONING_TOKENS, stop=["\n"])
    if reply.truncated and not reply.text.strip():
        raise NoAnswerError("the model reached its limit before it gave any reasoning")
    return f"Reasoning: {reply.text.strip()}"
