"""The result of checking a data set, and its two printed forms."""

import json
from collections.abc import Sequence

import msgspec
from tabulate import simple_separated_format, tabulate

from rei_core.text import printable

_CONDITION_HEADINGS = (
    "condition",
    "episodes",
    "earlier mentions",
    "request names it",
    "never named",
    "break a rule",
)


class ConditionCounts(msgspec.Struct):
    """How the dialogues of one condition name their target, by its name or by a synonym."""

    episodes: int = 0
    earlier_mentions: int = 0
    """The mentions in all turns before the request, summed over the episodes."""
    request_names_target: int = 0
    """The episodes whose last turn names the target."""
    never_names_target: int = 0
    """The episodes in which no turn names the target."""
    breaks_a_rule: int = 0
    """The episodes that the generator's filter on mentions would reject."""


class CheckResult(msgspec.Struct, frozen=True, kw_only=True):
    """What a check found. Its fields are the keys of `rei data check --json`, in order."""

    name: str
    note: str
    tasks: int
    task_types: dict[str, int]
    """The number of tasks of each type."""
    conditions: dict[str, ConditionCounts]
    unsolvable: dict[str, str]
    """Why the planner `oracle` failed, by the id of each task that it did not solve."""
    tried_by_oracle: int
    """The number of tasks that `oracle` tried, which is 0 if it is not installed."""
    held_at_start: list[str]
    """The ids of the tasks whose goal holds before the robot moves."""
    faults: list[str]
    """Each error in the data, with its file and place."""


def format_json(result: CheckResult) -> str:
    """Returns what `rei data check --json` prints. It is ASCII, whatever the data holds."""
    return json.dumps(msgspec.to_builtins(result), indent=2)


def format_text(result: CheckResult, missing: str) -> str:
    """Returns what `rei data check` prints: a title, two tables and notes.

    `missing` names what is not installed. It is shown only if `oracle` tried no task.
    """
    lines = [f"{result.name}: {result.tasks} tasks. {result.note}".strip(), ""]
    conditions = [
        (
            name,
            counts.episodes,
            f"{counts.earlier_mentions / counts.episodes:.2f}",
            counts.request_names_target,
            counts.never_names_target,
            counts.breaks_a_rule,
        )
        for name, counts in result.conditions.items()
    ]
    lines += _table(_CONDITION_HEADINGS, conditions)
    lines += _table(("task type", "tasks"), list(result.task_types.items()))
    if conditions:
        lines.append(
            "Mentions are those of the target, by name or synonym, as a mean for an episode."
        )
    lines += [f"oracle cannot solve {task}: {cause}" for task, cause in result.unsolvable.items()]
    lines += [f"The goal of {task} holds at the start." for task in result.held_at_start]
    if result.tried_by_oracle < result.tasks:
        lines.append(f"oracle tried no task, since {missing} is not installed.")
    lines += [f"fault: {fault}" for fault in result.faults]
    lines.append(
        f"{len(result.unsolvable)} tasks that oracle cannot solve, {len(result.faults)} faults."
    )
    return "\n".join(map(printable, lines))


def _table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> list[str]:
    """Returns the lines of a table with a blank one after them, or no lines if it has no rows."""
    if not rows:
        return []
    # The headings go in as a row, because tabulate would widen every column that has a header.
    table = tabulate(
        [headings, *rows],
        tablefmt=simple_separated_format("   "),
        colalign=["left", *["right"] * (len(headings) - 1)],
        disable_numparse=True,
    )
    return [*table.splitlines(), ""]
