"""`rei replay`."""

import json
from dataclasses import asdict
from pathlib import Path

from rei_core import Scene
from rei_core.cli import Parser, mutter, say
from rei_tocc import load_grounded
from rei_tocc.cli.flags import add_ask_below, add_encoder


def add_command(parser: Parser) -> None:
    text = "Resolve a live assistant's bag again, and show changes."
    command = parser.command("replay", _replay, text)
    add = command.add_argument
    add("bag", metavar="BAG")
    add("--objects", default="", metavar="NAME,...", help="If it has no scene.")
    add("--hazards", metavar="WORD,...", help="In place of the built-in list.")
    add("--json", dest="as_json", action="store_true", help="A line for every turn.")
    add_ask_below(command)
    add_encoder(command)


def _replay(
    bag: str, objects: str, hazards: str | None, as_json: bool, ask_below: float, encoder: str
) -> int:
    from rei_tocc.assistant.hazards import default_hazards
    from rei_tocc.assistant.manners import Manners
    from rei_tocc.replay import Recording

    recording = Recording(Path(bag).expanduser())
    words = default_hazards() if hazards is None else list(filter(str.strip, hazards.split(",")))
    listener = load_grounded(ask_below, encoder)
    room = Scene.of_names(map(str.strip, objects.split(",")))
    turns = changed = 0
    for turn in recording.replay(lambda: Manners(listener, words), room):
        turns, changed = turns + 1, changed + (turn.then != turn.now)
        if as_json:
            print(json.dumps(asdict(turn) | {"changed": turn.then != turn.now}))
        elif turn.then != turn.now:
            say(f"{turn.namespace}: {turn.said}" if len(recording.namespaces) > 1 else turn.said)
            say(f"  then: {turn.then.status} {turn.then.text}")
            say(f"  now:  {turn.now.status} {turn.now.text}")
    (mutter if as_json else say)(f"{changed} of {turns} turns would change.")
    return 0
