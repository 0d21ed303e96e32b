"""The prompting methods, which decide how much of a dialogue a planner sees, and in what words."""

import tomllib
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from importlib.resources import files

from rei_core import Dialogue, InputError, NoAnswerError
from rei_lm import LanguageModel, Message, Prompt, read_messages
from rei_planner.protocol import Request

DIALOGUE_METHODS = ("none", "no-context", "ap", "cot", "icl")
"""The methods in which no resolver runs, and the planner gets the dialogue itself."""
REASONING_TOKENS = 64


@cache
def wording() -> Mapping[str, str]:
    """Returns the fixed texts of data/prompts.toml, by name."""
    return tomllib.loads((files("rei_planner") / "data/prompts.toml").read_text("utf-8"))


def request_from(dialogue: Dialogue, method: str, model: LanguageModel | None = None) -> Request:
    """Builds a planner's request from a dialogue, by one of the prompting methods.

    Args:
        dialogue: The earlier turns and the request.
        method: `none` gives the dialogue as it is, and `no-context` only its last turn. `ap` adds a
            warning that expressions may be vague, `icl` adds example dialogues, and `cot` adds a
            line of the model's own reasoning.
        model: The language model, which only `cot` needs.

    Raises:
        InputError: The method is not in `DIALOGUE_METHODS`, or is `cot` and there is no model.
        NoAnswerError: The model gave no reasoning.
    """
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
    """Returns a request as text for a language model: earlier turns, note, and "Task: ...".

    `request.preface` is not included. It belongs in the system message.
    """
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
