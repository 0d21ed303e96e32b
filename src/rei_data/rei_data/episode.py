"""Tasks, the conditions in which they are told, and the episodes that result."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from rei_core import Dialogue, Goal, InputError, Scene, Turn

CONTEXTS = ("standard", "noised", "short")
LEVELS = ("explicit", "mixed", "implicit")
CONDITIONS = tuple(f"{context}-{level}" for context in CONTEXTS for level in LEVELS)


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
        present = [c for c in CONDITIONS if any(c in task.dialogues for task in self.tasks)]
        tasks = self.tasks if limit is None else _draw(self.tasks, limit, seed)
        episodes = [Episode(task, c) for task in tasks for c in conditions or present]
        for episode in episodes:
            if episode.condition not in episode.task.dialogues:
                raise InputError(
                    f"{self.name}: task {episode.task.id} has no {episode.condition} dialogue"
                )
        return episodes


def condition_named(name: str) -> str:
    condition = "-".join(name.replace("_", " ").replace("-", " ").lower().split())
    if condition not in CONDITIONS:
        raise InputError(f"unknown condition {name!r}; choose from {', '.join(CONDITIONS)}")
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


def _draw(tasks: Sequence[Task], limit: int, seed: int) -> list[Task]:
    """Takes a task of each type in turn, so a smaller draw is the start of a larger one."""
    by_type = defaultdict(list)
    for task in sorted(tasks, key=lambda task: task.id):
        by_type[task.goal.task_type].append(task)
    piles = [by_type[task_type] for task_type in sorted(by_type)]
    shuffler = random.Random(seed)
    for pile in piles:
        shuffler.shuffle(pile)
    return [task for row in zip_longest(*piles) for task in row if task is not None][:limit]
