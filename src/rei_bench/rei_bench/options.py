"""The options of a run: one list for `rei eval`, the launch file and the bench node."""

import math
import re
import time
from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

from rei_core import InputError
from rei_data import condition_named
from rei_lm import DEFAULT_MODEL, DEVICES
from rei_planner import DIALOGUE_METHODS, planner_class
from rei_sim import SIMULATORS, THOR_TIMEOUT
from rei_tocc import RESOLVERS

METHODS = (*DIALOGUE_METHODS, *RESOLVERS)

_NAMESPACE = re.compile(r"(/[A-Za-z_]\w*)+", re.ASCII)
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def _option(default: Any, text: str, choices: tuple[str, ...] = (), metavar: str = "") -> Any:
    metavar = metavar or "|".join(choices)
    return field(default=default, metadata={"help": text, "choices": choices, "metavar": metavar})


@dataclass(frozen=True, kw_only=True)
class EvalOptions:
    """Each value has a type that a ROS parameter can have. A bad one raises `InputError`."""

    dataset: str = _option(
        "",
        "A REI-Bench checkout or an episode file. Without it, the starter episodes, "
        "which are model-written and are not REI-Bench.",
        metavar="PATH",
    )
    planner: str = _option(
        "",
        "symbolic, saycan, oracle (given the true goal) or a plug-in. "
        "Without it, symbolic if the method yields a goal, else saycan.",
        metavar="NAME",
    )
    method: str = _option("grounded", "What the planner sees of the dialogue.", METHODS)
    ask: bool = _option(False, "Let the resolver put one question to a simulated user.")
    model: str = _option(DEFAULT_MODEL, "The language model.", metavar="HUB_ID|FOLDER")
    device: str = _option("auto", "Where the model runs.", DEVICES)
    affordances: bool = _option(
        True, "Show the model the room and keep it to skills that can work. Off in the paper."
    )
    sim: str = _option("embedded", "The simulator.", SIMULATORS)
    thor_build: str = _option(
        "", "The Unity program. Without it, the one under ~/.ai2thor.", metavar="PATH"
    )
    thor_timeout: float = _option(
        THOR_TIMEOUT, "The deadline of one of Unity's steps.", metavar="SECONDS"
    )
    frames: bool = _option(False, "Put AI2-THOR's camera frames in the bag.")
    conditions: str = _option(
        "", "Such as standard-mixed,short-implicit. Without it, all.", metavar="NAME,..."
    )
    limit: int = _option(
        0, "How many tasks to draw, evenly by type. Without it, all.", metavar="TASKS"
    )
    seed: int = _option(0, "The seed of that draw.", metavar="N")
    robot_turns: bool = _option(False, "Keep the robot's lines of REI-Bench's dialogues.")
    timeout: float = _option(1800.0, "The deadline of one episode.", metavar="SECONDS")
    out: str = _option("", "A new folder for the run. Without it, one under ./runs.", metavar="DIR")
    namespace: str = _option(
        "", "The graph's namespace. Without it, a new one under /rei_bench.", metavar="NAME"
    )
    discovery: str = _option("localhost", "How far DDS looks for peers.", ("localhost", "subnet"))

    def __post_init__(self) -> None:
        for option in fields(self):
            choices, value = option.metadata["choices"], getattr(self, option.name)
            if choices and value not in choices:
                raise InputError(
                    f"unknown {option.name} {value!r}; choose from {', '.join(choices)}"
                )
        for name in ("limit", "seed"):
            if not 0 <= getattr(self, name) < 2**63:
                raise InputError(f"{name} must be from 0 to 2^63 - 1, not {getattr(self, name)}")
        for name in ("timeout", "thor_timeout"):
            if not 0 < (seconds := getattr(self, name)) < math.inf:
                raise InputError(f"{name} must be a positive number of seconds, not {seconds}")
        if self.sim != "thor" and (self.frames or self.thor_build):
            raise InputError(f"frames and thor_build are for the thor simulator, not {self.sim}")
        if self.namespace and not _NAMESPACE.fullmatch(self.namespace):
            raise InputError(f"namespace must look like /lab/bench, not {self.namespace!r}")
        if self.conditions and not self.condition_list:
            raise InputError(f"conditions {self.conditions!r} names no condition")
        has_goal = self.method == "grounded"
        object.__setattr__(self, "planner", self.planner or ("symbolic" if has_goal else "saycan"))
        if planner_class(self.planner).uses_goal and not (has_goal or self.is_oracle):
            raise InputError(
                f"planner {self.planner} needs a structured goal, "
                f"and method {self.method} yields none"
            )

    @classmethod
    def from_text(cls, values: Mapping[str, str]) -> Self:
        """From the strings of a command line or of launch arguments."""
        known = {option.name: option for option in fields(cls)}
        for name in values.keys() - known.keys():
            raise InputError(f"unknown option {name!r}; choose from {', '.join(known)}")
        options = cls(**{name: _parse(known[name], text) for name, text in values.items()})
        if "limit" in values and not options.limit:
            raise InputError("limit must be at least 1; leave it out to run every task")
        return options

    @property
    def condition_list(self) -> list[str]:
        names = filter(str.strip, self.conditions.split(","))
        return list(dict.fromkeys(map(condition_named, names)))

    @property
    def is_oracle(self) -> bool:
        return self.planner == "oracle"

    @property
    def uses_resolver(self) -> bool:
        return not self.is_oracle and self.method not in DIALOGUE_METHODS

    @property
    def uses_model(self) -> bool:
        rewrites = self.uses_resolver and self.method == "tocc"
        return rewrites or planner_class(self.planner).uses_model

    def with_out(self) -> Self:
        """The same options, with a folder for the run that holds nothing yet."""
        if self.out:
            out = Path(self.out).expanduser()
            if out.exists() and (not out.is_dir() or any(out.iterdir())):
                raise InputError(f"{out} exists already, and a run never overwrites anything")
            return replace(self, out=str(out))
        name = f"runs/{time.strftime('%Y%m%d-%H%M%S')}-{self.planner}"
        out, number = Path(name), 1
        while out.exists():
            number += 1
            out = Path(f"{name}-{number}")
        return replace(self, out=str(out))


def _parse(option: Field[Any], text: str) -> Any:
    kind: Any = type(option.default)
    try:
        if kind is bool:
            return _TRUTH[text.strip().lower()]
        return text.strip().lower() if option.metadata["choices"] else kind(text)
    except (KeyError, ValueError):
        wanted = {bool: "true or false", int: "a whole number", float: "a number"}[kind]
        raise InputError(f"{option.name} must be {wanted}, not {text!r}") from None
