"""What all commands share."""

import argparse
import sys
from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any, NoReturn

from rei_core import InputError
from rei_core.runtime.options import Options, described
from rei_core.text.terminal import printable


class Parser(argparse.ArgumentParser):
    def __init__(self, **keywords: Any) -> None:
        # With abbreviations allowed, a new flag could break a command that works today.
        super().__init__(allow_abbrev=False, **keywords)
        self._commands: Any = None

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")

    def command(self, name: str, run: Callable[..., int] | None, text: str) -> "Parser":
        """`run` gets the arguments by name, and gives the exit code."""
        self._commands = self._commands or self.add_subparsers(required=True, metavar="COMMAND")
        added: Parser = self._commands.add_parser(name, help=text, description=text)
        added.set_defaults(command=run)
        return added

    def add_options(self, kind: type[Options]) -> None:
        for option in fields(kind):
            flag, text = f"--{option.name.replace('_', '-')}", described(option)
            if isinstance(option.default, bool):
                self.add_argument(flag, action=argparse.BooleanOptionalAction, help=text)
            else:
                self.add_argument(flag, metavar=option.metadata["metavar"], help=text)


def as_texts(given: Mapping[str, object]) -> dict[str, str]:
    return {name: str(value) for name, value in given.items() if value is not None}


def positive(text: str) -> int:
    if not (text.isdecimal() and int(text)):
        raise argparse.ArgumentTypeError(f"must be a positive whole number, not {text!r}")
    return int(text)


def say(line: str) -> None:
    print(printable(line), flush=True)


def print_notice(line: str) -> None:
    """For progress and remarks, which are no part of the output."""
    print(printable(line), file=sys.stderr)
