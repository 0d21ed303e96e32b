"""The `rei` command. Each package brings its own commands, as `rei.commands` entry points.

An entry point has the name of its command. It is a function that adds the command to a `Parser`.
"""

from rei_core.cli.dispatch import main
from rei_core.cli.parser import Parser, as_texts, positive, print_notice, say

__all__ = ["Parser", "as_texts", "main", "positive", "print_notice", "say"]
