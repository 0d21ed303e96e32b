"""`rei generate`, `rei data fetch` and `rei data check`."""

import json
from collections import defaultdict
from itertools import islice
from pathlib import Path

from rei_core import InputError
from rei_core.cli import Parser, positive, print_notice, say
from rei_core.files import new_file
from rei_core.runtime import EXIT_FAILED
from rei_data import Dataset
from rei_data.sources.fetch import ALFRED_URL, REPOSITORY_URL, TERMS, Source, fetch
from rei_lm import DEFAULT_MODEL, load_model
from rei_planner import Settings, planner_class
from rei_planner.pddl import solver

_NAMES_SHOWN = 3


def add_generate(parser: Parser) -> None:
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


def add_data(parser: Parser) -> None:
    data = parser.command("data", None, "Fetch or check a data set.")
    get = data.command("fetch", _fetch, "Download REI-Bench and ALFRED from their makers.")
    get.add_argument("folder", metavar="DIR", type=Path)
    for name, url in (("repository", REPOSITORY_URL), ("alfred", ALFRED_URL)):
        get.add_argument(
            f"--{name}-url", default=url, metavar="URL", help="A mirror of %(default)s."
        )
        get.add_argument(
            f"--{name}-sha256", default="", metavar="HASH", help="Refuse any other file."
        )

    check = data.command("check", _check, "Count what a data set has, and list every fault.")
    check.add_argument("path", metavar="PATH", type=Path)
    check.add_argument("--json", dest="as_json", action="store_true", help="Print one object.")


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

    solver.solver_path()  # Without Fast Downward, say so once and not for each seed.
    kind = planner_class(solved_by) if solved_by else None
    with new_file(out) as file:
        source = read_seeds(seeds.expanduser(), seed)
        author = load_model(model, name=model_name) if model else None
        generator = Generator(
            ModelWriter(author, f"{model} {model_name}".strip()) if author else Writer(),
            seed,
            harder,
        )
        if kind:
            own = kind.uses_model and (planner_model or not author)
            generator.planner = kind(
                Settings(load_model(planner_model or DEFAULT_MODEL) if own else author)
            )
        drawn = islice(generator.tasks(source.drawn), limit)
        tasks = tuple(tqdm(drawn, total=limit, unit=" tasks", disable=None))
        for rule, count in generator.rewritten.most_common():
            print_notice(f"wrote {count} again, because {rule}")
        by_cause = defaultdict(list)
        for name, cause in generator.left_out.items():
            by_cause[cause].append(name)
        for cause, names in by_cause.items():
            shown = ", ".join(names[:_NAMES_SHOWN]) + ", ..." * (len(names) > _NAMES_SHOWN)
            print_notice(f"left out {len(names)} ({shown}), because {cause}")
        if not tasks:
            raise InputError(f"no seed of {seeds} gave a task")
        note = (
            f"This data is generated, and is not REI-Bench. {generator.writer.note} {source.credit}"
        )
        write_episode_file(Dataset(f"{source.name} (generated)", note.strip(), tasks), file)
    say(
        f"{len(tasks)} tasks and {sum(len(task.dialogues) for task in tasks)} episodes are in {out}"
    )
    return 0


def _fetch(
    folder: Path, repository_url: str, repository_sha256: str, alfred_url: str, alfred_sha256: str
) -> int:
    print(TERMS, flush=True)
    sources = Source(repository_url, repository_sha256), Source(alfred_url, alfred_sha256)
    tasks = fetch(folder, *sources, print_notice).tasks
    say(f"{len(tasks)} tasks are ready for rei eval --dataset {folder}")
    return 0


def _check(path: Path, as_json: bool) -> int:
    from rei_bench.report.text import as_text
    from rei_data.check import check_data, check_document

    found = check_data(path.expanduser())
    print(json.dumps(found, indent=2) if as_json else as_text(check_document(found)))
    return EXIT_FAILED if found["faults"] or found["unsolvable"] else 0
