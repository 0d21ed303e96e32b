"""The command `rei resolve`, which resolves dialogues from a JSON Lines file."""

import json
import math
import sys
from pathlib import Path

from rei_core import InputError
from rei_core.cli import Parser
from rei_lm import load_model
from rei_tocc import load_grounded
from rei_tocc.cli.flags import add_ask_below, add_encoder
from rei_tocc.lines.answers import answer_lines

_SECONDS = 20.0


def add_command(parser: Parser) -> None:
    """Adds `rei resolve` to the command line."""
    text = "Resolve dialogues given as JSON Lines, one a line."
    command = parser.command("resolve", _resolve, text)
    command.add_argument("file", metavar="FILE", help="A file, or - for standard input.")
    add_ask_below(command)
    add_encoder(command)
    text = "Ask this model about doubtful phrases first. It is sent the dialogue and the scene."
    command.add_argument("--second-opinion", default="", metavar="HUB_ID|FOLDER|URL", help=text)
    text = "Which of that server's models, if it has several."
    command.add_argument("--second-opinion-name", default="", metavar="NAME", help=text)
    text = "How long a server's second opinion may take. Default: %(default)s."
    command.add_argument(
        "--second-opinion-seconds", type=float, default=_SECONDS, help=text, metavar="SECONDS"
    )


def _resolve(
    file: str,
    ask_below: float,
    encoder: str,
    second_opinion: str,
    second_opinion_name: str,
    second_opinion_seconds: float,
) -> int:
    if not 0 < (seconds := second_opinion_seconds) < math.inf:
        raise InputError(f"second_opinion_seconds must be a positive number, not {seconds}")
    try:
        source = sys.stdin.buffer if file == "-" else Path(file).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    with source:
        model = None
        if second_opinion:
            model = load_model(
                second_opinion, "auto", second_opinion_name, seconds, deadline=seconds
            )
        for answer in answer_lines(source, load_grounded(ask_below, encoder, model)):
            print(json.dumps(answer), flush=True)
    return 0
