"""Expands a sweep file into runs, one for each combination of its values that can be played."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from itertools import product
from typing import Any

from rei_bench.run import folder
from rei_bench.run.options import EvalOptions
from rei_bench.sweep.file import Setting, SweepFile
from rei_core import InputError
from rei_planner import DIALOGUE_METHODS, planner_class

Identity = dict[str, Any]
"""The options that tell one run from another. An option that cannot affect the run is None."""

_DEFAULTS: dict[str, Any] = {one.name: one.default for one in fields(EvalOptions)}
_TAKEN_ONLY_IF: dict[str, Callable[[Setting], bool]] = {
    "answers": lambda given: given.get("method") == "answers",
    "second_opinion": lambda given: (
        given.get("method", "grounded") == "grounded" and given.get("planner") != "oracle"
    ),
    "server_options": lambda given: "://" in given.get("model", ""),
    "frames": lambda given: given.get("sim", "").lower() == "thor",
    "thor_build": lambda given: given.get("sim", "").lower() == "thor",
}
"""Options that `rei eval` refuses to most runs. A grid gives them to the runs that take them."""
_WITHOUT_RESOLVER = (*DIALOGUE_METHODS, "oracle", "answers")
_OF_THE_MODEL = (
    *("model", "model_name", "server_options", "server_scoring", "affordances"),
    *("temperature", "thinking", "thinking_tokens", "max_calls", "max_tokens", "max_seconds"),
)


@dataclass
class Grid:
    """The runs of a sweep file, and what became of its other combinations."""

    runs: list[EvalOptions] = field(default_factory=list)
    left_out: dict[str, None] = field(default_factory=dict)
    """Each reason for leaving combinations out, once."""
    repeats: int = 0
    """How many combinations would have been the same run as another."""


def expand(file: SweepFile) -> Grid:
    """Returns the file's runs, without those that are invalid or would repeat another."""
    grid, seen = Grid(), set[tuple[Any, ...]]()
    for given in _combinations(file):
        try:
            run = _run_of(given)
        except InputError as error:
            grid.left_out[str(error)] = None
            continue
        unused = _unused(vars(run), run.uses_model)
        # Otherwise a run would record whichever of the values that it ignores came first.
        run = replace(run, **{name: _DEFAULTS[name] for name in unused if file.is_axis(name)})
        if (key := tuple(identity(vars(run), run.uses_model, file).values())) in seen:
            grid.repeats += 1
        else:
            seen.add(key)
            grid.runs.append(run)
    return grid


def identity(options: Mapping[str, Any], uses_model: bool, file: SweepFile) -> Identity:
    """Returns a run's identity. `options` may be a stored run's, which lack newer options."""
    options = _DEFAULTS | {"server_scoring": False} | dict(options)
    ignored = folder.FREE_OPTIONS - {"dataset", "answers"}
    ignored -= {name for name, values in file.settings.items() if len(values) > 1}
    # Release 7707a0d had no server scoring, so its runs match unless the file sets that option.
    ignored |= {"server_scoring"} - file.settings.keys()
    unused = _unused(options, uses_model)
    return {n: None if n in unused else options[n] for n in _DEFAULTS if n not in ignored}


def _combinations(file: SweepFile) -> Iterator[Setting]:
    # A name in a model's own entry overrides a model_name that is meant for the other models.
    combinations = [
        {name: text for setting in sorted(chosen, key=len) for name, text in setting.items()}
        for chosen in product(*file.settings.values())
    ]
    # An option that no run takes stays in, so that the user is told why.
    taken = {name for name, takes in _TAKEN_ONLY_IF.items() if any(map(takes, combinations))}
    for given in combinations:
        yield {
            name: text
            for name, text in given.items()
            if name not in taken or _TAKEN_ONLY_IF[name](given)
        }


def _run_of(given: Setting) -> EvalOptions:
    """Returns a run's options, or raises `InputError` with words that can follow "left out"."""
    try:
        run = EvalOptions.from_text({n: text for n, text in given.items() if n != "planner"})
        planner = given.get("planner", run.planner)
        if run.goes_with(planner_class(planner), planner):
            return replace(run, planner=planner)
    except InputError as error:
        raise InputError(f"the runs in which {error}") from None
    raise InputError(f"{planner} with {run.method}, which yields no goal")


def _unused(options: Mapping[str, Any], uses_model: bool) -> set[str]:
    """Returns the options that cannot affect a run.

    The seed and the protocol are never among them, since reports group runs by these.
    """
    unused = set[str]()
    if not uses_model:
        unused |= {*_OF_THE_MODEL}
        unused |= set() if options["second_opinion"] else {"device", "request_timeout", "cache"}
    elif "://" not in options["model"]:
        unused |= {"model_name", "server_options", "server_scoring"}
    if options["method"] != "answers":
        unused.add("answers")
    if options["method"] != "grounded" or options["planner"] == "oracle":
        unused.add("second_opinion")
    if "://" not in options["second_opinion"]:
        unused.add("second_opinion_name")
    if options["planner"] == "oracle":
        unused.add("method")
    if options["planner"] == "oracle" or options["method"] in _WITHOUT_RESOLVER:
        unused |= {"ask", "ask_below"}
    if not (options["ask"] or options["second_opinion"]):
        unused.add("ask_below")
    if options["sim"] != "thor":
        unused |= {"frames", "thor_build", "thor_timeout"}
    return unused
