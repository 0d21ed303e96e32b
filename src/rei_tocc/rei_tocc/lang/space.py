"""Gives the language's words for spatial relations, positions and attributes, from space.toml."""

from collections.abc import Mapping
from functools import cache

from rei_tocc import lang


@cache
def meanings(section: str) -> Mapping[str, str]:
    """Maps each word or phrase of a section to its key, as "next to" maps to "near"."""
    return {
        phrase: key
        for key, text in lang.table("space")[section].items()
        for phrase in _listed(text)
    }


@cache
def words(name: str) -> frozenset[str]:
    """Returns one of the lists in the `words` section."""
    return frozenset(_listed(lang.table("space")["words"][name]))


def attribute(word: str) -> tuple[str, str]:
    """Returns the class and value of an attribute: "crimson" gives "colour" and "red".

    A word that is not listed has no class, and its stem for a value.
    """
    return _attributes().get(word, ("", lang.stem(word)))


def say(name: str, **values: str) -> str:
    """Returns the robot's words for a place or a position, with their blanks filled in."""
    return str(lang.table("space")["say"][name]).format(**values)


@cache
def _attributes() -> Mapping[str, tuple[str, str]]:
    classes = lang.table("space")["attributes"].items()
    return {
        word: (name, _listed(group)[0])
        for name, groups in classes
        for group in groups
        for word in _listed(group)
    }


def _listed(text: str) -> list[str]:
    return [" ".join(entry.split()) for entry in text.split(",")]
