"""The command `rei replay`, which resolves a recorded conversation again and shows the changes."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rei_core import Scene
from rei_core.cli import Parser, print_notice, say
from rei_tocc import load_grounded
from rei_tocc.cli.flags import add_ask_below, add_encoder


def add_command(parser: Parser) -> None:
    """Adds `rei replay` to the command line."""
    text = "Resolve a live assistant's bag again, and show changes."
    command = parser.command("replay", _replay, text)
    add = command.add_argument
    add("bag", metavar="BAG")
    add("--objects", default="", metavar="NAME,...", help="If it has no scene.")
    add("--hazards", metavar="WORD,...", help="In place of the built-in list.")
    add("--actions", metavar="NAME,...", help="The actions that the robot has. Without it, all.")
    add("--vocabulary", default="", metavar="FILE", help="The household's own names and hazards.")
    add("--json", dest="as_json", action="store_true", help="A line for every turn.")
    add_ask_below(command)
    add_encoder(command)


def _replay(
    bag: str, as_json: bool, ask_below: float, encoder: str, vocabulary: str, **lists: str | None
) -> int:
    from rei_tocc.assistant.parameters import ToccParameters
    from rei_tocc.assistant.policy import DialoguePolicy
    from rei_tocc.assistant.vocabulary import read_vocabulary
    from rei_tocc.replay import Recording

    # The node's parameter class parses the lists, so that they mean the same as on a robot.
    given: dict[str, Any] = {name: (text,) for name, text in lists.items() if text is not None}
    settings = ToccParameters(vocabulary=vocabulary, **given)
    household = read_vocabulary(vocabulary)
    recording = Recording(Path(bag).expanduser())
    resolver = load_grounded(ask_below, encoder)

    def new_policy() -> DialoguePolicy:
        return DialoguePolicy(
            resolver, settings.hazards, actions=settings.actions, vocabulary=household
        )

    turns = changed = 0
    for turn in recording.replay(new_policy, Scene.of_names(settings.objects)):
        turns, changed = turns + 1, changed + (turn.then != turn.now)
        if as_json:
            print(json.dumps(asdict(turn) | {"changed": turn.then != turn.now}))
        elif turn.then != turn.now:
            say(f"{turn.namespace}: {turn.said}" if len(recording.namespaces) > 1 else turn.said)
            say(f"  then: {turn.then.status} {turn.then.text}")
            say(f"  now:  {turn.now.status} {turn.now.text or turn.reply}")
    (print_notice if as_json else say)(f"{changed} of {turns} turns would change.")
    return 0
