"""The commands `rei generate` and `rei data`, one in each file."""

from rei_data.cli.data import add_command as add_data
from rei_data.cli.generate import add_command as add_generate

__all__ = ["add_data", "add_generate"]
