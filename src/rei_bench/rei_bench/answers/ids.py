"""The ids by which a sheet names its episodes."""

import hashlib
import json

from rei_core import Speaker
from rei_data import Episode

_LETTERS = "bdfghjklmnpqrstvwxz"
"""An id of these spells no thing's name, and no spreadsheet reads it as a number or a date."""
_LENGTH = 12


def sheet_id(episode: Episode) -> str:
    """Returns an id that tells nothing of the episode, and is the same on every sheet.

    It changes with what the person says, so an answer to an older wording is refused.
    """
    said = [turn.line for turn in episode.dialogue.turns if turn.speaker is Speaker.HUMAN]
    number = int.from_bytes(hashlib.sha256(json.dumps([episode.id, *said]).encode()).digest())
    base = len(_LETTERS)
    return "ep-" + "".join(_LETTERS[number // base**place % base] for place in range(_LENGTH))
