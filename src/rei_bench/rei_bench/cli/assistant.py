"""`rei resolve`, `serve`, `chat`, `replay` and `doctor`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path

from rei_bench.cli.parser import Parser, as_texts, mutter, say
from rei_bench.live import chat_graph, serve_graph
from rei_core import InputError, Scene, process
from rei_core.supervisor import run_graph
from rei_lm import DEFAULT_MODEL
from rei_tocc import ASK_BELOW, ENCODER, load_grounded
from rei_tocc.assistant.graph import AssistantOptions
from rei_tocc.assistant.hazards import default_hazards
from rei_tocc.assistant.manners import Manners
from rei_tocc.lines import answer_lines


def add_commands(parser: Parser) -> None:
    chat = parser.command("chat", _chat, "Talk to the whole graph, in a bundled room.")
    chat.add_argument("--room", default="kitchen", help="kitchen, lounge, bathroom or bedroom.")
    chat.add_argument("--planner", default="", help="Default: symbolic with grounded, else saycan.")
    chat.add_argument("--method", default="grounded", help="grounded, tocc or a plug-in.")
    chat.add_argument("--model", default=DEFAULT_MODEL, metavar="HUB_ID|FOLDER|URL")

    serve = parser.command("serve", _serve, "Run the assistant, for a robot to subscribe to.")
    serve.add_options(AssistantOptions)
    serve.add_argument("--record", default="", metavar="DIR", help="Keep a bag, speech included.")

    resolve = parser.command(
        "resolve", _resolve, "Resolve dialogues given as JSON Lines, one a line."
    )
    resolve.add_argument("file", metavar="FILE", help="A file, or - for standard input.")

    replay = parser.command(
        "replay", _replay, "Resolve a live assistant's bag again, and show changes."
    )
    replay.add_argument("bag", metavar="BAG")
    replay.add_argument("--objects", default="", metavar="NAME,...", help="If it has no scene.")
    replay.add_argument("--hazards", metavar="WORD,...", help="In place of the built-in list.")
    replay.add_argument(
        "--json", dest="as_json", action="store_true", help="A line for every turn."
    )

    doctor = parser.command("doctor", _doctor, "Check the installation, and say how to mend it.")
    doctor.add_argument("--model", default="", metavar="HUB_ID|FOLDER|URL", help="Load this too.")
    doctor.add_argument("--dataset", default="", metavar="PATH", help="Read this too.")

    for command in (resolve, replay):
        text = "Ask when the confidence is below this; 0 always guesses. Default: %(default)s."
        command.add_argument(
            "--ask-below", type=float, default=ASK_BELOW, metavar="CONFIDENCE", help=text
        )
    for command in (resolve, replay, doctor):
        text = "A model that `make train` wrote, in place of the shipped one."
        command.add_argument("--encoder", default=ENCODER, metavar="FOLDER", help=text)


def _chat(room: str, planner: str, method: str, model: str) -> int:
    return run_graph(chat_graph(room, planner, method, model))


def _serve(record: str, **given: object) -> int:
    code = run_graph(serve_graph(AssistantOptions.from_text(as_texts(given)), record))
    # A signal is how a service is meant to end.
    return 0 if code == process.EXIT_INTERRUPTED else code


def _resolve(file: str, ask_below: float, encoder: str) -> int:
    try:
        source = sys.stdin.buffer if file == "-" else Path(file).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    with source:
        for answer in answer_lines(source, load_grounded(ask_below, encoder)):
            print(json.dumps(answer), flush=True)
    return 0


def _replay(
    bag: str, objects: str, hazards: str | None, as_json: bool, ask_below: float, encoder: str
) -> int:
    from rei_bench.rerun import rerun

    words = default_hazards() if hazards is None else list(filter(str.strip, hazards.split(",")))
    manners = Manners(load_grounded(ask_below, encoder), words)
    turns = changed = 0
    for turn in rerun(bag, manners, Scene.of_names(map(str.strip, objects.split(",")))):
        turns, changed = turns + 1, changed + (turn.then != turn.now)
        if as_json:
            print(json.dumps(asdict(turn) | {"changed": turn.then != turn.now}))
        elif turn.then != turn.now:
            say(turn.said)
            say(f"  then: {turn.then.status} {turn.then.text}")
            say(f"  now:  {turn.now.status} {turn.now.text}")
    (mutter if as_json else say)(f"{changed} of {turns} turns would change.")
    return 0


def _doctor(model: str, dataset: str, encoder: str) -> int:
    from rei_bench.doctor import examine

    code = 0
    for finding in examine(model, dataset, encoder):
        say(f"{finding.subject:<10} {finding.state:<7} {finding.detail}")
        if finding.remedy:
            say(f"{'':<18} {finding.remedy}")
        code = process.EXIT_FAILED if finding.state == "FAILED" else code
    return code
