"""Telling the robot's own words when its microphone picks them up."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from rei_tocc.phrases import plain

_ALIKE = 0.85
_FEWEST_WORDS = 3


def is_echo(heard: str, spoken: Iterable[str]) -> bool:
    """A stop or a call for help never is, nor a few words that may be an answer."""
    words = _words(heard)
    if len(words) < _FEWEST_WORDS or plain(heard) in ("stop", "alert"):
        return False
    # A recogniser may hand over one sentence at a time.
    parts = (part for text in spoken for part in {text, *re.split(r"(?<=[.!?])\s", text)})
    matchers = (SequenceMatcher(None, words, _words(part)) for part in parts)
    return any(m.quick_ratio() >= _ALIKE and m.ratio() >= _ALIKE for m in matchers)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", re.sub("['\u2019]", "", text.lower()))
