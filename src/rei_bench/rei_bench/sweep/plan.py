"""Reading a sweep file."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from itertools import product
from pathlib import Path
from typing import Any

from rei_bench import folder
from rei_bench.options import EvalOptions, stored_options
from rei_core import InputError
from rei_core.spelling import nearest
from rei_core.yaml_file import Block, read_yaml
from rei_data import STARTER, condition_named, load_dataset
from rei_data.files import located
from rei_planner import planner_class

SHARD_EPISODES = 200
MAX_RUNS = 1000

_AXES = {"planners": "planner", "methods": "method", "models": "model"}
_OWN = ("resume", "shard", "namespace")


@dataclass(frozen=True)
class Sweep:
    runs: list[EvalOptions]
    shards: int
    """How many each run has."""
    skipped: list[str]
    """The pairs of planner and method that cannot go together."""

    def shards_of(self, run: EvalOptions) -> list[EvalOptions]:
        pile = Path(run.out).parent / ".shards" / Path(run.out).name
        names = (f"{number}/{self.shards}" for number in range(1, self.shards + 1))
        return [
            replace(run, shard=n, out=str(pile / n.replace("/", "-of-")), resume=True)
            for n in names
        ]


def read_sweep(path: Path, out: str = "") -> Sweep:
    """Paths in the file count from its folder."""
    try:
        return _read_sweep(path, out)
    except OSError as error:
        raise InputError(f"{path}: cannot use {error.filename}: {error.strerror}") from None


def _read_sweep(path: Path, out: str) -> Sweep:
    raw = read_yaml(path)
    if not isinstance(raw, Block):
        raise InputError(f"{path}: a sweep file has keys such as planners, methods and models")
    axes = {one: [""] for one in _AXES.values()}
    common, size = dict[str, str](), SHARD_EPISODES
    for key, value in raw.items():
        with located(f"{path}, line {raw.line_of(key)}"):
            _check_key(key, raw)
            if value in ("", []):
                continue
            if (axis := _AXES.get(key, key)) in axes:
                axes[axis] = _items(value, key)
                _check_names(axis, axes[axis])
            elif key == "shard_episodes":
                size = _shard_size(value)
            else:
                common[key] = _option(key, value)
    with located(path):
        root = (
            Path(out).expanduser() if out else _beside(path, common.pop("out", f"runs/{path.stem}"))
        )
        common |= {
            key: str(_beside(path, common[key]))
            for key in ("dataset", "thor_build", "cache")
            if key in common
        }
        axes["model"] = [
            str(p) if m and (p := _beside(path, m)).exists() else m for m in axes["model"]
        ]
        if (count := len(axes["planner"]) * len(axes["method"]) * len(axes["model"])) > MAX_RUNS:
            raise InputError(f"it makes {count} runs; the limit is {MAX_RUNS}")
        skipped: dict[str, None] = {}
        runs = dict(_runs(axes, common, skipped))
        if not runs:
            raise InputError("none of its planners goes with any of its methods")
        placed = [replace(run, out=str(root.absolute() / name)) for name, run in runs.items()]
        dataset = load_dataset(placed[0].dataset or STARTER, robot_turns=placed[0].robot_turns)
        shards = -(-len(placed[0].episodes_of(dataset)) // size)
        for run in placed:
            folder.check_free(Path(run.out), resume=True)
            folder.check_same_options(Path(run.out), stored_options(Path(run.out)), vars(run))
    return Sweep(placed, shards, list(skipped))


def _check_key(key: str, raw: Block) -> None:
    known = [*_AXES, "shard_episodes", *(one.name for one in fields(EvalOptions))]
    if key not in known:
        raise InputError(f"unknown option {key!r}; the nearest is {nearest(key[:50], known)!r}")
    if key in _OWN and raw[key]:
        raise InputError(f"a sweep sets {key} by itself")
    if key in _AXES and raw[key] and raw.get(_AXES[key]):
        raise InputError(f"both {key} and {_AXES[key]} are given; keep one of them")


def _check_names(axis: str, names: list[str]) -> None:
    for name in names:
        if axis == "planner":
            planner_class(name.lower())
        elif axis == "method":
            EvalOptions.from_text({"method": name, "planner": "oracle"})


def _shard_size(value: Any) -> int:
    if not (isinstance(value, str) and re.fullmatch(r"\d{1,18}", value) and int(value)):
        raise InputError(f"shard_episodes must be a positive whole number, not {value!r}")
    return int(value)


def _option(key: str, value: Any) -> str:
    text = ",".join(map(condition_named, _items(value, key))) if key == "conditions" else value
    if not isinstance(text, str):
        raise InputError(f"{key} takes one value; only planners, methods and models vary")
    EvalOptions.parsed({key: text})
    return text


def _runs(
    axes: dict[str, list[str]], common: dict[str, str], skipped: dict[str, None]
) -> Iterator[tuple[str, EvalOptions]]:
    """With their names. Runs that would be the same, as those that use no model are, share one."""
    for values in product(*axes.values()):
        chosen = {key: value for key, value in zip(axes, values, strict=True) if value}
        planner = chosen.pop("planner", "").lower()
        run = EvalOptions.from_text(common | chosen)
        if planner and not run.goes_with(planner_class(planner), planner):
            skipped[f"{planner} with {run.method}"] = None
            continue
        run = replace(run, planner=planner or run.planner)
        parts = [run.planner, *([] if run.is_oracle else [run.method])]
        plain = EvalOptions()
        if run.uses_model:
            # The hash keeps apart models whose names differ only in what is cut here.
            short = re.sub(r"[^\w.]+", "-", run.model.rstrip("/").split("://")[-1], flags=re.ASCII)[
                -48:
            ]
            parts += [short.strip("-"), hashlib.sha256(run.model.encode()).hexdigest()[:6]]
        else:
            run = replace(
                run, model=plain.model, method=plain.method if run.is_oracle else run.method
            )
        yield "_".join(parts), run


def _items(value: Any, key: str) -> list[str]:
    items = list(filter(str.strip, value.split(","))) if isinstance(value, str) else value
    if not (isinstance(items, list) and all(isinstance(item, str) for item in items)):
        raise InputError(f"{key} must be a list of names")
    if not (items and all(items)):
        hint = "; the method that changes nothing is none" if key.startswith("method") else ""
        raise InputError(f"{key} has an entry that is empty or null{hint}")
    return list(dict.fromkeys(item.strip() for item in items))


def _beside(file: Path, name: str) -> Path:
    try:
        return (file.parent / Path(name).expanduser()).absolute()
    except RuntimeError:
        raise InputError(f"{name} starts with the home folder of no known user") from None
