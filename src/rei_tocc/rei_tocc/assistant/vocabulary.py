"""Reads and applies a vocabulary file, which has a household's own names and hazards."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from rei_core import MAX_NAME_LENGTH, ActionRequest, InputError, Scene, spoken
from rei_core.files import read_yaml
from rei_tocc import lang
from rei_tocc.ground.names import attribute_class
from rei_tocc.parse.words import WORD

MAX_ENTRIES = 1000
"""A file may have this many names, and this many hazards."""
_MAX_NAME_WORDS = 8
_KEYS = ("names", "hazards")
_OWNER = "'"
"""In a name's key, this stands for a leading possessive such as "my", "her" or "Mum's"."""


class _Occurrence(NamedTuple):
    """An occurrence of a household's name in a text. `start` and `end` count characters."""

    start: int
    end: int
    thing: str
    owned: bool
    has_determiner: bool


@dataclass(frozen=True)
class Vocabulary:
    """A household's own names for objects, and its additional hazard words."""

    names: Mapping[str, str] = field(default_factory=dict)
    """Maps what people call an object to its name or its id in the scene."""
    hazards: tuple[str, ...] = ()

    def translated(self, text: str, scene: Scene | None) -> str:
        """Replaces household names with the scene's: "my teeth" becomes "the denture box"."""
        for occurrence in reversed(list(self._occurrences(text))):
            thing = scene.get(occurrence.thing) if scene else None
            words = [*thing.attributes, spoken(thing.type)] if thing else [spoken(occurrence.thing)]
            is_robot = not thing and occurrence.thing in lang.word_class("vocatives")
            article = (
                []
                if occurrence.has_determiner or is_robot
                else [lang.table("words")["own"]["definite"]]
            )
            text = text[: occurrence.start] + " ".join(article + words) + text[occurrence.end :]
        return text

    def may_be_literal(self, text: str, requests: Sequence[ActionRequest]) -> bool:
        """Returns whether a household name may be meant literally, as in "brush my teeth".

        That is so if the name has a possessive and the action is `clean`, `cut` or `other`.
        """
        may_be_body_care = any(request.action in ("clean", "cut", "other") for request in requests)
        return may_be_body_care and any(occurrence.owned for occurrence in self._occurrences(text))

    @cached_property
    def _things(self) -> dict[tuple[str, ...], str]:
        return {_key(name): thing for name, thing in self.names.items()}

    def _occurrences(self, text: str) -> Iterator[_Occurrence]:
        found = _tokens(text) if self.names else []
        words, start = [match[0].lower() for match in found], 0
        while start < len(words):
            end, key = self._longest_name(words, start)
            if key:
                before = [
                    word for word in words[max(start - 3, 0) : start] if not _is_adjective(word)
                ]
                determined = any(
                    word in lang.word_class("determiners") or _is_owner(word)
                    for word in before[-1:]
                )
                span = found[start].start(), found[end - 1].end()
                yield _Occurrence(*span, self._things[key], key[0] == _OWNER, determined)
            start = end

    def _longest_name(self, words: Sequence[str], start: int) -> tuple[int, tuple[str, ...]]:
        """Returns the end and the key of the longest name at `start`. The key is () if none."""
        for end in range(min(start + _MAX_NAME_WORDS, len(words)), start, -1):
            literal = _without_apostrophes(words[start:end])
            owned = (_OWNER, *literal[1:]) if _is_owner(words[start]) else ()
            for key in (literal, owned):
                if key in self._things:
                    return end, key
        return start + 1, ()


def read_vocabulary(path: str | Path) -> Vocabulary:
    """Reads a vocabulary file, and raises `InputError` if it is malformed.

    An empty path gives an empty vocabulary.
    """
    if not path:
        return Vocabulary()
    file = Path(path).expanduser()
    found = read_yaml(file) or {}
    if not isinstance(found, dict):
        raise InputError(f"{file} must have the key `names`, the key `hazards`, or both")
    for key in sorted(found.keys() - set(_KEYS)):
        near = [f"did you mean `{one}`?" for one in get_close_matches(key, _KEYS, 1)]
        hint = "".join(near) or "a name goes under `names`, indented"
        raise InputError(f"{file}: unknown key `{key.replace('_', ' ')}`; {hint}")
    return Vocabulary(_names(found.get("names") or {}, file), _hazards(found.get("hazards"), file))


def _names(block: Any, file: Path) -> dict[str, str]:
    if not isinstance(block, dict):
        raise InputError(f"{file}: `names` must have lines such as `my teeth: denture box`")
    if len(block) > MAX_ENTRIES:
        raise InputError(f"{file} has {len(block)} names; the limit is {MAX_ENTRIES}")
    names, first_of = dict[str, str](), dict[tuple[str, ...], str]()
    for written, thing in block.items():
        name = written.replace("_", " ")
        if not (isinstance(thing, str) and 0 < len(thing) <= MAX_NAME_LENGTH):
            raise InputError(
                f"{file}: `{name}` must be followed by the name or the id of one thing, "
                "as in `my teeth: denture box`"
            )
        words = [match[0].lower() for match in _tokens(name)]
        if len(words) > _MAX_NAME_WORDS or not any(map(lang.has_content, words)) or "," in words:
            raise InputError(
                f"{file}: `{name}` must be one name, of at most {_MAX_NAME_WORDS} words"
            )
        if names.get(other := first_of.setdefault(_key(name), name), thing) != thing:
            raise InputError(f"{file}: `{other}` and `{name}` are one name, for two things")
        names[name] = thing
    return names


def _hazards(value: Any, file: Path) -> tuple[str, ...]:
    items = value if isinstance(value, list) else [value or ""]
    if not all(isinstance(item, str) for item in items):
        raise InputError(f"{file}: `hazards` must be a list of words or phrases")
    words = [word.strip() for item in items for word in item.replace(";", ",").split(",")]
    if len(words) > MAX_ENTRIES:
        raise InputError(f"{file} has {len(words)} hazards; the limit is {MAX_ENTRIES}")
    return tuple(filter(None, words))


def _tokens(text: str) -> list[Any]:
    return [match for match in WORD.finditer(text.replace("\u2019", "'")) if match[0] != "-"]


def _key(name: str) -> tuple[str, ...]:
    """Returns the form in which a name is looked up.

    "My teeth" has the same key as "her teeth", and "the zapper" the same as "a zapper". "Joe's
    pills" and "Mina's pills" have different keys.
    """
    first, *rest = (match[0].lower() for match in _tokens(name))
    if first in lang.word_class("owners"):
        return (_OWNER, *_without_apostrophes(rest))
    return _without_apostrophes(rest if first in lang.word_class("articles") else [first, *rest])


def _without_apostrophes(words: Sequence[str]) -> tuple[str, ...]:
    """Removes apostrophes, because a recogniser may leave them out."""
    return tuple(word.replace("'", "") for word in words)


def _is_owner(word: str) -> bool:
    return word in lang.word_class("owners") or attribute_class(word) == "owners"


def _is_adjective(word: str) -> bool:
    return attribute_class(word) not in ("", "owners")
