"""Defines the options of a run, for `rei eval`, the launch file and the bench node alike."""

import contextlib
import json
import math
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

from rei_bench.answers import Answers, read_answers
from rei_bench.run import folder
from rei_core import InputError
from rei_core.runtime import Options, check_concurrency, checked_namespace, option
from rei_data import Dataset, Episode, condition_named
from rei_lm import (
    DEFAULT_MODEL,
    DEVICES,
    REQUEST_TIMEOUT,
    THINKING,
    Caps,
    Decoding,
    check_server_options,
    server_url,
)
from rei_planner import DIALOGUE_METHODS, PROTOCOLS, Planner, planner_class
from rei_sim import SIMULATORS, THOR_TIMEOUT, check_concurrent
from rei_tocc import ASK_BELOW, check_second_opinion, resolver_class, resolver_names

_SHARD = re.compile(r"(\d{1,6})/(\d{1,6})", re.ASCII)
_BENCH_METHODS = ("oracle", "answers")
"""The methods with which the bench itself gives the planner its instruction."""
_NOT_IN_THE_PAPER = {
    "affordances": (False, "the model is offered every skill and is not shown the room"),
    "ask": (False, "no question is asked"),
    "ask_below": (ASK_BELOW, "no question is asked"),
    "robot_turns": (False, "the robot's lines are dropped"),
    "second_opinion": ("", "no model is shown the room"),
}
"""For each option, the value that the paper's protocol requires and the reason for it."""


