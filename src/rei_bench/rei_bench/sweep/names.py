"""Names the folder of each run by its planner, its method, and whatever else sets it apart."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import Any

from rei_bench.sweep.file import MAIN_AXES
from rei_bench.sweep.grid import Identity

_LONGEST_PART = 48
_LONGEST_NAME = 160
_FILES = ("dataset", "answers")
_FOLDERS = ("cache", "thor_build")
_MODELS = ("model", "second_opinion")


def run_names(
    new: Sequence[Identity], others: Sequence[Identity], axes: Sequence[str], taken: Iterable[str]
) -> list[str]:
    """Returns names for the `new` runs, given the `others` in their folder and the names in use.

    The names differ even on a file system that ignores case.
    """
    known = [*new, *others]
    axes = list(dict.fromkeys(axis.removesuffix("_name") for axis in axes))
    labels = {axis: _labels(axis, [_value(run, axis) for run in known]) for axis in axes}
    shown = [axis for axis in axes if axis in MAIN_AXES[:2] or len(labels[axis]) > 1]
    names, used = [], {name.casefold() for name in taken}
    for run in new:
        values = ((axis, _value(run, axis)) for axis in shown)
        name = "_".join(labels[axis][value] for axis, value in values if value is not None)
        while len(name) > _LONGEST_NAME or name.casefold() in used:
            name = f"{name[: _LONGEST_NAME - 7]}_{_hash((name, run))}"
        used.add(name.casefold())
        names.append(name)
    return names


def _value(run: Identity, axis: str) -> Any:
    """Returns a run's value on an axis. A model and its name on a server count as one value."""
    value = run.get(axis)
    return (value, run[f"{axis}_name"] or "") if axis in _MODELS and value is not None else value


def _labels(axis: str, values: Iterable[Any]) -> dict[Any, str]:
    """Returns a label for each value. Values that would share one get a hash each as well."""
    labels = {value: _label(axis, value) for value in values if value is not None}
    uses = Counter(label.casefold() for label in labels.values())
    return {
        value: label if uses[label.casefold()] == 1 else f"{label}-{_hash(value)}"
        for value, label in labels.items()
    }


def _label(axis: str, value: Any) -> str:
    option = axis.replace("_", "-")
    if isinstance(value, bool):
        return option if value else f"no-{option}"
    if axis in _MODELS:
        source, name = value
        host = source.partition("://")[2].removesuffix("/v1")
        text = PurePosixPath(name).name or host or PurePosixPath(source).name
    elif axis in _FILES:
        text = PurePosixPath(value).stem or "starter"
    elif axis in _FOLDERS:
        text = PurePosixPath(value).name
    elif axis == "limit" and not value:
        text = "all"
    else:
        text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    safe = re.sub(r"[^A-Za-z0-9.]+", "-", text)[:_LONGEST_PART].strip("-.")
    if axis in MAIN_AXES:
        return safe or option
    return f"{option}-{safe}" if text else f"no-{option}"


def _hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:6]
