"""Reads a data set to its end, collects its faults, and counts its tasks and mentions."""

from collections import Counter, defaultdict
from pathlib import Path

from rei_core import InputError
from rei_data import ALL_CONDITIONS, Dataset, Task, TryTask
from rei_data.check.result import CheckResult, ConditionCounts
from rei_data.formats.episode_file import read_episode_file
from rei_data.generate.mentions import broken_rule, things_named
from rei_data.generate.seeds import is_seed_file, read_seeds
from rei_data.sources.alfred import read_trial
from rei_data.sources.checkout import Checkout
from rei_data.sources.rei_bench import read_rei_bench


def check_data(path: Path, oracle: TryTask | None) -> CheckResult:
    """Checks a REI-Bench checkout, an episode file or a seed file.

    `oracle` tries every task. If it is None, no task is tried. Errors in the data are returned in
    the result, and not raised.

    Raises:
        InputError: The path does not exist.
    """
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
    counts = _count_mentions(tasks)
    failures = {task.id: oracle(task) for task in tasks} if oracle else {}
    task_types = Counter(task.goal.task_type.name.lower() for task in tasks)
    return CheckResult(
        name=dataset.name,
        note=dataset.note,
        tasks=len(tasks),
        task_types=dict(sorted(task_types.items())),
        conditions={name: counts[name] for name in present},
        unsolvable={task_id: failure for task_id, failure in failures.items() if failure},
        tried_by_oracle=len(failures),
        held_at_start=[task.id for task in tasks if task.goal.holds(task.scene)],
        faults=list(dict.fromkeys(faults)),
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
        # Every scene is built from all trials, so the reader stops at the first broken trial.
        # Reading each on its own finds the others.
        for trial in checkout.trials.values():
            try:
                read_trial(trial)
            except InputError as error:
                faults.append(str(error))
        raise


def _count_mentions(tasks: tuple[Task, ...]) -> dict[str, ConditionCounts]:
    by_condition: dict[str, ConditionCounts] = defaultdict(ConditionCounts)
    for task in tasks:
        for condition, dialogue in task.dialogues.items():
            *earlier, request = (n.count(task.goal.target) for n in things_named(dialogue, task))
            counts = by_condition[condition]
            counts.episodes += 1
            counts.earlier_mentions += sum(earlier)
            counts.request_names_target += request > 0
            counts.never_names_target += not (request or any(earlier))
            counts.breaks_a_rule += bool(broken_rule(dialogue, condition, task))
    return by_condition
