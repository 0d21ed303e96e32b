"""Episodes: rei's own format, the starter set, and the REI-Bench reader."""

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
