"""Reads the model-written text in data/."""

from collections.abc import Iterator
from pathlib import Path

DATA = Path(__file__).parent / "data"


def lines(pattern: str) -> Iterator[str]:
    """Yields each line of the matching files that is neither blank nor a comment."""
    for path in sorted(DATA.glob(pattern)):
        for line in map(str.strip, path.read_text("utf-8").splitlines()):
            if line and not line.startswith("#"):
                yield line


def split(text: str, separator: str) -> list[str]:
    """Splits a text, strips each part, and drops the empty ones."""
    return [part.strip() for part in text.split(separator) if part.strip()]


def descriptions() -> dict[str, list[str]]:
    """Returns the vague descriptions of each object type."""
    rows = (split(line, ";;") for line in lines("descriptions.txt"))
    return {name: split(phrases, ",") for name, phrases in rows}


def chat() -> dict[str, list[str]]:
    """Returns the lines of chat.txt, by the `[section]` in which they stand."""
    sections: dict[str, list[str]] = {}
    for line in lines("chat.txt"):
        if line.startswith("["):
            current = sections[line.strip("[]")] = []
        else:
            current.append(line)
    return sections
