"""Prints users' text safely, and finds the name that a misspelt word was meant to be."""

from rei_core.text.spelling import is_misspelling, is_transposition, letters_and_digits, nearest
from rei_core.text.terminal import printable

__all__ = ["is_misspelling", "is_transposition", "letters_and_digits", "nearest", "printable"]
