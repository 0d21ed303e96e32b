"""Finds the object types that a noun phrase calls by name.

A name that the scene lacks is never matched to a different object: "the back door" does not name
the scene's front door. `core` is a phrase's words without its relative clause.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from rei_core import spoken
from rei_tocc import lang
from rei_tocc.ground.mentions import Match, NameIndex
from rei_tocc.lang import things
from rei_tocc.lang.things import name_key
from rei_tocc.parse.words import Word

_ATTRIBUTES = ("colours", "sizes", "looks", "positions", "states")
_TYPO_SIMILARITY = 0.83


@dataclass(frozen=True, slots=True)
class Naming:
    """The object types that fit a phrase equally well, and the phrase's words that name them."""

    things: tuple[str, ...]
    words: tuple[Word, ...]
    match: Match


def find_naming(core: Sequence[Word], index: NameIndex) -> Naming | None:
    """Returns the types that the end of a phrase names, or None.

    "My old couch" names a sofa, but "the sofa cushion" does not.
    """
    found = _by_ending(core, index)
    before, after = split_at_of(core)
    if not found and len(core) > 1 and core[-1].lower in lang.word_class("portions"):
        return _by_ending(core[:-1], index)
    if not after or (found and any(map(_is_of, found.words))):
        return found
    if is_partitive(before):
        return find_naming(after, index) or _by_ending(before, index)
    # A "glass of water" is the glass where there is one, and a "can of coke" the coke.
    first = _by_ending(before, index)
    return first if first and first.match >= Match.SYNONYM else find_naming(after, index)


def is_empty(core: Sequence[Word]) -> bool:
    """Returns whether a phrase has no noun that could be a name, like "it" or "the blue one"."""
    empty = lang.word_class("pronouns", "empty_nouns", "place_adverbs", "determiners")
    if not core or core[-1].lower in empty or core[0].lower in lang.word_class("free_relatives"):
        return True
    return (
        lacks_noun(core)
        or number_of(core[-1].lower) is not None
        or core[-1].lower in lang.word_class("portions")
    )


def lacks_noun(core: Sequence[Word]) -> bool:
    """Returns whether a phrase picks an object but omits its type: "the blue one", "the red"."""
    head = core[-1].lower if core else ""
    adjective = (
        attribute_class(head) in ("colours", "sizes", "positions")
        or head in lang.table("words")["ordinals"]
    )
    return head in lang.word_class("pro_forms") or (
        adjective and name_key(head) not in things.by_key()
    )


def misspelt(word: Word, index: NameIndex) -> Naming | None:
    """Matches a word that is not in the lexicon to a scene's name that is spelt almost alike."""
    by_spelling = {spoken(name).replace(" ", ""): name for name in index.names}
    close = get_close_matches(word.lower, by_spelling, 1, _TYPO_SIMILARITY)
    if (
        close
        and abs(len(close[0]) - len(word.lower)) < 2
        and name_key(word.lower) not in things.by_key()
    ):
        return Naming((by_spelling[close[0]],), (word,), Match.SYNONYM)
    return None


def split_at_of(core: Sequence[Word]) -> tuple[Sequence[Word], Sequence[Word]]:
    """Returns the words before and after the first "of"."""
    cut = next((n for n, word in enumerate(core) if _is_of(word) and n), len(core))
    return core[:cut], core[cut + 1 :]


def _is_of(word: Word) -> bool:
    return bool(word.lower == lang.table("words")["own"]["of"])


def is_partitive(before_of: Sequence[Word]) -> bool:
    """Returns whether the words before "of" give a part or a number, as "two slices" does."""
    last = before_of[-1].lower
    return last in lang.word_class("partitives") or number_of(last) is not None


def number_of(word: str) -> int | None:
    """Returns the value of a number in digits or in words, or None for any other word."""
    return (
        int(word)
        if word.isdecimal() and len(word) < 10
        else lang.table("words")["numbers"].get(word)
    )


def _by_ending(core: Sequence[Word], index: NameIndex) -> Naming | None:
    """Matches the longest ending of a phrase that names an object type of the scene."""
    compound = None
    for start in range(len(core)):
        if core[start].is_mark or core[start].lower in lang.word_class("articles"):
            continue
        key = name_key("".join(word.lower for word in core[start:]))
        match = max((matches := index.named_by(key)).values(), default=Match.BROADER)
        fitting = [name for name in matches if matches[name] == match]
        if compound and match > Match.BROADER:
            # A tea towel is a towel to the lexicon, but toilet paper is no paper.
            if match < Match.NAME or key not in map(name_key, compound.broader):
                return None
        elif match is Match.HEAD:
            fitting = _compatible(fitting, core[:start], core[start:])
            fitting = fitting if any(_is_kind_of(name, key) for name in fitting) else []
        if match > Match.BROADER:
            return Naming(tuple(fitting), tuple(core[start:]), match) if fitting else None
        compound = compound or things.by_key().get(key)
    return None


def _is_kind_of(name: str, key: str) -> bool:
    """Returns whether a compound name is a kind of its head noun, whose key is `key`.

    According to the lexicon, a wine glass is a glass, but peanut butter is not butter.
    """
    general, special = things.by_key().get(key), things.look_up(name)
    if (
        not (general and special)
        or general is special
        or spoken(name).split()[-1] in lang.word_class("containers")
    ):
        return True
    return key in map(name_key, special.broader) or general.kind != "item"


def _compatible(names: Sequence[str], before: Sequence[Word], head: Sequence[Word]) -> list[str]:
    """Keeps the names that the modifiers allow.

    "The big door" can be the front door, but "the back door" cannot.
    """
    modifiers = {word.lower for word in before if lang.has_content(word.lower)}
    modifiers = {word for word in modifiers if number_of(word) is None}
    own = {name: set(spoken(name).split()) - {word.lower for word in head} for name in names}
    if echoed := [name for name in names if own[name] and own[name] <= modifiers]:
        return echoed
    classes = {attribute_class(word) for word in modifiers}
    if "" in classes:
        return []
    return [name for name in names if classes.isdisjoint(map(attribute_class, own[name]))]


def attribute_class(word: str) -> str:
    """Returns a modifier's class, such as "colours", or "" if it has none."""
    if word.endswith(("'s", "s'")):
        return "owners"
    return next((name for name in _ATTRIBUTES if word in lang.word_class(name)), "")
