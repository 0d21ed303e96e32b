"""The `rei` command. It only parses and prints, and imports what is heavy only when it is used."""

import io
import os
import sys
from collections.abc import Sequence

from rei_bench.cli import analysis, assistant, data, runs
from rei_bench.cli.parser import Parser
from rei_core import InputError, ReiError, process
from rei_core.text import printable


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = Parser(prog="rei", description="Vague requests to robots.")
    for group in (assistant, runs, analysis, data):
        group.add_commands(parser)
    try:
        given = vars(parser.parse_args(arguments))
        code: int = given.pop("command")(**given)
    except ReiError as error:
        print("\n".join(map(printable, f"error: {error}".split("\n"))), file=sys.stderr)
        return process.EXIT_BAD_INPUT if isinstance(error, InputError) else process.EXIT_FAILED
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return process.EXIT_FAILED
    except KeyboardInterrupt:
        return process.EXIT_INTERRUPTED
    return code
