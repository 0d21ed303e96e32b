"""Prompting methods: how much of a dialogue a planner gets to see, and in which words."""

from rei_core import Dialogue, InputError
from rei_planner.protocol import Request

DIALOGUE_METHODS = ("none", "no-context")
"""The methods with which the planner hears the dialogue itself, and no resolver runs."""


def request_from(dialogue: Dialogue, method: str) -> Request:
    if method not in DIALOGUE_METHODS:
        raise InputError(f"a planner does not hear the dialogue with method {method!r}")
    return Request(dialogue.pending.text, dialogue.context if method == "none" else ())


def task_text(request: Request) -> str:
    """The request as a language model reads it."""
    lines = [turn.line for turn in request.context]
    if lines:
        lines.insert(0, "Said earlier, for background only and not to be carried out:")
    return "\n".join([*lines, f"Task: {' '.join(request.text.split())}"])
