"""A run as a manifest and a table of episodes."""

import json
import sys
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from rei_bench.bag.reader import EpisodeMessages, read_episodes
from rei_bench.report.diagnosis import Diagnosis
from rei_bench.run.manifest import FORMAT_VERSION
from rei_bench.scoring.verdict import Verdict
from rei_core import InputError, TaskType, messages
from rei_core.bag import bag_errors


class Row(NamedTuple):
    """One episode. EpisodeOutcome.msg and `Usage` explain the fields."""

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
    """Whether any turn that the method heard, the request included, names the target."""


@dataclass(frozen=True)
class Run:
    path: Path
    manifest: dict[str, Any]
    rows: list[Row]


def read_run(path: Path | str) -> Run:
    manifest, rows, diagnosis = None, [], Diagnosis()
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
            manifest = json.loads(message.json)
    if manifest is None:
        raise InputError(f"{path} is not a run of rei: its bag has no manifest")
    return Run(Path(path), manifest, rows)


def rows_by(rows: Iterable[Row], key: Callable[[Row], str]) -> dict[str, list[Row]]:
    """Returns the episodes under each value of `key`, in their order."""
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def episodes_frame(run: Path | str) -> Any:
    """A pandas DataFrame with a row for each episode. The manifest is in its `attrs`."""
    try:
        import pandas
    except ModuleNotFoundError:
        raise InputError("a DataFrame needs pandas: pip install pandas") from None
    read = read_run(run)
    frame = pandas.DataFrame(read.rows, columns=Row._fields)
    frame.attrs["manifest"] = read.manifest
    return frame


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
    # Most strings recur, and a run may have a hundred thousand rows.
    return Row._make(sys.intern(v) if type(v := given[name]) is str else v for name in Row._fields)
