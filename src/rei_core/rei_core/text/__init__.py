"""Helpers for users' text: printing it safely, and finding the name that was meant."""

from rei_core.text.spelling import is_misspelling, is_transposition, nearest, squash
from rei_core.text.terminal import printable

__all__ = ["is_misspelling", "is_transposition", "nearest", "printable", "squash"]
