"""The commands `rei data fetch` and `rei data check`."""

from pathlib import Path

from rei_core import InputError
from rei_core.cli import Parser, print_notice, say
from rei_core.runtime import EXIT_FAILED
from rei_data.sources.fetch import ALFRED_URL, REPOSITORY_URL, TERMS, Source, fetch
from rei_data.task_solver import TryTask, find_task_solver


def add_command(parser: Parser) -> None:
    """Adds `rei data` and its two subcommands to the parser."""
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


def _fetch(
    folder: Path, repository_url: str, repository_sha256: str, alfred_url: str, alfred_sha256: str
) -> int:
    print(TERMS, flush=True)
    sources = Source(repository_url, repository_sha256), Source(alfred_url, alfred_sha256)
    tasks = fetch(folder, *sources, print_notice).tasks
    say(f"{len(tasks)} tasks are ready for rei eval --dataset {folder}")
    return 0


def _check(path: Path, as_json: bool) -> int:
    from rei_data.check import check_data, format_json, format_text

    oracle, missing = _find_oracle()
    result = check_data(path.expanduser(), oracle)
    print(format_json(result) if as_json else format_text(result, missing))
    return EXIT_FAILED if result.faults or result.unsolvable else 0


def _find_oracle() -> tuple[TryTask | None, str]:
    """Returns a function that tries a task with the planner `oracle`, and an empty string.

    If that planner cannot run, it returns None and the name of the software that is missing.
    """
    if (solver := find_task_solver()) is None:
        return None, "rei_bench"
    try:
        return solver.with_planner("oracle"), ""
    except InputError:
        return None, "Fast Downward"
