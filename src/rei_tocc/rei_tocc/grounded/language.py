"""Telling text that is not English, of which the reader would make something all the same."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from rei_core import Speaker, Turn
from rei_tocc.grounded.case import Case
from rei_tocc.grounded.encoder import Encoder
from rei_tocc.grounded.words import FUNCTION_WORDS


def is_foreign(text: str, names: Sequence[str], encoder: Encoder) -> bool:
    """Whether strange words outweigh English ones. Names of things and people count for neither."""
    case = Case([Turn(Speaker.HUMAN, text)], names)
    named = {index for mention in case.mentions for index in range(*mention.span)}
    strange = english = 0
    for index, word in enumerate(case.transcript.words):
        stem = word.text.partition("'")[0]
        if index in named or not stem.isalpha() or (word.proper and stem.isascii()):
            continue
        if word.text in FUNCTION_WORDS:
            # "In", "a" and "me" are words of many languages.
            english += 2 if len(word.text) > 2 or word.text in ("it", "my") else 1
        elif stem in _foreign() or not stem.isascii() or len(encoder.pieces(stem)) > 1:
            strange += 1
        else:
            english += 1
    return strange > english and (strange > 1 or not named)


@cache
def _foreign() -> frozenset[str]:
    lines = (files("rei_tocc") / "data/foreign.txt").read_text("utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())
