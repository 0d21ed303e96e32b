"""Tasks, the conditions in which they are told, and the episodes that result."""

import random
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import TypeVar

from rei_core import Dialogue, Goal, InputError, Scene, Turn

CONTEXTS = ("standard", "noised", "short")
LEVELS = ("explicit", "mixed", "implicit")
CONDITIONS = tuple(f"{context}-{level}" for context in CONTEXTS for level in LEVELS)
HARDER = ("topic-mixed", "correction-mixed", "distractor-mixed")
"""Not in REI-Bench. In these, the first thing that is named is not the target."""
ALL_CONDITIONS = (*CONDITIONS, *HARDER)

T = TypeVar("T")


@dataclass(frozen=True)
class Link:
    """What an expression in a dialogue truly refers to."""

    turn: int
    """Counted from 1."""
    start: int
    """Where in the turn's text the expression is."""
    expression: str
    referent: str
    role: str


@dataclass(frozen=True)
class Task:
    id: str
    trial: str
    """Shared by tasks that have one scene and goal, whose outcomes are not independent."""
    scene: Scene
    goal: Goal
    dialogues: dict[str, Dialogue]
    """By condition."""
    thor_json: str = ""
    """How AI2-THOR restores the scene, or empty if it cannot."""
    links: dict[str, tuple[Link, ...]] = field(default_factory=dict)
    """By condition, where the data has them."""
    listed_scene: Scene | None = None
    """The room as its file lists it, if `scene` takes a tap for a faucet or the like."""


@dataclass(frozen=True)
class Seed:
    """What the generator writes dialogues for."""

    task: Task
    """It has no dialogues yet."""
    instructions: tuple[str, ...] = ()
    """Clear wordings of the task, if there are any."""
    descriptions: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Vague ways to refer to the room's things, by type."""


@dataclass(frozen=True)
class Episode:
    task: Task
    condition: str

    @property
    def id(self) -> str:
        return f"{self.task.id}/{self.condition}"

    @property
    def dialogue(self) -> Dialogue:
        return self.task.dialogues[self.condition]

    @property
    def request_links(self) -> list[Link]:
        """The links of the last turn, one for each role."""
        links, last = self.task.links.get(self.condition, ()), len(self.dialogue.turns)
        return list({link.role: link for link in links if link.turn == last}.values())


@dataclass(frozen=True)
class Dataset:
    name: str
    note: str
    """What every report on this data must say about it, such as who wrote it."""
    tasks: tuple[Task, ...]

    def episodes(
        self, conditions: Sequence[str] = (), limit: int | None = None, seed: int = 0
    ) -> list[Episode]:
        """Each task in each condition; by default, in every condition that the data has.

        `limit` draws that many tasks, evenly by type and whatever the conditions are.
        """
        present = [c for c in ALL_CONDITIONS if any(c in task.dialogues for task in self.tasks)]
        drawn = evenly(self.tasks, lambda task: (task.goal.task_type, task.id), seed)
        tasks = self.tasks if limit is None else drawn[:limit]
        episodes = [Episode(task, c) for task in tasks for c in conditions or present]
        for episode in episodes:
            if episode.condition not in episode.task.dialogues:
                raise InputError(
                    f"{self.name}: task {episode.task.id} has no {episode.condition} dialogue"
                )
        return episodes


def condition_named(name: str) -> str:
    condition = "-".join(name.replace("_", " ").replace("-", " ").lower().split())
    if condition not in ALL_CONDITIONS:
        raise InputError(f"unknown condition {name!r}; choose from {', '.join(ALL_CONDITIONS)}")
    return condition


def dialogue_of(turns: Sequence[Turn]) -> Dialogue:
    """Checks turns against the limits, and takes the last as the request."""
    if not turns:
        raise InputError("the dialogue has no turn")
    for number, turn in enumerate(turns, start=1):
        if not turn.text:
            raise InputError(f"turn {number} is empty")
    dialogue = Dialogue(tuple(turns[:-1]), turns[-1])
    dialogue.check()
    return dialogue


def evenly(items: Sequence[T], type_and_id: Callable[[T], tuple[str, str]], seed: int) -> list[T]:
    """Shuffled, with one of each type in turn, so a smaller draw is the start of a larger one."""
    piles = defaultdict(list)
    for item in sorted(items, key=type_and_id):
        piles[type_and_id(item)[0]].append(item)
    shuffler = random.Random(seed)
    for pile in piles.values():
        shuffler.shuffle(pile)
    return [item for row in zip_longest(*piles.values()) for item in row if item is not None]
