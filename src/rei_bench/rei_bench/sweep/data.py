"""Loads the data sets and answers of a sweep's runs."""

from typing import Any

from rei_bench.answers import Answers
from rei_bench.run.options import EvalOptions
from rei_data import STARTER, Dataset, digest_of, load_dataset


class SweepData:
    """A cache that reads each data set and sheet once, however many runs share it."""

    def __init__(self) -> None:
        self._datasets: dict[tuple[str, bool], Dataset] = {}
        self._digests: dict[tuple[str, bool], str] = {}
        self._answers: dict[tuple[str, bool, str], Answers | None] = {}
        self._counts: dict[tuple[Any, ...], int] = {}

    def load(self, run: EvalOptions) -> tuple[Dataset, Answers | None]:
        """Returns a run's data set, and its answers if it has any."""
        if (key := (run.dataset, run.robot_turns)) not in self._datasets:
            self._datasets[key] = load_dataset(
                run.dataset or STARTER, robot_turns=run.robot_turns, write_cache=False
            )
        if (answered := (*key, run.answers)) not in self._answers:
            self._answers[answered] = run.answers_to(self._datasets[key])
        return self._datasets[key], self._answers[answered]

    def digest(self, run: EvalOptions, option: str) -> str:
        """Returns the hash that a manifest has for the run's "dataset" or its "answers"."""
        dataset, answers = self.load(run)
        if option == "answers":
            return answers.digest if answers else ""
        if (key := (run.dataset, run.robot_turns)) not in self._digests:
            self._digests[key] = digest_of(dataset)
        return self._digests[key]

    def episodes(self, run: EvalOptions) -> int:
        """Returns how many episodes a run has."""
        key = (run.dataset, run.answers, run.conditions, run.limit, run.seed, run.sim)
        if key not in self._counts:
            self._counts[key] = len(run.episodes_of(*self.load(run)))
        return self._counts[key]
