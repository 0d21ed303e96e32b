"""Gives access to the resolver's language data, which is in the folder named by `LANGUAGE`.

This module has word lists, patterns, sentences and stemming. `things` has the lexicon of household
objects, `verbs` has the action classes, and `space` has spatial words and attributes.
"""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

LANGUAGE = "en"


@cache
def table(name: str) -> dict[str, Any]:
    """Returns the contents of the language's TOML file with this name, such as "words"."""
    return tomllib.loads((files(__name__) / LANGUAGE / f"{name}.toml").read_text("utf-8"))


def lines(name: str) -> list[str]:
    """Returns the lines of the language's text file with this name, without its comments."""
    text = (files(__name__) / LANGUAGE / f"{name}.txt").read_text("utf-8")
    return [line for line in text.splitlines() if line.strip() and not line.startswith("#")]


@cache
def word_class(*names: str) -> frozenset[str]:
    """Returns the union of the word lists with these names in words.toml."""
    return frozenset(word for name in names for word in table("words")[name].split())


@cache
def pattern(name: str, file: str = "words") -> re.Pattern[str]:
    """Returns a regular expression from the `patterns` of a TOML file. Line breaks are ignored."""
    return re.compile(re.sub(r"\n\s*", "", table(file)["patterns"][name]), re.IGNORECASE)


def sentence(name: str, /, **values: str) -> str:
    """Returns one of the robot's sentences from sentences.toml, with its blanks filled in."""
    return str(table("sentences")[name]).format(**values)


@lru_cache(maxsize=32768)
def has_content(word: str) -> bool:
    """Returns whether a lower-case word is a content word: no function word, number or mark."""
    return word[0].isalpha() and word not in _function_words()


@lru_cache(maxsize=65536)
def noun_stem(word: str) -> str:
    """Returns the stem of a noun's singular, plural and possessive. It need not be a word."""
    return _rewritten(word, "noun_stem")


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    """Returns what all forms of a word share: "slice", "sliced" and "slicing" give "slic"."""
    return _rewritten(noun_stem(table("words")["irregular"].get(word, word)), "stem")


def is_negation(word: str) -> bool:
    """Returns whether a lower-case word is a negation, such as "not" or "haven't"."""
    return word in word_class("negations") or pattern("contracted_not").search(word) is not None


def plain_verb(word: str) -> str:
    """Returns the base form of a verb in verbs.toml: "closed" gives "close". Others stay."""
    listed = (
        verb.split()[0] for verbs in table("verbs")["actions"].values() for verb in verbs.split(",")
    )
    return next((verb for verb in listed if stem(verb) == stem(word)), word)


def plural(name: str) -> str:
    """Returns a name in the plural, or as it is if it is a plural already."""
    return name if is_plural(name) else _rewritten(name, "plural")


def is_plural(word: str) -> bool:
    """Returns whether a noun looks like a plural."""
    return pattern("plural").search(word) is not None


def _rewritten(word: str, rules: str) -> str:
    for ending, replacement in _endings(rules):
        word = ending.sub(replacement, word)
    return word


@cache
def _endings(rules: str) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(ending), new) for ending, new in table("words")["endings"][rules]]


@cache
def _function_words() -> frozenset[str]:
    return word_class("determiners", "pronouns", "prepositions", "negations", "people", "grammar")
