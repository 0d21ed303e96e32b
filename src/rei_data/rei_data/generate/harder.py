"""Writes the conditions that REI-Bench lacks, in which the first object named is not the target."""

from dataclasses import replace

from rei_core import spoken
from rei_data import HARDER
from rei_data.generate.seeds import Seed
from rei_data.generate.stages import Draft, LinkedDialogue, fill_slots
from rei_data.generate.writer import Writer


def distractor_types(seed: Seed) -> list[str]:
    """Returns the movable types in the room whose names do not overlap with any in the goal."""
    goal = seed.task.goal
    own = [spoken(getattr(goal, role)) for role in goal.task_type.roles]
    movable = dict.fromkeys(thing.type for thing in seed.task.scene.objects if thing.pickupable)
    return [t for t in movable if not any(name in spoken(t) or spoken(t) in name for name in own)]


def write_harder_conditions(seed: Seed, writer: Writer) -> dict[str, LinkedDialogue]:
    """Writes a dialogue for each of the three harder conditions.

    In `topic`, the person talks of another object and then changes the subject. In `correction`,
    they talk of another object and then say that they meant the target. In `distractor`, they name
    the target together with a similar object, and the request's description fits both.
    """
    goal, request = seed.task.goal, writer.request(seed)
    other, (similar, shared_description) = (
        writer.rng.choice(distractor_types(seed)),
        _similar_object(seed, writer),
    )
    off_topic = [t.replace("<T>", "<O>") for t in writer.history(replace(goal, target=other))]
    off_topic = [turn for turn in off_topic if "<O>" in turn][:2]
    history = writer.history(goal)
    last = writer.rng.sample([writer.reason(goal), writer.phrasebook.pick("dismissals")], 2)
    drafts = (
        (
            other,
            "",
            [*off_topic, f"{writer.phrasebook.pick('switches')} {history[0]}", *history[1:]],
        ),
        (other, "", [*off_topic, writer.phrasebook.pick("corrections")]),
        (similar, shared_description, [writer.phrasebook.pick("pairings"), *last]),
    )
    return {
        condition: fill_slots(
            Draft([*(turn.replace("<O>", spoken(thing)) for turn in turns), request], description),
            "mixed",
            seed,
            writer,
        )
        for condition, (thing, description, turns) in zip(HARDER, drafts, strict=True)
    }


def _similar_object(seed: Seed, writer: Writer) -> tuple[str, str]:
    """Returns another object type that is like the target, and a description that fits both."""

    def descriptions(thing: str) -> list[str]:
        return [*seed.descriptions.get(thing, ()), *writer.phrasebook.descriptions(thing)]

    target, others = descriptions(seed.task.goal.target), distractor_types(seed)
    shared = [
        (other, words) for other in others for words in descriptions(other) if words in target
    ]
    return writer.rng.choice(shared or [(other, "item") for other in others])
