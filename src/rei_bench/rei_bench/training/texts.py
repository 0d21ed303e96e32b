"""Reading the model-written text in data/."""

import zlib
from collections.abc import Iterator
from pathlib import Path

DATA = Path(__file__).parent / "data"


def lines(pattern: str) -> Iterator[tuple[str, str]]:
    """Each line that is no comment, with the name of its file."""
    for path in sorted(DATA.glob(pattern)):
        for line in map(str.strip, path.read_text("utf-8").splitlines()):
            if line and not line.startswith("#"):
                yield path.name, line


def is_held_out(text: str) -> bool:
    """True of one text in twelve, whatever else is added."""
    return zlib.crc32(text.encode()) % 12 == 0


def split(text: str, separator: str) -> list[str]:
    return [part.strip() for part in text.split(separator) if part.strip()]


def descriptions() -> dict[str, list[str]]:
    rows = (split(line, ";;") for _, line in lines("descriptions.txt"))
    return {name: split(phrases, ",") for name, phrases in rows}


def chat() -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    for _, line in lines("chat.txt"):
        if line.startswith("["):
            current = sections[line.strip("[]")] = []
        else:
            current.append(line)
    return sections
