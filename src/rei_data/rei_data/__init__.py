"""Episodes: rei's own format, the starter set, and the REI-Bench reader."""

from rei_data.episode import CONDITIONS, CONTEXTS, LEVELS, Dataset, Episode, Task, condition_named
from rei_data.loading import STARTER, load_dataset

__all__ = [
    "CONDITIONS",
    "CONTEXTS",
    "LEVELS",
    "STARTER",
    "Dataset",
    "Episode",
    "Task",
    "condition_named",
    "load_dataset",
]
