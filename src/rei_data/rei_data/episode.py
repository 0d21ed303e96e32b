"""The types that describe a data set: tasks, conditions and episodes."""

import random
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import TypeVar

from rei_core import Dialogue, Goal, InputError, Scene, Turn

CONTEXTS = ("standard", "noised", "short")
"""What comes before the request. `standard` is a few turns about the task, `noised` adds a person
or brand that is named like an object, and `short` drops part of the noised dialogue.
"""
LEVELS = ("explicit", "mixed", "implicit")
"""How vague a dialogue is. `explicit` names the objects throughout, `mixed` is vague in the request
only, and `implicit` is vague everywhere after the first mention.
"""
CONDITIONS = tuple(f"{context}-{level}" for context in CONTEXTS for level in LEVELS)
"""REI-Bench's nine conditions, each named `<context>-<level>`, such as `noised-mixed`."""
HARDER = ("topic-mixed", "correction-mixed", "distractor-mixed")
"""Three conditions that REI-Bench lacks. In these, the first movable object that the dialogue names
is not the target.
"""
ALL_CONDITIONS = (*CONDITIONS, *HARDER)
"""Every condition, in the order in which reports list them."""

T = TypeVar("T")


@dataclass(frozen=True)
class Link:
    """An annotation that says what an expression in a dialogue truly refers to."""

    turn: int
    """The number of the turn that has the expression, counted from 1."""
    start: int
    """The index of the expression's first character in the turn's text."""
    expression: str
    """The words as they stand in the turn, such as "the warm drink" or "it"."""
    referent: str
    """The object type that the words refer to, such as `Mug`."""
    role: str
    """The referent's role in the goal: `target`, `destination`, `container` or `lamp`."""


@dataclass(frozen=True)
class Task:
    """A scene and a goal, with a dialogue that asks for that goal in each condition."""

    id: str
    """The name of the task, unique in its data set. It travels with every message, so it should not
    spell out the goal.
    """
    trial: str
    """A name shared by the tasks that have the same scene and goal. Their outcomes are not
    independent, which statistics must allow for.
    """
    scene: Scene
    """The room as it is before the robot moves."""
    goal: Goal
    """What must be true of the scene at the end."""
    dialogues: dict[str, Dialogue]
    """The dialogue of each condition, by the condition's name."""
    thor_json: str = ""
    """The JSON from which AI2-THOR restores the scene, or an empty string if it cannot."""
    links: dict[str, tuple[Link, ...]] = field(default_factory=dict)
    """The annotated expressions of each condition, where the data has them."""
    listed_scene: Scene | None = None
    """The room as its file lists it, if `scene` differs because an object stands in for an
    appliance, as a tap does for a faucet. Otherwise it is None.
    """


@dataclass(frozen=True)
class Seed:
    """A room and a goal for which the generator is to write dialogues."""

    task: Task
    """The task, which has no dialogues yet."""
    instructions: tuple[str, ...] = ()
    """Clear wordings of the task, if there are any."""
    descriptions: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Vague ways to refer to the room's objects, by object type."""


@dataclass(frozen=True)
class Episode:
    """One task in one condition. It is the unit that a run plays and scores."""

    task: Task
    condition: str

    @property
    def id(self) -> str:
        """The episode's name, which is `<task id>/<condition>`."""
        return f"{self.task.id}/{self.condition}"

    @property
    def dialogue(self) -> Dialogue:
        """The task's dialogue in this condition. Its last turn is the request."""
        return self.task.dialogues[self.condition]

    @property
    def request_links(self) -> list[Link]:
        """The links in the request, which is the last turn. If a role has several, only the last
        one is kept.
        """
        links, last = self.task.links.get(self.condition, ()), len(self.dialogue.turns)
        return list({link.role: link for link in links if link.turn == last}.values())


@dataclass(frozen=True)
class Dataset:
    """A named set of tasks, as `load_dataset` returns it."""

    name: str
    note: str
    """What every report on this data must say about it, such as who wrote it."""
    tasks: tuple[Task, ...]

    def episodes(
        self, conditions: Sequence[str] = (), limit: int | None = None, seed: int = 0
    ) -> list[Episode]:
        """Returns an episode for each task in each condition.

        Args:
            conditions: The conditions to use. By default, they are all those that the data has.
            limit: How many tasks to draw, evenly across the task types. The draw does not depend on
                the conditions, and a smaller draw is the start of a larger one. By default, every
                task is used, in the order of the data.
            seed: The random seed of that draw.

        Raises:
            InputError: A task has no dialogue for one of the conditions.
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
    """Returns the standard spelling of a condition, such as `noised-mixed` for "Noised_Mixed".

    Raises:
        InputError: There is no such condition.
    """
    condition = "-".join(name.replace("_", " ").replace("-", " ").lower().split())
    if condition not in ALL_CONDITIONS:
        raise InputError(f"unknown condition {name!r}; choose from {', '.join(ALL_CONDITIONS)}")
    return condition


def dialogue_of(turns: Sequence[Turn]) -> Dialogue:
    """Returns a dialogue whose request is the last of these turns.

    Raises:
        InputError: There is no turn, a turn is empty, or the dialogue is over a size limit.
    """
    if not turns:
        raise InputError("the dialogue has no turn")
    for number, turn in enumerate(turns, start=1):
        if not turn.text:
            raise InputError(f"turn {number} is empty")
    dialogue = Dialogue(tuple(turns[:-1]), turns[-1])
    dialogue.check()
    return dialogue


def evenly(items: Sequence[T], type_and_id: Callable[[T], tuple[str, str]], seed: int) -> list[T]:
    """Shuffles the items, and returns them with one of each type in turn.

    Any first part of the result is therefore spread evenly across the types. The order in which the
    items are given makes no difference, because they are first sorted by `type_and_id`.
    """
    by_type = defaultdict(list)
    for item in sorted(items, key=type_and_id):
        by_type[type_and_id(item)[0]].append(item)
    rng = random.Random(seed)
    for group in by_type.values():
        rng.shuffle(group)
    return [item for row in zip_longest(*by_type.values()) for item in row if item is not None]
