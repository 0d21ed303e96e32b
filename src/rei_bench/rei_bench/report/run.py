"""Reads a run's bag into its manifest and a table with one row for each episode."""

import json
import sys
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from rei_bench.bag.reader import EpisodeMessages, read_episodes
from rei_bench.report.diagnosis import Diagnosis
from rei_bench.report.statistics import by_trial, share_interval
from rei_bench.run.manifest import FORMAT_VERSION, Manifest, parse_manifest
from rei_bench.scoring.verdict import Verdict
from rei_core import InputError, TaskType, messages, type_key
from rei_core.bag import bag_errors
from rei_data import ALL_CONDITIONS

ALL_CONTEXTS = list(dict.fromkeys(name.partition("-")[0] for name in ALL_CONDITIONS))


class Row(NamedTuple):
    """One episode, as a row of the CSV. EpisodeOutcome.msg and `Usage` explain the fields."""

    episode: str
    task: str
    trial: str
    condition: str
    context: str
    level: str
    task_type: str
    target: str
    verdict: str
    success: bool
    detail: str
    instruction: str
    names_target: bool
    taken_for_target: str
    goal_correct: bool
    links: int
    links_correct: int
    asked: bool
    held_at_start: bool
    steps: int
    bad_answers: int
    restarts: int
    calls: int
    prompt_tokens: int
    cached_tokens: int
    completion_tokens: int
    model_seconds: float
    resolver_seconds: float
    seconds: float
    cached_calls: int = 0
    thinking_tokens: int = 0
    cause: str = ""
    """The value of a `Cause`, or empty if the episode succeeded."""
    dialogue_names_target: bool = False
    """Whether any turn given to the method, including the request, names the target."""

    @property
    def is_infrastructure_error(self) -> bool:
        return self.verdict == Verdict.INFRASTRUCTURE_ERROR

    @property
    def mistook_target(self) -> bool:
        """Whether another type of object was taken for the target."""
        return type_key(self.taken_for_target) not in ("", type_key(self.target))

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens + self.thinking_tokens


@dataclass(frozen=True)
class Run:
    """A run that has been read, with a row for each episode that has ended."""

    path: Path
    manifest: Manifest
    rows: list[Row]
    stored_manifest: dict[str, Any]
    """The manifest's JSON for reports to repeat, with any keys that `Manifest` does not know."""

    @property
    def complete(self) -> bool:
        return len(self.rows) == self.manifest.episodes


def read_run(path: Path | str) -> Run:
    """Reads a run's folder or its bag, and raises InputError if that is not a readable run."""
    text, rows, diagnosis = None, [], Diagnosis()
    for topic, message in read_episodes(path, *Diagnosis.TOPICS):
        if topic == "episode_outcome":
            with bag_errors(Path(path)):
                rows.append(_row(message, diagnosis))
        elif message.format_version > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {message.format_version}, "
                f"and this rei reads up to {FORMAT_VERSION}; upgrade it"
            )
        else:
            text = message.json
    if text is None:
        raise InputError(f"{path} is not a run of rei: its bag has no manifest")
    return Run(Path(path), parse_manifest(text, path), rows, json.loads(text))


def rows_by(rows: Iterable[Row], key: Callable[[Row], str]) -> dict[str, list[Row]]:
    """Groups rows by `key`, keeping their order."""
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def implicit_groups(rows: Iterable[Row]) -> dict[str, list[Row]]:
    """Splits the implicit episodes into "named" and "unnamed", by `dialogue_names_target`."""
    implicit = (row for row in rows if row.level == "implicit")
    return rows_by(implicit, lambda row: "named" if row.dialogue_names_target else "unnamed")


def success_interval(rows: Iterable[Row]) -> tuple[float, float]:
    """Returns the 95% interval of the success rate, with the trial as its unit."""
    return share_interval(by_trial((row.trial, row.success) for row in rows))


def _row(episode: EpisodeMessages, diagnosis: Diagnosis) -> Row:
    outcome = episode.outcome
    context, _, level = outcome.condition.partition("-")
    derived = {
        "episode": outcome.conversation,
        "context": context,
        "level": level,
        "task_type": TaskType(outcome.goal.task_type).name.lower(),
        "target": outcome.goal.target,
        "success": outcome.verdict == Verdict.SUCCESS,
        "restarts": len(outcome.restarts),
        "model_seconds": outcome.usage.seconds,
        "cause": diagnosis.cause(episode),
        "dialogue_names_target": diagnosis.dialogue_names_target(episode),
    }
    usage = messages.usage_from_msg(outcome.usage, outcome.extras)
    given = asdict(usage) | vars(outcome) | derived
    # Interning saves memory: most strings recur, and a run may have a hundred thousand rows.
    return Row._make(sys.intern(v) if type(v := given[name]) is str else v for name in Row._fields)
