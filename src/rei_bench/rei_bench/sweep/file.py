"""Reads a sweep's YAML file into the values that each option takes."""

import math
import re
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from rei_bench.run.options import EvalOptions
from rei_core import InputError
from rei_core.files import Block, read_yaml
from rei_core.text import nearest
from rei_data import condition_named
from rei_data.formats import located

SHARD_EPISODES = 200
MAX_RUNS = 1000
MAIN_AXES = ("planner", "method", "model")

Setting = dict[str, str]
"""One value of an axis, as option names and texts. A model's URL may come with its name."""

_FIELDS = {one.name: one for one in fields(EvalOptions)}
_SET_BY_THE_SWEEP = ("resume", "shard", "namespace")
_PLURALS = {
    f"{name}s": name
    for name in _FIELDS
    if not name.endswith("s") and name not in (*_SET_BY_THE_SWEEP, "out")
}
_PATHS = ("dataset", "thor_build", "cache", "answers")
_MODELS = ("model", "second_opinion")
_MAY_BE_NULL = ("second_opinion", "server_options", "cache")
"""In a list for these options, null means a run without it. Elsewhere null is an error."""
_CHECKED_WITH = {"frames": {"sim": "thor"}, "thor_build": {"sim": "thor"}}
"""The other options that must be set before an option's own value can be checked."""


@dataclass(frozen=True)
class SweepFile:
    """The checked contents of a sweep file."""

    settings: dict[str, list[Setting]]
    """The values of each option that the file gives, with the main axes first."""
    axes: tuple[str, ...]
    """The main axes, and the options that are given as a list, even of one."""
    out: Path
    shard_episodes: int

    def is_axis(self, option: str) -> bool:
        """Returns whether an option is an axis. `model_name` is one whenever `model` is."""
        return option in self.axes or option.removesuffix("_name") in self.axes


def read_sweep_file(path: Path, out: str = "") -> SweepFile:
    """Reads a sweep file, whose paths are relative to it. `out` overrides the file's own."""
    raw = read_yaml(path)
    if not isinstance(raw, Block):
        raise InputError(f"{path}: a sweep file has keys such as planners, methods and models")
    settings: dict[str, list[Setting]] = {name: [{}] for name in MAIN_AXES}
    axes, size, root = dict.fromkeys(MAIN_AXES), SHARD_EPISODES, f"runs/{path.stem}"
    for key, value in raw.items():
        with located(f"{path}, line {raw.line_of(key)}"):
            _check_key(key, raw)
            if value in ("", []):
                continue
            if key == "shard_episodes":
                size = _shard_size(value)
            elif key == "out":
                root = _folder_name(value)
            else:
                name = _PLURALS.get(key, key)
                entries, is_axis = _entries(key, value)
                settings[name] = [s for one in entries for s in _settings(path, name, one)]
                axes |= {name: None} if is_axis else {}
    with located(path):
        if (count := math.prod(map(len, settings.values()))) > MAX_RUNS:
            raise InputError(f"it makes {count} runs; the limit is {MAX_RUNS}")
        folder = _beside(Path(), out) if out else _beside(path.parent, root)
    return SweepFile(settings, tuple(axes), folder, size)


def _check_key(key: str, raw: Block) -> None:
    known = [*_FIELDS, *_PLURALS, "shard_episodes"]
    if key not in known:
        raise InputError(f"unknown option {key!r}; the nearest is {nearest(key[:50], known)!r}")
    if key in _SET_BY_THE_SWEEP and raw[key]:
        raise InputError(f"a sweep sets {key} by itself")
    if key in _PLURALS and raw[key] and raw.get(_PLURALS[key]):
        raise InputError(f"both {key} and {_PLURALS[key]} are given; keep one of them")
    if key in ("method", "methods") and not (raw.get("method") or raw.get("methods")):
        raise InputError(f"{key} is empty or null; the method that changes nothing is none")


def _shard_size(value: Any) -> int:
    if not (isinstance(value, str) and re.fullmatch(r"\d{1,18}", value) and int(value)):
        raise InputError(f"shard_episodes must be a positive whole number, not {value!r}")
    return int(value)


def _folder_name(value: Any) -> str:
    if not isinstance(value, str):
        raise InputError("out takes one folder, which holds all the runs")
    return value


