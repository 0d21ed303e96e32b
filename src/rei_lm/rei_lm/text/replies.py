"""Finding the answer in what a model wrote, which may also hold thinking, labels and small talk."""

import re
from collections.abc import Sequence
from typing import NamedTuple


class ThinkingTags(NamedTuple):
    opening: str
    closing: str
    gap: str = ""
    """What a chat template puts between a tag and the text beside it."""


HARMONY = ThinkingTags(
    "<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"
)
"""gpt-oss thinks in one channel and answers in another."""
THINKING_TAGS = (
    ThinkingTags("<think>", "</think>", "\n"),
    ThinkingTags("<thinking>", "</thinking>", "\n"),
    ThinkingTags("<seed:think>", "</seed:think>"),
    ThinkingTags("[THINK]", "[/THINK]"),
    ThinkingTags("<|channel>thought", "<channel|>", "\n"),
    HARMONY,
)


class Parts(NamedTuple):
    answer: str
    thought: bool
    """The text had thinking in it."""
    unclosed: bool
    """The thinking did not end, so there is no answer."""


def without_thinking(text: str) -> Parts:
    """A closing tag needs no opening one, since many chat templates write that into the prompt."""
    answer = text
    for tags in THINKING_TAGS:
        first, *blocks = answer.split(tags.opening)
        if blocks and tags.closing not in blocks[-1]:
            return Parts("", True, True)
        kept = (block.rpartition(tags.closing)[2] for block in blocks if tags.closing in block)
        answer = first.rpartition(tags.closing)[2] + "".join(kept)
    thought = answer != text
    return Parts(answer.lstrip() if thought else text, thought, False)


def is_label(reply_start: str) -> bool:
    """Whether a reply starts with something like "Instruction:", and not with half a sentence."""
    return reply_start.rstrip().endswith(":")


def after_start(text: str, reply_start: str) -> str:
    """What follows `reply_start` in a reply that was only asked to begin with it."""
    if not is_label(reply_start):
        return text.lstrip().removeprefix(reply_start)
    label = rf"{re.escape(reply_start.strip()[:-1])}[*_]*:[*_]*"
    # "Here is the instruction:" may come first, so a label that starts a line is the best match.
    for pattern in (rf"(?im)^[ \t>#*_`\"-]*{label}", rf"\b{label}"):
        if match := re.search(pattern, text):
            return text[match.end() :]
    return "\n".join(answer_lines(text))


def answer_lines(text: str) -> list[str]:
    """The lines of a reply, without blank ones, code fences, and those that only announce more."""
    lines = (line.strip() for line in text.splitlines())
    return [
        line for line in lines if line and not (line.startswith("```") or is_label(line.strip("*")))
    ]


def before_stop(text: str, stop: Sequence[str], reply_start: str = "") -> tuple[str, bool]:
    """The text up to the first of `stop`, and whether one was found.

    A line break straight after a label ends nothing, and is dropped.
    """
    if is_label(reply_start) and "\n" in text[: len(text) - len(text.lstrip())]:
        text = text.lstrip()
    cut = min((text.index(mark) for mark in stop if mark in text), default=None)
    return text[:cut], cut is not None
