"""Maps verbs to classes of action, as listed in the language's verbs.toml."""

from collections.abc import Mapping, Sequence
from functools import cache

from rei_tocc import lang

ACTIONS = (
    *("put", "bring", "pick_up", "go", "find", "open", "close", "switch_on", "switch_off"),
    *("clean", "heat", "cool", "cut", "discard", "other"),
)


def action_of(verb: Sequence[str]) -> str:
    """Returns the one of `ACTIONS` for a verb's words: ["turned", "off"] gives "switch_off"."""
    stems = [lang.stem(word) for word in verb]
    options = (" ".join(stems), " ".join(stems[-2:]), *stems)
    return next((_actions()[key] for key in options if key in _actions()), "other")


@cache
def is_verb(word: str) -> bool:
    """Returns whether a word is the base form of a verb that requests often start with."""
    listed = (
        verb for verbs in lang.table("verbs")["actions"].values() for verb in verbs.split(",")
    )
    return word in {verb.split()[0] for verb in listed} - lang.word_class("prepositions")


@cache
def _actions() -> Mapping[str, str]:
    return {
        " ".join(map(lang.stem, verb.split())): action
        for action, verbs in lang.table("verbs")["actions"].items()
        for verb in verbs.split(",")
    }