def _entries(key: str, value: Any) -> tuple[list[Any], bool]:
    """Returns the values that a key lists, and whether it is written as an axis."""
    name = _PLURALS.get(key, key)
    if name == "conditions" and not (isinstance(value, list) and _has_lists(value)):
        return [value], False
    if isinstance(value, str):
        entries = _split(key, value)
        is_axis = key in _PLURALS or len(entries) > 1
    else:
        entries, is_axis = value if isinstance(value, list) else [value], True
    if not entries or (name not in _MAY_BE_NULL and not all(entries)):
        hint = "; the method that changes nothing is none" if name == "method" else ""
        raise InputError(f"{key} has an entry that is empty or null{hint}")
    if len(entries) > MAX_RUNS:
        raise InputError(f"{key} has {len(entries)} values; the limit is {MAX_RUNS} runs")
    return entries, is_axis


def _has_lists(entries: list[Any]) -> bool:
    return any(isinstance(entry, list) for entry in entries)


def _split(key: str, text: str) -> list[str]:
    """Splits a list that has no brackets. A path keeps its commas, and 0,5 is not two numbers."""
    one = _FIELDS[_PLURALS.get(key, key)]
    if isinstance(one.default, str) and not one.metadata["choices"]:
        comma = "," if key in _PLURALS or key in MAIN_AXES else None
    else:
        comma = "," if key in _PLURALS else r",(?!\d)"
    return [part.strip() for part in (re.split(comma, text) if comma else [text]) if part.strip()]


def _settings(file: Path, name: str, entry: Any) -> list[Setting]:
    """Returns what one entry of a key stands for, having checked it apart from all other keys."""
    if name == "conditions":
        found = [{name: _conditions(entry)}]
    elif name in _MODELS and isinstance(entry, dict):
        found = _named_models(name, entry)
    elif isinstance(entry, str):
        found = [{name: entry}]
    elif name == "server_options":
        raise InputError("""server_options is JSON, so quote it, as in '{"top_k": 20}'""")
    else:
        raise InputError(f"{name} takes one value, or a list of values")
    for setting in found:
        setting[name] = _located_value(file.parent, name, setting[name])
        # Answers and their method can only be checked together, with the rest of the grid.
        if name != "answers" and (name, setting[name]) != ("method", "answers"):
            EvalOptions.from_text(_CHECKED_WITH.get(name, {}) | setting)
    return found


def _located_value(folder: Path, name: str, text: str) -> str:
    if name in ("planner", "method"):
        return text.lower()
    if text and (name in _PATHS or (name in _MODELS and _beside(folder, text).exists())):
        return str(_beside(folder, text))
    return text


def _conditions(entry: Any) -> str:
    names = list(filter(str.strip, entry.split(","))) if isinstance(entry, str) else entry
    if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
        raise InputError("conditions must be a list of names, or a list of such lists")
    if not (names and all(names)):
        raise InputError("conditions has an entry that is empty or null")
    return ",".join(map(condition_named, names))


def _named_models(option: str, entry: dict[str, Any]) -> list[Setting]:
    """Reads an entry such as {url: ..., name: ...}, in which `names` may list several."""
    sources = [entry[key] for key in ("url", "model") if key in entry]
    names = [entry[key] for key in ("name", "names", "model_name") if key in entry]
    listed = names[0] if names and isinstance(names[0], list) else names
    is_text = all(text and isinstance(text, str) for text in (*sources, *listed))
    is_well_formed = (
        len(sources) == 1 and len(names) == len(entry) - 1 <= 1 and bool(listed or not names)
    )
    if not (is_text and is_well_formed and len(listed) <= MAX_RUNS):
        raise InputError("write a model with its name as {url: URL, name: NAME}")
    if listed and "://" not in sources[0]:
        raise InputError(f"only a model behind a URL has a name, and {sources[0]!r} is no URL")
    source = {option: sources[0]}
    return [source | {f"{option}_name": name} for name in listed] or [source]


def _beside(folder: Path, name: str) -> Path:
    try:
        return (folder / Path(name).expanduser()).absolute()
    except RuntimeError:
        raise InputError(f"{name} starts with the home folder of no known user") from None
