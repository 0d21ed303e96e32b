"""The paper's filter on how often a dialogue names its target."""

from rei_core import Dialogue
from rei_core.mentions import Match, Transcript, find_mentions
from rei_data import HARDER, Task


def things_named(dialogue: Dialogue, task: Task) -> list[list[str]]:
    """Returns, for each turn, the object types that it mentions by name or synonym, in order.

    A person or brand that is named like an object, such as "Mrs Apple", does not count.
    """
    transcript, types = Transcript(dialogue.turns), task.scene.types
    named: list[list[str]] = [[] for _ in dialogue.turns]
    for mention in find_mentions(transcript, types, exclusive=not task.scene.alfred):
        if mention.match >= Match.SYNONYM and not mention.proper:
            named[transcript.words[mention.span[0]].turn].append(types[mention.thing])
    return named


def broken_rule(dialogue: Dialogue, condition: str, task: Task) -> str:
    """Returns the first rule of its condition that a dialogue breaks, or an empty string."""
    context, _, level = condition.partition("-")
    *earlier, request = named = things_named(dialogue, task)
    target = task.goal.target
    turns = sum(target in things for things in earlier)
    movable = {thing.type for thing in task.scene.objects if thing.pickupable}
    first = next((thing for things in named for thing in things if thing in movable), None)
    rules = {
        "an explicit request does not name the target": level == "explicit"
        and target not in request,
        "a vague request names the target": level != "explicit" and target in request,
        "no earlier turn names the target": turns == 0,
        "fewer than two earlier turns name the target": (
            context in ("standard", "noised") and level != "implicit" and turns < 2
        ),
        "a short dialogue names the target in several turns": context == "short" and turns > 1,
        "an implicit dialogue names the target again": (
            level == "implicit" and sum(things.count(target) for things in earlier) > 1
        ),
        "the first thing named is the target": condition in HARDER and first == target,
    }
    return next((rule for rule, broken in rules.items() if broken), "")
