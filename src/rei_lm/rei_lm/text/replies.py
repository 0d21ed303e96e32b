"""Finds the answer in a model's reply, which may also hold thinking, labels and small talk."""

import re
from collections.abc import Sequence
from typing import NamedTuple


class ThinkingTags(NamedTuple):
    """The tags between which one family of models writes its thinking."""

    opening: str
    closing: str
    gap: str = ""
    """What a chat template puts between a tag and the text beside it."""


HARMONY = ThinkingTags(
    "<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"
)
"""The tags of gpt-oss, which thinks in one channel and answers in another."""
THINKING_TAGS = (
    ThinkingTags("<think>", "</think>", "\n"),
    ThinkingTags("<thinking>", "</thinking>", "\n"),
    ThinkingTags("<seed:think>", "</seed:think>"),
    ThinkingTags("[THINK]", "[/THINK]"),
    ThinkingTags("<|channel>thought", "<channel|>", "\n"),
    HARMONY,
)


class SplitReply(NamedTuple):
    """A reply's answer, and what was found of thinking in it."""

    answer: str
    thought: bool
    """Whether the reply had any thinking."""
    unclosed: bool
    """Whether the thinking never ended, in which case there is no answer."""


def without_thinking(text: str) -> SplitReply:
    """Removes every block of thinking from a reply.

    A closing tag needs no opening one, because many chat templates write that into the prompt.
    """
    answer = text
    for tags in THINKING_TAGS:
        first, *blocks = answer.split(tags.opening)
        if blocks and tags.closing not in blocks[-1]:
            return SplitReply("", True, True)
        kept = (block.rpartition(tags.closing)[2] for block in blocks if tags.closing in block)
        answer = first.rpartition(tags.closing)[2] + "".join(kept)
    thought = answer != text
    return SplitReply(answer.lstrip() if thought else text, thought, False)


def is_label(reply_start: str) -> bool:
    """Returns whether a reply's start is a label such as "Instruction:", not half a sentence."""
    return reply_start.rstrip().endswith(":")


def after_start(text: str, reply_start: str) -> str:
    """Returns what follows `reply_start` in a reply.

    A server's model is only asked to begin with those words, so it may decorate them, put something
    before them, or leave them out.
    """
    if not is_label(reply_start):
        return text.lstrip().removeprefix(reply_start)
    label = rf"{re.escape(reply_start.strip()[:-1])}[*_]*:[*_]*"
    # "Here is the instruction:" may come first, so a label that starts a line is the best match.
    for pattern in (rf"(?im)^[ \t>#*_`\"-]*{label}", rf"\b{label}"):
        if match := re.search(pattern, text):
            return text[match.end() :]
    return "\n".join(answer_lines(text))


def answer_lines(text: str) -> list[str]:
    """Returns a reply's lines, except blank ones, code fences, and those that end in a colon."""
    lines = (line.strip() for line in text.splitlines())
    return [
        line for line in lines if line and not (line.startswith("```") or is_label(line.strip("*")))
    ]


def before_stop(text: str, stop: Sequence[str], reply_start: str = "") -> tuple[str, bool]:
    """Returns the text before the first of `stop`, and whether any was found.

    A line break straight after a label does not count as a stop, and is dropped.
    """
    if is_label(reply_start) and "\n" in text[: len(text) - len(text.lstrip())]:
        text = text.lstrip()
    cut = min((text.index(mark) for mark in stop if mark in text), default=None)
    return text[:cut], cut is not None
