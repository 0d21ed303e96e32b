"""Reading a sweep file."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from rei_bench import folder
from rei_bench.options import EvalOptions, stored_options
from rei_core import InputError
from rei_core.yaml_file import read_yaml
from rei_data import STARTER, load_dataset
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
    raw = read_yaml(path)
    with located(path):
        if not isinstance(raw, dict):
            raise InputError("a sweep file has keys such as planners, methods and models")
        given = {key: value for key, value in raw.items() if value not in ("", [])}
        size = given.pop("shard_episodes", str(SHARD_EPISODES))
        if not (isinstance(size, str) and size.isdecimal() and int(size)):
            raise InputError(f"shard_episodes must be a positive whole number, not {size!r}")
        axes = {
            one: _items(given.pop(many, given.pop(one, [""])), many) for many, one in _AXES.items()
        }
        common = {
            key: ",".join(_items(v, key)) if key == "conditions" else v for key, v in given.items()
        }
        for key, value in common.items():
            if key not in vars(EvalOptions()):
                raise InputError(f"unknown option {key!r}")
            if key in _OWN:
                raise InputError(f"a sweep sets {key} by itself")
            if not isinstance(value, str):
                raise InputError(f"{key} takes one value; only planners, methods and models vary")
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
    for run in placed:
        folder.check_free(Path(run.out), resume=True)
        folder.check_same_options(Path(run.out), stored_options(Path(run.out)), vars(run))
    dataset = load_dataset(placed[0].dataset or STARTER, robot_turns=placed[0].robot_turns)
    return Sweep(placed, -(-len(placed[0].episodes_of(dataset)) // int(size)), list(skipped))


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
    items = value.split(",") if isinstance(value, str) else value
    if not (isinstance(items, list) and all(isinstance(item, str) for item in items)):
        raise InputError(f"{key} must be a list of names")
    return list(dict.fromkeys(item.strip() for item in items))


def _beside(file: Path, name: str) -> Path:
    return (file.parent / Path(name).expanduser()).absolute()
