"""Reads few-shot prompts from text files."""

import re
from importlib.resources.abc import Traversable

from rei_lm.protocol import Message

_HEADING = re.compile(r"^### (system|user|assistant)\n", re.MULTILINE)


def read_messages(file: Traversable) -> tuple[Message, ...]:
    """Reads the messages of a chat from a file.

    Each message starts with a line `### system`, `### user` or `### assistant`. Any text before the
    first such line is a comment, and is ignored.
    """
    _, *parts = _HEADING.split(file.read_text("utf-8"))
    return tuple(
        Message(role, text.strip()) for role, text in zip(parts[::2], parts[1::2], strict=True)
    )
