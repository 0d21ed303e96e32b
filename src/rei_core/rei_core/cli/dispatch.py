"""Finds the command that was typed, runs it, and turns its errors into exit codes."""

import io
import os
import sys
from collections.abc import Sequence

from rei_core import InputError, ReiError, describe
from rei_core.cli.parser import Parser, print_notice
from rei_core.runtime import process
from rei_core.runtime.plugins import installed_entry_points

COMMANDS_GROUP = "rei.commands"


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the `rei` command with these arguments, or with those of the process.

    Returns the command's exit code. If the command raises a `ReiError`, that is printed, and the
    code is 2 for an `InputError` and otherwise 1. After Ctrl-C it is 130.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    words = sys.argv[1:] if arguments is None else list(arguments)
    try:
        given = vars(_parser_for(words[0] if words else "").parse_args(words))
        code: int = given.pop("command")(**given)
    except ReiError as error:
        for line in f"error: {error}".split("\n"):
            print_notice(line)
        return process.EXIT_BAD_INPUT if isinstance(error, InputError) else process.EXIT_FAILED
    except BrokenPipeError:
        # The pipe was closed, as by `head`. Without this, the flush at exit would fail too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return process.EXIT_FAILED
    except KeyboardInterrupt:
        return process.EXIT_INTERRUPTED
    return code


def _parser_for(command: str) -> Parser:
    """Returns a parser with only the named command, so that no other can slow it or break it.

    If no command has that name, the parser gets every command that loads, so that the help or the
    error can list them.
    """
    typed = installed_entry_points(COMMANDS_GROUP, command)
    entries = typed or installed_entry_points(COMMANDS_GROUP)
    if not entries:
        raise InputError(
            "no package with commands is installed; build up to rei_tocc and source "
            "install/setup.bash, or install rei again with pip"
        )
    parser = Parser(prog="rei", description="Vague requests to robots.")
    for entry in entries:
        try:
            entry.load()(parser)
        except Exception as error:
            fault = f"cannot load rei {entry.name}: {describe(error)}"
            if typed:
                raise InputError(fault) from error
            print_notice(f"warning: {fault}")
    return parser