@dataclass(frozen=True, kw_only=True)
class EvalOptions(Options):
    """The options of one run. Creating them raises `InputError` if any is invalid."""

    dataset: str = option(
        "",
        "A REI-Bench checkout or an episode file. Without it, the starter episodes, "
        "which are model-written and are not REI-Bench.",
        metavar="PATH",
    )
    planner: str = option(
        "",
        "saycan, dag, hpe, llmp, symbolic, oracle (given the true goal) or a plug-in. "
        "Without it, symbolic if the method yields a goal, else saycan.",
        metavar="NAME",
    )
    method: str = option(
        "grounded",
        "What the planner sees: none, no-context, ap, cot, icl, tocc, grounded, "
        "oracle (the clear instruction), answers (those in a file) or a plug-in.",
        metavar="NAME",
    )
    answers: str = option(
        "",
        "For the method answers: a filled sheet from rei sheet, JSON Lines with id and "
        "instruction, or a folder of them. Without a limit, its rows are played.",
        metavar="FILE",
    )
    protocol: str = option(
        "rei",
        "paper is the paper's setting: fixed examples, every skill on offer, no list of the room, "
        "no affordances, no robot's lines and no questions.",
        PROTOCOLS,
    )
    ask: bool = option(False, "Let the resolver put one question to a simulated user.")
    ask_below: float = option(
        ASK_BELOW,
        "With ask or a second opinion, the resolver asks when its confidence is below this.",
        metavar="P",
    )
    model: str = option(DEFAULT_MODEL, "The language model.", metavar="HUB_ID|FOLDER|URL")
    model_name: str = option("", "Which of a server's models, if it has several.", metavar="NAME")
    second_opinion: str = option(
        "", "A model that grounded asks about doubtful phrases.", metavar="HUB_ID|FOLDER|URL"
    )
    second_opinion_name: str = option("", "Which of that server's models.", metavar="NAME")
    request_timeout: float = option(
        REQUEST_TIMEOUT, "The deadline of a server's reply.", metavar="SECONDS"
    )
    temperature: float = option(0.0, "Above 0 the model samples, by the seed.", metavar="T")
    thinking: str = option("off", "Whether a reasoning model thinks before it answers.", THINKING)
    thinking_tokens: int = option(
        Decoding().thinking_tokens, "Room for thinking, in each call.", metavar="N"
    )
    server_options: str = option(
        "", "Fields to add to each request to a server, as a JSON object.", metavar="JSON"
    )
    server_scoring: bool = option(True, "Choose skills by likelihood where the server can score.")
    cache: str = option("", "A folder that keeps the model's replies for reuse.", metavar="DIR")
    max_calls: int = option(Caps().calls, "Model calls that a plan may take.", metavar="N")
    max_tokens: int = option(Caps().tokens, "Tokens that the model may write for it.", metavar="N")
    max_seconds: float = option(
        Caps().seconds, "After so long it may call no more.", metavar="SECONDS"
    )
    device: str = option("auto", "Where the model runs.", DEVICES)
    affordances: bool = option(
        True, "Show the model the room and keep it to skills that can work. Off in the paper."
    )
    sim: str = option("embedded", "The simulator.", SIMULATORS)
    thor_build: str = option(
        "", "The Unity program. Without it, the one under ~/.ai2thor.", metavar="PATH"
    )
    thor_timeout: float = option(
        THOR_TIMEOUT, "The deadline of one of Unity's steps.", metavar="SECONDS"
    )
    frames: bool = option(False, "Put AI2-THOR's camera frames in the bag.")
    conditions: str = option(
        "", "Such as standard-mixed,short-implicit. Without it, all.", metavar="NAME,..."
    )
    limit: int = option(
        0, "How many tasks to draw, evenly by type. Without it, all.", metavar="TASKS"
    )
    seed: int = option(0, "The seed of that draw, and of the model's sampling.", metavar="N")
    robot_turns: bool = option(False, "Keep the robot's lines of REI-Bench's dialogues.")
    concurrency: int = option(
        1, "Episodes to play at once, which keeps a model's server busy.", metavar="N"
    )
    timeout: float = option(1800.0, "The deadline of one episode.", metavar="SECONDS")
    out: str = option("", "A new folder for the run. Without it, one under ./runs.", metavar="DIR")
    resume: bool = option(False, "Carry on the run in that folder, with the options that it has.")
    shard: str = option("", "Play only this part of the episodes, such as 2/8.", metavar="I/N")
    namespace: str = option(
        "", "The graph's namespace. Without it, a new one under /rei_bench.", metavar="NAME"
    )
    discovery: str = option("localhost", "How far DDS looks for peers.", ("localhost", "subnet"))

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, least in (("limit", 0), ("seed", 0), ("max_calls", 1), ("max_tokens", 1)):
            if not least <= (number := getattr(self, name)) < 2**63:
                raise InputError(f"{name} must be from {least} to 2^63 - 1, not {number}")
        for name in ("timeout", "thor_timeout", "request_timeout", "max_seconds"):
            if not 0 < (seconds := getattr(self, name)) < math.inf:
                raise InputError(f"{name} must be a positive number of seconds, not {seconds}")
        if not 0 <= self.ask_below <= 1:
            raise InputError(f"ask_below must be from 0 to 1, not {self.ask_below}")
        if self.protocol == "paper":
            object.__setattr__(self, "affordances", False)
            _check_paper(vars(self))
        check_concurrent(self.sim, check_concurrency(self.concurrency))
        if self.sim != "thor" and (self.frames or self.thor_build):
            raise InputError(f"frames and thor_build are for the thor simulator, not {self.sim}")
        if self.conditions and not self.condition_list:
            raise InputError(f"conditions {self.conditions!r} names no condition")
        part = _SHARD.fullmatch(self.shard)
        if self.shard and not (part and 1 <= int(part[1]) <= int(part[2])):
            raise InputError(f"shard must look like 2/8, not {self.shard!r}")
        if self.resume and not self.out:
            raise InputError("resume needs the run's folder, as out")
        if self.method not in (methods := [*DIALOGUE_METHODS, *resolver_names(), *_BENCH_METHODS]):
            raise InputError(f"unknown method {self.method!r}; choose from {', '.join(methods)}")
        self._check_answers()
        check_second_opinion("oracle" if self.is_oracle else self.method, self.second_opinion)
        names = ("dataset", "answers", "model", "second_opinion", "conditions")
        normal = _normalized({name: getattr(self, name) for name in names})
        normal["cache"] = self.cache and str(Path(self.cache).expanduser().absolute())
        normal["namespace"] = checked_namespace(self.namespace)
        normal["planner"] = self.planner or ("symbolic" if self._yields_goal else "saycan")
        for name, value in normal.items():
            object.__setattr__(self, name, value)
        if not self.goes_with(planner_class(self.planner), self.planner):
            raise InputError(
                f"planner {self.planner} needs a structured goal, "
                f"and method {self.method} yields none"
            )
        decoding = self.decoding  # Making it checks its fields.
        if self.uses_model:
            check_server_options(self.model, decoding.server_options)

    def _check_answers(self) -> None:
        if self.method != "answers":
            if self.answers:
                raise InputError(f"answers is for the method answers, not {self.method}")
        elif self.is_oracle:
            raise InputError("planner oracle is given the true goal, and would ignore the answers")
        elif not self.answers:
            raise InputError("method answers needs a filled sheet, as answers (--answers FILE)")

    @classmethod
    def from_text(cls, values: Mapping[str, str]) -> Self:
        """Parses options from text. With `resume`, those not given are taken from the run."""
        given = _normalized(cls.parsed(values))
        if given.get("limit") == 0:
            raise InputError("limit must be at least 1; leave it out to run every task")
        if given.get("resume") and given.get("out"):
            out = Path(given["out"]).expanduser()
            stored = stored_options(out)
            folder.check_same_options(out, stored, given)
            if stored:
                stored.setdefault("server_scoring", False)  # Release 7707a0d lacked it.
            given = {
                one.name: stored[one.name] for one in fields(cls) if one.name in stored
            } | given
        if given.get("protocol") == "paper":
            _check_paper(given)  # Later, a given affordances looks the same as its default.
        return cls(**given)

    def goes_with(self, planner: type[Planner], name: str) -> bool:
        """Returns whether the method gives the planner what it needs, which may be a goal."""
        return name == "oracle" or self._yields_goal or not planner.uses_goal

    def answers_to(self, dataset: Dataset) -> Answers | None:
        """Reads the file of answers, if the method has one."""
        return read_answers(self.answers, dataset) if self.answers else None

    def episodes_of(self, dataset: Dataset, answers: Answers | None = None) -> list[Episode]:
        """Returns the episodes to play. Passing `answers` saves reading their file again."""
        source = answers or self.answers_to(dataset) or dataset
        episodes = source.episodes(self.condition_list, self.limit or None, self.seed)
        for episode in episodes:
            if self.sim == "thor" and not episode.task.thor_json:
                raise InputError(
                    f"task {episode.task.id} of {dataset.name} has no AI2-THOR scene: only "
                    "ALFRED's rooms exist there; use the embedded simulator"
                )
        part, parts = map(int, (self.shard or "1/1").split("/"))
        if parts > len(episodes):
            raise InputError(f"{len(episodes)} episodes cannot make {parts} shards")
        return episodes[(part - 1) * len(episodes) // parts : part * len(episodes) // parts]

    @property
    def _yields_goal(self) -> bool:
        if self.method in _BENCH_METHODS:
            return True
        return self.method not in DIALOGUE_METHODS and resolver_class(self.method).yields_goal

    @property
    def decoding(self) -> Decoding:
        return Decoding(**{one.name: getattr(self, one.name) for one in fields(Decoding)})

    @property
    def condition_list(self) -> list[str]:
        return _conditions(self.conditions)

    @property
    def is_oracle(self) -> bool:
        return self.planner == "oracle"

    @property
    def gives_truth(self) -> bool:
        """Whether the planner is given the true goal, by the oracle planner or method."""
        return self.is_oracle or self.method == "oracle"

    @property
    def bench_instructs(self) -> bool:
        """Whether the bench publishes the planner's instruction, so that no resolver node runs."""
        return self.is_oracle or self.method in _BENCH_METHODS

    @property
    def reads_goals_from_answers(self) -> bool:
        return self.method == "answers" and planner_class(self.planner).uses_goal

    @property
    def uses_resolver(self) -> bool:
        return not self.bench_instructs and self.method not in DIALOGUE_METHODS

    @property
    def uses_model(self) -> bool:
        if self.is_oracle:
            return False
        rewrites = self.uses_resolver and resolver_class(self.method).uses_model
        return rewrites or self.method == "cot" or planner_class(self.planner).uses_model

    @property
    def uses_local_model(self) -> bool:
        """Whether the graph itself holds the weights, which then serve one episode at a time."""
        models = (self.model if self.uses_model else "", self.second_opinion)
        return any(model and not server_url(model) for model in models)

    @property
    def has_second_model(self) -> bool:
        """Whether the second opinion needs a model node besides the planner's."""
        same = (self.second_opinion, self.second_opinion_name) == (self.model, self.model_name)
        return bool(self.second_opinion) and not (same and self.uses_model)

    def with_out(self) -> Self:
        """Returns the options with `out` set to an unused folder, or to the run to resume."""
        if self.out:
            folder.check_free(out := Path(self.out).expanduser(), self.resume)
            return replace(self, out=str(out))
        name = f"runs/{time.strftime('%Y%m%d-%H%M%S')}-{self.planner}"
        out, number = Path(name), 1
        while out.exists():
            number += 1
            out = Path(f"{name}-{number}")
        return replace(self, out=str(out))


def stored_options(out: Path) -> dict[str, Any]:
    """Returns the options of the run in this folder, with those that an older run only implied.

    They are empty if no run has begun there. `ros2 launch` calls this with a Python that may lack
    msgspec, so the typed manifest is loaded only if manifest.json is damaged, as by a power cut.
    """
    if not (path := out / folder.MANIFEST_FILE).is_file():
        return {}
    stored = None
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        stored = json.loads(path.read_bytes())["options"]
    if not isinstance(stored, dict):
        from rei_bench.bag.episodes import StoredRun

        try:
            stored = StoredRun(out / folder.BAG).manifest.options
        except InputError:
            raise InputError(f"{path} is not the manifest of a run") from None
    implied = {"temperature": 0.0, "thinking": "off", "server_options": ""}
    return stored and implied | folder.IMPLIED_OPTIONS | stored


def _check_paper(given: Mapping[str, Any]) -> None:
    for name, (needed, why) in _NOT_IN_THE_PAPER.items():
        if given.get(name, needed) != needed:
            flag = f"--{name.replace('_', '-')}"
            raise InputError(f"{name} ({flag}) does not go with protocol paper, in which {why}")


def _conditions(names: str) -> list[str]:
    return list(dict.fromkeys(map(condition_named, filter(str.strip, names.split(",")))))


def _normalized(given: dict[str, Any]) -> dict[str, Any]:
    """Gives each value one spelling and makes paths absolute, so a run resumes from any folder."""
    normal = dict(given)
    if "method" in given:
        normal["method"] = given["method"].strip().lower()
    if given.get("conditions"):
        normal["conditions"] = ",".join(_conditions(given["conditions"])) or given["conditions"]
    for name in ("model", "second_opinion"):
        if given.get(name):
            normal[name] = server_url(given[name]) or given[name]
    for name in ("dataset", "answers", "model", "second_opinion"):
        if given.get(name) and (path := Path(given[name]).expanduser()).exists():
            normal[name] = str(path.resolve())
    return normal
