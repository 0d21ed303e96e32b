"""The `rei` command. It only parses and prints."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import NoReturn

from rei_bench.graph import graph_for
from rei_bench.options import EvalOptions
from rei_bench.supervisor import run_graph
from rei_core import InputError, process
from rei_tocc import ASK_BELOW, ENCODER, load_grounded
from rei_tocc.lines import answer_lines


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        given = vars(_parser().parse_args(arguments))
        code: int = given.pop("command")(**given)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return process.EXIT_BAD_INPUT
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return process.EXIT_FAILED
    except KeyboardInterrupt:
        return process.EXIT_INTERRUPTED
    return code


def _parser() -> argparse.ArgumentParser:
    # With abbreviations allowed, a new flag could break a command that works today.
    parser = _Parser(prog="rei", description="Vague requests to robots.", allow_abbrev=False)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: object, text: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=text, description=text, allow_abbrev=False)
        added.set_defaults(command=run)
        return added

    evaluate = command("eval", _evaluate, "Run episodes through the ROS graph, into a rosbag.")
    for option in fields(EvalOptions):
        flag, text = f"--{option.name.replace('_', '-')}", option.metadata["help"]
        if option.default:
            text += f" Default: {'on' if option.default is True else option.default}."
        if isinstance(option.default, bool):
            evaluate.add_argument(flag, action=argparse.BooleanOptionalAction, help=text)
        else:
            evaluate.add_argument(flag, metavar=option.metadata["metavar"], help=text)

    report = command("report", _report, "Print a run's results, from its bag alone.")
    report.add_argument("run", metavar="RUN", help="A run's folder, or the bag in it.")
    report.add_argument("--json", dest="as_json", action="store_true", help="Print one object.")

    resolve = command("resolve", _resolve, "Resolve dialogues given as JSON Lines, one a line.")
    resolve.add_argument("file", metavar="FILE", help="A file, or - for standard input.")
    resolve.add_argument(
        "--ask-below",
        type=float,
        default=ASK_BELOW,
        metavar="CONFIDENCE",
        help="Ask when the confidence is below this; 0 always guesses. Default: %(default)s.",
    )
    resolve.add_argument(
        "--encoder", default=ENCODER, metavar="FOLDER", help=f"A local copy of {ENCODER}."
    )
    return parser


def _evaluate(**given: str | bool | None) -> int:
    texts = {name: str(value) for name, value in given.items() if value is not None}
    return run_graph(graph_for(EvalOptions.from_text(texts)))


def _report(run: str, as_json: bool) -> int:
    from rei_bench.report import render, summarise

    summary = summarise(run)
    print(json.dumps(summary, indent=2) if as_json else render(summary))
    return 0


def _resolve(file: str, ask_below: float, encoder: str) -> int:
    try:
        source = sys.stdin.buffer if file == "-" else Path(file).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    with source:
        for answer in answer_lines(source, load_grounded(ask_below, encoder)):
            print(json.dumps(answer), flush=True)
    return 0
