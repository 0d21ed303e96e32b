"""`rei resolve`."""

import json
import sys
from pathlib import Path

from rei_core import InputError
from rei_core.cli import Parser
from rei_tocc import load_grounded
from rei_tocc.cli.flags import add_ask_below, add_encoder
from rei_tocc.lines import answer_lines


def add_command(parser: Parser) -> None:
    text = "Resolve dialogues given as JSON Lines, one a line."
    command = parser.command("resolve", _resolve, text)
    command.add_argument("file", metavar="FILE", help="A file, or - for standard input.")
    add_ask_below(command)
    add_encoder(command)


def _resolve(file: str, ask_below: float, encoder: str) -> int:
    try:
        source = sys.stdin.buffer if file == "-" else Path(file).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    with source:
        for answer in answer_lines(source, load_grounded(ask_below, encoder)):
            print(json.dumps(answer), flush=True)
    return 0
