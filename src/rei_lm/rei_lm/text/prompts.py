"""Few-shot prompts, kept as text files."""

import re
from importlib.resources.abc import Traversable

from rei_lm.protocol import Message

_HEADING = re.compile(r"^### (system|user|assistant)\n", re.MULTILINE)


def read_messages(file: Traversable) -> tuple[Message, ...]:
    """The messages of a file in which a line such as "### user" starts each.

    Whatever comes before the first is a note for the reader.
    """
    _, *parts = _HEADING.split(file.read_text("utf-8"))
    return tuple(
        Message(role, text.strip()) for role, text in zip(parts[::2], parts[1::2], strict=True)
    )
