"""Resolving the turns of a live assistant's bag again. It has no ROS, so it can publish nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rei_bench.bag.reader import read_bag
from rei_core import InputError, NoAnswerError, Scene
from rei_tocc.assistant.heard import Heard, scene_for
from rei_tocc.assistant.manners import Manners


@dataclass(frozen=True)
class Outcome:
    status: str
    text: str
    """The instruction or the question."""


@dataclass(frozen=True)
class Rerun:
    turn_id: str
    said: str
    then: Outcome
    now: Outcome


def rerun(bag: Path | str, manners: Manners, room: Scene) -> Iterator[Rerun]:
    """Each turn in the context that it had. `room` stands in where the bag has no scene."""
    then: dict[str, Outcome] = {}
    for topic, message in read_bag(bag, _named("resolution", "episode_outcome")):
        if topic.endswith("episode_outcome"):
            raise InputError(
                f"{bag} is a bench run; run it again with rei eval, and use rei compare"
            )
        shown = [q.question for q in message.question] or [i.text for i in message.instruction]
        then[message.turn_id] = Outcome(message.status, "".join(shown))
    if not then:
        raise InputError(f"{bag} has no resolution; record pending_turn, resolution and scene")
    latest: dict[tuple[str, str], Any] = {}
    for topic, message in read_bag(bag, _named("scene", "people", "pending_turn")):
        namespace, _, name = topic.rpartition("/")
        if name != "pending_turn":
            latest[namespace, name] = message
        elif (old := then.get(message.turn.id)) and old.status != "dropped":
            seen, people = (latest.get((namespace, topic)) for topic in ("scene", "people"))
            scene = scene_for(message.conversation, seen, people, room)
            yield Rerun(message.turn.id, message.turn.text, old, _outcome(manners, message, scene))


def _named(*names: str) -> Any:
    return lambda topic: topic.rpartition("/")[2] in names


def _outcome(manners: Manners, pending: Any, scene: Scene | None) -> Outcome:
    heard = Heard.from_msg(pending, pending.open_question, pending.open_instructions)
    try:
        found = manners.decide(heard, scene, manners.listen(heard, scene)).resolution
    except (InputError, NoAnswerError):
        return Outcome("failed", "")
    shown = found.question or found.instruction
    return Outcome(found.status, shown.text if shown else "")
