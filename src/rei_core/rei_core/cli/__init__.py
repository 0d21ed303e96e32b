"""The `rei` command. Each package adds its own commands through `rei.commands` entry points.

An entry point is named after its command, and is a function that adds the command to a `Parser`.
"""

from rei_core.cli.dispatch import main
from rei_core.cli.parser import Parser, as_texts, positive, print_notice, say

__all__ = ["Parser", "as_texts", "main", "positive", "print_notice", "say"]
