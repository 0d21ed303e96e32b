"""Finds the name that someone meant to type."""

import difflib
from collections.abc import Iterable


def nearest(typed: str, names: Iterable[str]) -> str:
    """Returns the name that is most similar to `typed`, even if none is close."""
    return max(
        names, key=lambda name: _similarity(letters_and_digits(typed), letters_and_digits(name))
    )


def is_misspelling(typed: str, name: str) -> bool:
    """Returns whether two names differ by at most one typo, ignoring case and punctuation.

    A typo is a letter that is added, missing, wrong, or swapped with its neighbour. Equal names
    count.
    """
    short, long = sorted((letters_and_digits(typed), letters_and_digits(name)), key=len)
    at = next((i for i, letter in enumerate(short) if letter != long[i]), len(short))
    if len(short) < len(long):
        return short[at:] == long[at + 1 :]
    return short[at + 1 :] == long[at + 1 :] or is_transposition(typed, name)


def is_transposition(typed: str, name: str) -> bool:
    """Returns whether swapping two adjacent letters turns one name into the other."""
    one, other = letters_and_digits(typed), letters_and_digits(name)
    return any(
        one[:at] + one[at + 1] + one[at] + one[at + 2 :] == other for at in range(len(one) - 1)
    )


def letters_and_digits(name: str) -> str:
    """Returns a name's letters and digits, in lower case."""
    return "".join(filter(str.isalnum, name.lower()))


def _similarity(one: str, other: str) -> float:
    return difflib.SequenceMatcher(None, one, other).ratio()
