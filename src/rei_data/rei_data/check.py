"""What is in a data set, and all that is wrong with it."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from rei_bench.dry_run import why_unsolved
from rei_bench.report.tables import Document, Table
from rei_core import InputError
from rei_data import ALL_CONDITIONS, Dataset, Task
from rei_data.formats.episode_file import read_episode_file
from rei_data.generate.mentions import broken_rule, things_named
from rei_data.generate.seeds import is_seed_file, read_seeds
from rei_data.sources.alfred import read_trial
from rei_data.sources.checkout import Checkout
from rei_data.sources.rei_bench import read_rei_bench
from rei_planner.pddl import solver


def check_data(path: Path) -> dict[str, Any]:
    """What `rei data check --json` prints."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    faults: list[str] = []
    try:
        dataset = _read(path, faults)
    except InputError as error:
        dataset, faults = Dataset(path.name, "", ()), [*faults, str(error)]
    tasks = dataset.tasks
    present = [name for name in ALL_CONDITIONS if any(name in task.dialogues for task in tasks)]
    if not faults:
        faults = [
            f"{path}: task {task.id} has no {', '.join(missing)} dialogue"
            for task in tasks
            if (missing := [name for name in present if name not in task.dialogues])
        ]
    counts, tried = _mentions(tasks), tasks if solver.solver_installed() else ()
    return {
        "name": dataset.name,
        "note": dataset.note,
        "tasks": len(tasks),
        "task_types": dict(sorted(Counter(t.goal.task_type.name.lower() for t in tasks).items())),
        "conditions": {name: dict(counts[name]) for name in present},
        "unsolvable": {task.id: failure for task in tried if (failure := why_unsolved(task))},
        "tried_by_oracle": len(tried),
        "held_at_start": [task.id for task in tasks if task.goal.holds(task.scene)],
        "faults": list(dict.fromkeys(faults)),
    }


def check_document(found: dict[str, Any]) -> Document:
    head = [
        "condition",
        "episodes",
        "earlier mentions",
        "request names it",
        "never named",
        "break a rule",
    ]
    rows = [
        [
            name,
            str(row["episodes"]),
            f"{row['earlier_mentions'] / row['episodes']:.2f}",
            *(
                str(row[key])
                for key in ("request_names_target", "never_names_target", "breaks_a_rule")
            ),
        ]
        for name, row in found["conditions"].items()
    ]
    types = [[name, str(count)] for name, count in found["task_types"].items()]
    tables = [
        table for table in (Table(head, rows), Table(["task type", "tasks"], types)) if table.rows
    ]
    notes = [
        "Mentions are those of the target, by name or synonym, as a mean for an episode."
    ] * bool(rows)
    notes += [f"oracle cannot solve {task}: {cause}" for task, cause in found["unsolvable"].items()]
    notes += [f"The goal of {task} holds at the start." for task in found["held_at_start"]]
    if found.get("tried_by_oracle", found["tasks"]) < found["tasks"]:
        notes.append("oracle tried no task, since Fast Downward is not installed.")
    notes += [f"fault: {fault}" for fault in found["faults"]]
    notes.append(
        f"{len(found['unsolvable'])} tasks that oracle cannot solve, {len(found['faults'])} faults."
    )
    return Document(
        f"{found['name']}: {found['tasks']} tasks. {found['note']}".strip(), tables, notes
    )


def _read(path: Path, faults: list[str]) -> Dataset:
    if is_seed_file(path):
        seeds = read_seeds(path, faults=faults)
        return Dataset(seeds.name, "", tuple(seed.task for seed in seeds.drawn))
    if not path.is_dir():
        return read_episode_file(path, faults)
    checkout = Checkout(path)
    checkout.check()
    try:
        return read_rei_bench(checkout, faults=faults)
    except InputError:
        # Scenes draw on every trial, so reading stops at the first broken one.
        for trial in checkout.trials.values():
            try:
                read_trial(trial)
            except InputError as error:
                faults.append(str(error))
        raise


def _mentions(tasks: tuple[Task, ...]) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for task in tasks:
        for condition, dialogue in task.dialogues.items():
            *earlier, request = (n.count(task.goal.target) for n in things_named(dialogue, task))
            counts[condition].update(
                episodes=1,
                earlier_mentions=sum(earlier),
                request_names_target=int(request > 0),
                never_names_target=int(not (request or any(earlier))),
                breaks_a_rule=int(bool(broken_rule(dialogue, condition, task))),
            )
    return counts
