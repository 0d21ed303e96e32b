"""Conditions that REI-Bench lacks, in which the first thing that is named is not the target."""

from dataclasses import replace

from rei_core import spoken
from rei_data import HARDER
from rei_data.generate.seeds import Seed
from rei_data.generate.stages import Draft, Told, worded
from rei_data.generate.writer import Writer


def decoys(seed: Seed) -> list[str]:
    """The things in the room that could be taken for the target."""
    goal = seed.task.goal
    own = [spoken(getattr(goal, role)) for role in goal.task_type.roles]
    movable = dict.fromkeys(thing.type for thing in seed.task.scene.objects if thing.pickupable)
    return [t for t in movable if not any(name in spoken(t) or spoken(t) in name for name in own)]


def tell_harder(seed: Seed, writer: Writer) -> dict[str, Told]:
    goal, request = seed.task.goal, writer.request(seed)
    other, (rival, kind) = writer.rng.choice(decoys(seed)), _rival(seed, writer)
    astray = [t.replace("<T>", "<O>") for t in writer.history(replace(goal, target=other))]
    astray = [turn for turn in astray if "<O>" in turn][:2]
    history = writer.history(goal)
    last = writer.rng.sample([writer.reason(goal), writer.book.pick("dismissals")], 2)
    stories = (
        (other, "", [*astray, f"{writer.book.pick('switches')} {history[0]}", *history[1:]]),
        (other, "", [*astray, writer.book.pick("corrections")]),
        (rival, kind, [writer.book.pick("pairings"), *last]),
    )
    return {
        condition: worded(
            Draft([*(turn.replace("<O>", spoken(thing)) for turn in turns), request], description),
            "mixed",
            seed,
            writer,
        )
        for condition, (thing, description, turns) in zip(HARDER, stories, strict=True)
    }


def _rival(seed: Seed, writer: Writer) -> tuple[str, str]:
    """Another thing of the target's kind, and the words that fit both."""

    def descriptions(thing: str) -> list[str]:
        return [*seed.descriptions.get(thing, ()), *writer.book.descriptions(thing)]

    target, others = descriptions(seed.task.goal.target), decoys(seed)
    shared = [
        (other, words) for other in others for words in descriptions(other) if words in target
    ]
    return writer.rng.choice(shared or [(other, "item") for other in others])
