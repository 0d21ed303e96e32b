"""Prints every fidelity metric, and fails if one is below its threshold."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from rei_bench.fidelity import containment, experts, lota, replay
from rei_bench.fidelity.metric import Metric, table_lines
from rei_bench.fidelity.recording import Recording
from rei_core import InputError
from rei_core.runtime import EXIT_BAD_INPUT, EXIT_FAILED
from rei_data import load_dataset
from rei_data.formats import located, read_json, read_records
from rei_data.sources import Checkout, read_trial

T = TypeVar("T")


def measure(data: Path, recordings: Path) -> Iterator[Metric]:
    """Yields the metrics for a REI-Bench checkout and a folder of AI2-THOR recordings."""
    checkout = Checkout(data)
    checkout.check()
    facts = read_json(recordings / "alfworld_containment.json", dict[str, containment.Facts])
    numbered = _read(recordings / "reactree_episodes.jsonl", Recording)
    by_type = _read(recordings / "lota_episodes.jsonl", lota.Recording)
    tasks = load_dataset(data).tasks
    recorded = {*facts, *(r.trial for r in numbered), *(r.trial for r in by_type)}
    if missing := sorted(recorded - checkout.trials.keys()):
        raise InputError(f"{len(missing)} recorded trials, such as {missing[0]}, are not in {data}")
    trials = {
        name: read_trial(checkout.trials[name]) for name in recorded | {t.trial for t in tasks}
    }
    rooms = checkout.rooms(list(trials.values()))
    scenes = {name: rooms.scene(trials[name]) for name in recorded}
    goals = {name: trials[name].goal for name in recorded}
    yield from experts.measure(tasks, trials)
    yield from containment.measure(facts, scenes)
    yield from lota.measure(by_type, scenes, goals)
    yield from replay.measure(numbered, scenes, goals)


def _read(path: Path, shape: type[T]) -> list[T]:
    found = []
    for line, raw in read_records(path):
        with located(f"{path}, line {line}"):
            found.append(msgspec.convert(raw, shape))
    return found


def main() -> int:
    """Runs the command and returns its exit code."""
    parser = argparse.ArgumentParser(prog="make fidelity", description=__doc__)
    parser.add_argument("data", type=Path, help="A REI-Bench checkout with ALFRED's trials.")
    parser.add_argument("recordings", type=Path, help="The folder of recordings.")
    parser.add_argument("--misses", type=int, default=0, help="List this many for each figure.")
    arguments = parser.parse_args()
    try:
        metrics = list(measure(arguments.data, arguments.recordings))
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return EXIT_BAD_INPUT
    for metric, line in zip(metrics, table_lines(metrics), strict=True):
        print(line, *filter(None, metric.misses[: arguments.misses]), sep="\n      ")
    return 0 if all(metric.passed for metric in metrics) else EXIT_FAILED


if __name__ == "__main__":
    sys.exit(main())
