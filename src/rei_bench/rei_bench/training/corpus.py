"""All that is fitted on, with a twelfth of every source held out for calibration."""

import random
from collections.abc import Mapping, Sequence

from rei_bench.training.example import Example
from rei_bench.training.sessions import SessionWriter
from rei_bench.training.talk import TalkVarier, read_talks
from rei_bench.training.tasks import Seed, TaskWriter
from rei_bench.training.texts import is_held_out
from rei_core import TaskType

_RARE = 0.2
"""ALFRED has slices and pairs far more often than people ask for them."""


class Corpus:
    def __init__(
        self, seeds: Mapping[str, Sequence[Seed]], chance: random.Random, held_out: bool = False
    ) -> None:
        self._chance = chance
        trials = [trial for name, trial in seeds.items() if is_held_out(name) == held_out]
        self._seeds = [seed for trial in trials for seed in trial]
        self._talks = [talk for talk in read_talks() if is_held_out(talk.text) == held_out]
        self._varier = TalkVarier(self._talks, chance)
        self._writer = TaskWriter(chance, held_out)

    def draw(
        self, talk_rounds: int, described: int, requests: int, dialogues: int, sessions: int = 0
    ) -> list[Example]:
        """Each talk so many times, and so many descriptions, lone requests and task dialogues.

        With any `sessions`, the talks too are told as parts of one.
        """
        live = SessionWriter(self._varier, self._chance)
        vary = live.continued if sessions else self._varier.vary
        examples = [vary(talk) for _ in range(talk_rounds) for talk in self._talks]
        examples += [live.write() for _ in range(sessions)]
        examples += [self._varier.described() for _ in range(described)]
        weights = [
            _RARE if seed.goal.sliced or seed.goal.task_type is TaskType.PLACE_TWO else 1
            for seed in self._seeds
        ]
        drawn = self._chance.choices(self._seeds, weights, k=requests + dialogues)
        return examples + [self._writer.write(seed, n >= requests) for n, seed in enumerate(drawn)]
