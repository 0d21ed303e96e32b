"""The bench's commands. They only parse and print, and import what is heavy late."""

from rei_core.cli import main

__all__ = ["main"]
