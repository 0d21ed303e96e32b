"""Makes the ids by which a sheet names its episodes."""

import hashlib
import json

from rei_core import Speaker
from rei_data import Episode

_LETTERS = "bdfghjklmnpqrstvwxz"
"""Without vowels or digits, an id spells no word and is never read as a number or a date."""
_LENGTH = 12


def sheet_id(episode: Episode) -> str:
    """Returns an id that reveals nothing about the episode, and is the same on every sheet.

    It is a hash that covers the person's turns, so an answer to an older wording is refused.
    """
    lines = [turn.line for turn in episode.dialogue.turns if turn.speaker is Speaker.HUMAN]
    number = int.from_bytes(hashlib.sha256(json.dumps([episode.id, *lines]).encode()).digest())
    base = len(_LETTERS)
    return "ep-" + "".join(_LETTERS[number // base**place % base] for place in range(_LENGTH))
