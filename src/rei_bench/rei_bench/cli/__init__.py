"""The bench's commands. They only parse arguments and print, and import heavy modules late."""

from rei_core.cli import main

__all__ = ["main"]
