"""Prior knowledge of which object types take which roles in household tasks."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import Self

from rei_core import Goal, TaskType, canonical_type, known_types, type_key

_SMOOTHING = 1.0


class Priors:
    """Counts of tasks, roles and object types. Types that were never counted score neutrally."""

    def __init__(self, counts: Mapping[str, float]) -> None:
        self.counts = Counter(counts)

    @classmethod
    def of(cls, goals: Iterable[Goal]) -> Self:
        """Counts the roles of these goals, alone and in pairs."""
        counts: Counter[str] = Counter()
        for goal in goals:
            task = goal.task_type
            parts = [(role, type_key(getattr(goal, role))) for role in task.roles]
            counts.update(["", task])
            for role, key in parts:
                counts.update([key, f"{role}={key}", f"{task} {role}={key}"])
            counts.update(f"{task} {a}={x} {b}={y}" for (a, x), (b, y) in combinations(parts, 2))
        return cls(counts)

    def knows(self, name: str) -> bool:
        """Returns whether the type occurs in any counted task."""
        return type_key(name) in self.counts

    def allows(self, role: str, name: str) -> bool:
        """Returns whether the type has had this role in a task. Any role suits an unknown type."""
        return self.counts[f"{role}={type_key(name)}"] > 0 or not (
            self.knows(name) or canonical_type(name) in known_types()
        )

    def of_role(self, role: str, name: str) -> float:
        """Returns the log of the percentage of tasks in which the type has this role."""
        if not self.knows(name):
            return 0.0
        return math.log(100 * (self.counts[f"{role}={type_key(name)}"] + 1) / self.counts[""])

    def with_task(self, task: TaskType, role: str, name: str) -> float:
        """Returns the log ratio of how often the type has this role in this task to chance."""
        part = f"{role}={type_key(name)}"
        expected = self.counts[part] * self.counts[task] / self.counts[""]
        return _lift(self.counts[f"{task} {part}"], expected)

    def together(self, task: TaskType, first: tuple[str, str], second: tuple[str, str]) -> float:
        """Returns that log ratio for two pairs of role and type, in the order of `task.roles`."""
        a, b = (f"{role}={type_key(name)}" for role, name in (first, second))
        expected = self.counts[f"{task} {a}"] * self.counts[f"{task} {b}"]
        return _lift(self.counts[f"{task} {a} {b}"], expected / max(self.counts[task], 1))


def _lift(seen: float, expected: float) -> float:
    return math.log((seen + _SMOOTHING) / (expected + _SMOOTHING))
