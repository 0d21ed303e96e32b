"""Defines the flags that several commands share."""

from rei_core.cli import Parser
from rei_tocc.defaults import ASK_BELOW, ENCODER


def add_ask_below(command: Parser) -> None:
    """Adds the flag --ask-below to a command."""
    text = "Ask when the confidence is below this; 0 always guesses. Default: %(default)s."
    command.add_argument(
        "--ask-below", type=float, default=ASK_BELOW, metavar="CONFIDENCE", help=text
    )


def add_encoder(command: Parser) -> None:
    """Adds the flag --encoder to a command."""
    text = "A model that `make train` wrote, in place of the shipped one."
    command.add_argument("--encoder", default=ENCODER, metavar="FOLDER", help=text)
