"""Groups a sweep's runs into configurations, and gives each a short name.

A configuration is a set of runs that differ in nothing but their seed.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from rei_bench.report.sweep.runs import SweepRun, SweepRuns, Value

METHOD_ORDER = ("none", "no-context", "ap", "cot", "icl", "tocc", "grounded", "answers", "oracle")
MAX_NAME_LENGTH = 48

_PLANNER_ORDER = ("saycan", "dag", "hpe", "llmp", "symbolic")
_ORDERS = {"method": METHOD_ORDER, "planner": _PLANNER_ORDER, "protocol": ("paper", "rei")}
_PATH_OPTIONS = ("dataset", "answers", "second_opinion", "thor_build", "cache")
_NAMED_BY_VALUE = ("planner", "model", "method")


@dataclass(frozen=True)
class Configuration:
    """The runs that differ only in their seed, with the names that tables give them."""

    name: str
    group: str
    """The heading above its row, which names what the rows share, such as "saycan, small"."""
    label: str
    """The name of its row, which is its value on the main axis, such as "tocc"."""
    values: dict[str, Value]
    """Its value on each axis except the seed."""
    runs: list[SweepRun]


def configurations(sweep: SweepRuns) -> list[Configuration]:
    """Returns a sweep's configurations in table order, with each group's members together."""
    axes = [axis for axis in sweep.axes if axis != "seed"]
    repeats = defaultdict(list)
    for run in sorted(sweep.runs, key=lambda run: rank("seed", run.options["seed"])):
        repeats[tuple(run.axis_values[axis] for axis in axes)].append(run)
    row_axis, names = main_axis(sweep), short_names(sweep)
    shown = [axis for axis in _named_axes(sweep) if axis != row_axis]

    def words(run: SweepRun, axis: str) -> str:
        if not (value := names[axis].get(_full_name(run, axis), "")):
            return ""
        if axis == "protocol":
            return f"{value} protocol"
        # A bare "none" is unclear outside the method column, so it becomes "method none".
        is_plain = axis in _NAMED_BY_VALUE and (axis == row_axis or axis != "method")
        return value if is_plain else f"{axis.replace('_', ' ')} {value}"

    # Planners belong in one table even if some of them use no model, or no method.
    shared = {
        axis: {words(run, axis) for run in sweep.runs}
        for axis in shown
        if row_axis == "planner" and len(names[axis]) == 1
    }

    def heading_words(run: SweepRun, axis: str) -> str:
        if axis not in shared:
            return words(run, axis)
        return max(shared[axis]) + " where used" * (len(shared[axis]) > 1)

    def label(run: SweepRun) -> str:
        return words(run, row_axis) or f"no {row_axis.replace('_', ' ')}"

    def order(runs: list[SweepRun]) -> list[tuple[int, float, str]]:
        options = runs[0].options
        return [
            rank(axis, options[axis]) for axis in (*shown, row_axis, *axes) if axis not in shared
        ]

    return [
        Configuration(
            name=_joined([*(words(runs[0], axis) for axis in shown), label(runs[0])]),
            group=_joined([heading_words(runs[0], axis) for axis in shown]),
            label=label(runs[0]),
            values={axis: runs[0].axis_values[axis] for axis in axes},
            runs=runs,
        )
        for runs in sorted(repeats.values(), key=order)
    ]


def main_axis(sweep: SweepRuns) -> str:
    """Returns the option whose values are the rows of a table, and are compared by default."""
    varied = ["model" if axis == "model_name" else axis for axis in sweep.axes if axis != "seed"]
    leading = [axis for axis in ("method", "planner", "model") if axis in varied]
    has_method = any(run.options["method"] for run in sweep.runs)
    return next(iter([*leading, *varied]), "method" if has_method else "planner")


def short_names(sweep: SweepRuns) -> dict[str, dict[str, str]]:
    """Maps each option that appears in names to its values' full and short forms.

    For example, `{"model": {"org/small": "small"}}`.
    """
    names = {}
    for axis in _named_axes(sweep):
        full = list(dict.fromkeys(filter(None, (_full_name(run, axis) for run in sweep.runs))))
        names[axis] = dict(zip(full, _shortened(full, axis), strict=True))
    return names


def as_text(value: Value) -> str:
    """Returns an option's value as a user would type it."""
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:g}" if isinstance(value, float) else "" if value is None else str(value)


def _joined(parts: Sequence[str]) -> str:
    return ", ".join(filter(None, parts))


def _named_axes(sweep: SweepRuns) -> list[str]:
    unnamed = {"seed", "model_name"}
    with_model = (run.options for run in sweep.runs if run.options["model"])
    pairs = {(options["protocol"], options["affordances"]) for options in with_model}
    if "protocol" in sweep.axes and len(pairs) == len({protocol for protocol, _ in pairs}):
        unnamed.add("affordances")  # They follow from the protocol, which is already named.
    return [axis for axis in dict.fromkeys([*_NAMED_BY_VALUE, *sweep.axes]) if axis not in unnamed]


def _full_name(run: SweepRun, axis: str) -> str:
    options = run.options
    if options[axis] is None:
        return ""
    if axis == "model" and options["model_name"]:
        return f"{options['model_name']} at {options['model']}"
    unset = {"dataset": "starter", "conditions": "all", "limit": "none"}.get(axis)
    return unset if unset and not options[axis] else as_text(options[axis]) or "none"


def _shortened(names: Sequence[str], axis: str) -> list[str]:
    """Returns the shortest forms that still tell the names apart."""
    forms: list[Callable[[str], str]] = [str]
    if axis == "model" or axis in _PATH_OPTIONS:
        forms = [lambda name: _last_part(name.partition(" at ")[0]), _without_scheme, str]
    for form in forms:
        if len(set(short := [_elided(form(name)) for name in names])) == len(names):
            return short
    return [f"{name} ({number})" for number, name in enumerate(short, start=1)]


def _last_part(name: str) -> str:
    return _without_scheme(name) if "://" in name else PurePath(name).name or name


def _without_scheme(name: str) -> str:
    return name.replace("https://", "").replace("http://", "").removesuffix("/v1")


def _elided(name: str) -> str:
    half = (MAX_NAME_LENGTH - 3) // 2
    return name if len(name) <= MAX_NAME_LENGTH else f"{name[:half]}...{name[-half:]}"


def rank(axis: str, value: Value) -> tuple[int, float, str]:
    """Returns a sort key: known names in the paper's order, other values sorted, and None last."""
    if value in (known := _ORDERS.get(axis, ())):
        return 0, known.index(value), ""
    if value is None:
        return 2, 0, ""
    return (1, 0, value) if isinstance(value, str) else (1, value, "")
