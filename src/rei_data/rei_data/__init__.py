"""Data sets of episodes: rei's own file format, the starter set, and the REI-Bench reader.

`load_dataset` opens any of them as a `Dataset`. A data set holds tasks, and each task has one
dialogue for each condition. A task in one condition is an `Episode`.
"""

from rei_data.episode import (
    ALL_CONDITIONS,
    CONDITIONS,
    CONTEXTS,
    HARDER,
    LEVELS,
    Dataset,
    Episode,
    Link,
    Task,
    condition_named,
)
from rei_data.loading import STARTER, digest_of, load_dataset, starter_room
from rei_data.task_solver import TaskSolver, TryTask

__all__ = [
    "ALL_CONDITIONS",
    "CONDITIONS",
    "CONTEXTS",
    "HARDER",
    "LEVELS",
    "STARTER",
    "Dataset",
    "Episode",
    "Link",
    "Task",
    "TaskSolver",
    "TryTask",
    "condition_named",
    "digest_of",
    "load_dataset",
    "starter_room",
]
