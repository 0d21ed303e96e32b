"""What makes sense together, counted from household tasks. Unknown things are left neutral."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import Self

from rei_core import Goal, TaskType, canonical_type, known_types, type_key

_SMOOTHING = 1.0


class Priors:
    def __init__(self, counts: Mapping[str, float]) -> None:
        self.counts = Counter(counts)

    @classmethod
    def of(cls, goals: Iterable[Goal]) -> Self:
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
        return type_key(name) in self.counts

    def allows(self, role: str, name: str) -> bool:
        """Whether the thing has had this role in a task. Any role suits an unknown thing."""
        return self.counts[f"{role}={type_key(name)}"] > 0 or not (
            self.knows(name) or canonical_type(name) in known_types()
        )

    def of_role(self, role: str, name: str) -> float:
        """The log of how many tasks in a hundred give the thing this role."""
        if not self.knows(name):
            return 0.0
        return math.log(100 * (self.counts[f"{role}={type_key(name)}"] + 1) / self.counts[""])

    def with_task(self, task: TaskType, role: str, name: str) -> float:
        """The log of how much likelier than chance the thing has this role in this task."""
        part = f"{role}={type_key(name)}"
        expected = self.counts[part] * self.counts[task] / self.counts[""]
        return _lift(self.counts[f"{task} {part}"], expected)

    def together(self, task: TaskType, first: tuple[str, str], second: tuple[str, str]) -> float:
        """The same for two roles with their things, in the order of `task.roles`."""
        a, b = (f"{role}={type_key(name)}" for role, name in (first, second))
        expected = self.counts[f"{task} {a}"] * self.counts[f"{task} {b}"]
        return _lift(self.counts[f"{task} {a} {b}"], expected / max(self.counts[task], 1))


def _lift(seen: float, expected: float) -> float:
    return math.log((seen + _SMOOTHING) / (expected + _SMOOTHING))
