"""The command `rei generate`, which writes vague dialogues for rooms and tasks."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from rei_core import InputError
from rei_core.cli import Parser, positive, print_notice, say
from rei_core.files import new_file
from rei_data import Dataset
from rei_data.task_solver import find_task_solver
from rei_lm import DEFAULT_MODEL, load_model

_NAMES_SHOWN = 3


def add_command(parser: Parser) -> None:
    """Adds `rei generate` to the parser."""
    generate = parser.command("generate", _generate, "Write vague dialogues for rooms and tasks.")
    add = generate.add_argument
    add(
        "seeds",
        metavar="SEEDS",
        type=Path,
        help="A REI-Bench checkout, a YAML file or an episode file.",
    )
    add("--out", required=True, type=Path, metavar="FILE", help="A new episode file.")
    add("--limit", type=positive, metavar="TASKS", help="How many tasks, evenly by type.")
    add("--seed", type=int, default=0, metavar="N", help="The seed of the draw and the words.")
    add(
        "--harder",
        action="store_true",
        help="Add a change of topic, a correction and a distractor.",
    )
    add(
        "--model", default="", metavar="HUB_ID|FOLDER|URL", help="The writer. Without it, no model."
    )
    add("--model-name", default="", metavar="NAME", help="Which of a server's models.")
    add("--solved-by", default="", metavar="PLANNER", help="Keep only the seeds that it solves.")
    add(
        "--planner-model",
        default="",
        metavar="HUB_ID|FOLDER|URL",
        help="Its model, if not the writer's.",
    )


def _generate(
    seeds: Path,
    out: Path,
    limit: int | None,
    seed: int,
    harder: bool,
    model: str,
    model_name: str,
    solved_by: str,
    planner_model: str,
) -> int:
    from tqdm import tqdm

    from rei_data.formats.episode_file import write_episode_file
    from rei_data.generate.pipeline import Generator
    from rei_data.generate.seeds import read_seeds
    from rei_data.generate.writer import ModelWriter, Writer

    if (solver := find_task_solver()) is None:
        raise InputError(
            "rei generate has a planner try each task, which needs the package rei_bench; "
            "run colcon build --packages-up-to rei_bench and source install/setup.bash, "
            "or install all of rei with pip"
        )
    # These two refuse a missing Fast Downward and an unknown planner before any slow work starts.
    oracle = solver.with_planner("oracle")
    planner_uses_model = bool(solved_by) and solver.uses_model(solved_by)
    with new_file(out) as file:
        source = read_seeds(seeds.expanduser(), seed)
        author = load_model(model, name=model_name) if model else None
        writer = ModelWriter(author, f"{model} {model_name}".strip()) if author else Writer()
        generator = Generator(writer, oracle, seed, harder)
        if solved_by:
            needs_own_model = planner_uses_model and (planner_model or not author)
            generator.planner = solver.with_planner(
                solved_by, load_model(planner_model or DEFAULT_MODEL) if needs_own_model else author
            )
        drawn = islice(generator.tasks(source.drawn), limit)
        tasks = tuple(tqdm(drawn, total=limit, unit=" tasks", disable=None))
        for rule, count in generator.rewritten.most_common():
            print_notice(f"wrote {count} again, because {rule}")
        _print_left_out(generator.left_out)
        if not tasks:
            raise InputError(f"no seed of {seeds} gave a task")
        note = f"This data is generated, and is not REI-Bench. {writer.note} {source.credit}"
        write_episode_file(Dataset(f"{source.name} (generated)", note.strip(), tasks), file)
    say(
        f"{len(tasks)} tasks and {sum(len(task.dialogues) for task in tasks)} episodes are in {out}"
    )
    return 0


def _print_left_out(causes: Mapping[str, str]) -> None:
    """Prints a line for each cause, with the first few seeds that it left out."""
    by_cause = defaultdict(list)
    for name, cause in causes.items():
        by_cause[cause].append(name)
    for cause, names in by_cause.items():
        shown = ", ".join(names[:_NAMES_SHOWN]) + ", ..." * (len(names) > _NAMES_SHOWN)
        print_notice(f"left out {len(names)} ({shown}), because {cause}")
