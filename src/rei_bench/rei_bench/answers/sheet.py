"""Writes a sheet with what the robot would know of each episode, and a column for the answer."""

import csv
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from rei_bench.answers.cells import one_line, to_cell
from rei_bench.answers.ids import sheet_id
from rei_core import InputError, spoken
from rei_core.files import new_file
from rei_data import Episode

COLUMNS = ("id", "objects", "dialogue", "request", "instruction")

_VAGUEST_FIRST = (
    *("short-implicit", "noised-implicit", "standard-implicit"),
    *("short-mixed", "distractor-mixed", "correction-mixed", "topic-mixed"),
    *("noised-mixed", "standard-mixed"),
    *("short-explicit", "noised-explicit", "standard-explicit"),
)


def write_sheet(episodes: Iterable[Episode], out: Path) -> None:
    """Writes the episodes to a new .csv or .jsonl file, or raises `InputError`.

    The explicit version of a task gives away the answer to its vague versions, so the vaguest
    condition comes first. Within a condition, the rows are sorted by id, which shuffles them.
    """
    if (suffix := out.suffix.lower()) not in (".csv", ".jsonl"):
        raise InputError(f"cannot write {out}: a sheet's name must end in .csv or .jsonl")
    ranked = sorted((_VAGUEST_FIRST.index(one.condition), _row(one)) for one in episodes)
    rows = [row for _, row in ranked]
    with new_file(out) as file:
        if suffix == ".jsonl":
            file.writelines(json.dumps(dict(zip(COLUMNS, row, strict=True))) + "\n" for row in rows)
            return
        if not all(cell.isascii() for row in rows for cell in row):
            file.write("\ufeff")  # Without the mark, Excel garbles whatever is not ASCII.
        csv.writer(file).writerows([COLUMNS, *(map(to_cell, row) for row in rows)])


def sheets_for_people(episodes: Sequence[Episode]) -> list[list[Episode]]:
    """Splits the episodes as a Latin square, into as many sheets as a task has conditions.

    No sheet has a task twice, and each has an even mix of conditions and task types. The tasks of
    one trial have the same answer, so a sheet has them all in the same condition.
    """
    by_task = defaultdict(list)
    for episode in episodes:
        by_task[episode.task.id].append(episode)
    trials = sorted({(one.task.goal.task_type, one.task.trial) for one in episodes})
    shifts = {trial: shift for shift, (_, trial) in enumerate(trials)}
    sheets: list[list[Episode]] = [[] for _ in range(max(map(len, by_task.values())))]
    for variants in by_task.values():
        for place, episode in enumerate(variants):
            sheets[(shifts[episode.task.trial] + place) % len(sheets)].append(episode)
    return sheets


def _row(episode: Episode) -> tuple[str, ...]:
    things = sorted({one_line(spoken(name)) for name in episode.task.scene.types})
    earlier = "\n".join(one_line(turn.line) for turn in episode.dialogue.context)
    request = one_line(episode.dialogue.pending.text)
    return sheet_id(episode), ", ".join(things), earlier, request, ""
