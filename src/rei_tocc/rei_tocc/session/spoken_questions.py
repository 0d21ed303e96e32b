"""Rewords a question for speech, so that its last words cannot be taken for an answer.

A robot's microphone often picks up the end of what the robot has said. The end of "Do you mean the
mug or the cup?" is "the cup", which nobody could tell from a person's answer. The end of "Is it the
mug or the cup that you mean?" can only be an echo.
"""

import re
from functools import cache

from rei_tocc import lang

_QUESTIONS = {"which": "options", "confirm": "instruction"}
"""The sentence templates that have a spoken form, each with the name of its placeholder."""


def aloud(question: str) -> str:
    """Returns the form in which a robot is to say one of the session's questions."""
    return _recast(question, "", "_aloud")


def as_written(question: str) -> str:
    """Returns the written form of a question that `aloud` has reworded, and other text as it is."""
    return _recast(question, "_aloud", "")


def is_read_back(question: str) -> bool:
    """Tells whether a question, in either form, asks for a yes to an instruction that it quotes."""
    return _form("confirm", _QUESTIONS["confirm"]).fullmatch(as_written(question)) is not None


def _recast(text: str, old: str, new: str) -> str:
    for name, blank in _QUESTIONS.items():
        if found := _form(name + old, blank).fullmatch(text):
            return lang.sentence(name + new, **{blank: found[1]})
    return text


@cache
def _form(name: str, blank: str) -> re.Pattern[str]:
    """Returns a pattern that matches a sentence template and captures its placeholder."""
    before, after = lang.sentence(name, **{blank: "\0"}).split("\0")
    return re.compile(f"{re.escape(before)}(.+){re.escape(after)}")
