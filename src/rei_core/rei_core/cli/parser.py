"""The argument parser and the printing functions that all commands share."""

import argparse
import sys
from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any, NoReturn

from rei_core import InputError
from rei_core.runtime.options import Options, help_text
from rei_core.text.terminal import printable


class Parser(argparse.ArgumentParser):
    """An argument parser that raises `InputError` for bad arguments, instead of exiting."""

    def __init__(self, **keywords: Any) -> None:
        # With abbreviations allowed, a new flag could break a command that works today.
        super().__init__(allow_abbrev=False, **keywords)
        self._commands: Any = None

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")

    def command(self, name: str, run: Callable[..., int] | None, text: str) -> "Parser":
        """Adds a subcommand, and returns its parser.

        Args:
            name: The word that selects the subcommand.
            run: Is called with the parsed arguments as keywords, and returns the exit code. It is
                None for a command that only groups further subcommands.
            text: The description in the help.
        """
        self._commands = self._commands or self.add_subparsers(required=True, metavar="COMMAND")
        added: Parser = self._commands.add_parser(name, help=text, description=text)
        added.set_defaults(command=run)
        return added

    def add_options(self, kind: type[Options]) -> None:
        """Adds a flag for each field of an `Options` class. A flag that is not given is None."""
        for option in fields(kind):
            flag, text = f"--{option.name.replace('_', '-')}", help_text(option)
            if isinstance(option.default, bool):
                self.add_argument(flag, action=argparse.BooleanOptionalAction, help=text)
            else:
                self.add_argument(flag, metavar=option.metadata["metavar"], help=text)


def as_texts(given: Mapping[str, object]) -> dict[str, str]:
    """Returns the parsed arguments that are not None as strings, for `Options.from_text`."""
    return {name: str(value) for name, value in given.items() if value is not None}


def positive(text: str) -> int:
    """Parses a positive whole number. Use it as the `type` of an argument."""
    if not (text.isdecimal() and int(text)):
        raise argparse.ArgumentTypeError(f"must be a positive whole number, not {text!r}")
    return int(text)


def say(line: str) -> None:
    """Prints one line of a command's output at once, with control characters replaced."""
    print(printable(line), flush=True)


def print_notice(line: str) -> None:
    """Is like `say`, but prints to standard error. Use it for progress and warnings."""
    print(printable(line), file=sys.stderr)
