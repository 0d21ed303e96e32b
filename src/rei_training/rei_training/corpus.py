"""Gathers all labelled text, and splits it into a training part and a held-out part."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from rei_training import people
from rei_training.alfred import Task
from rei_training.augment import Augmenter
from rei_training.markup import (
    TEXT,
    LabelledDialogue,
    LabelledTurn,
    content_lines,
    is_held_out,
    read_dialogue,
)
from rei_training.tasks import History, Seed, TaskWriter, read_histories, seeds_of

RANKER_ONLY = "referents"
"""The start of the names of the files of dialogues that the parser is not fitted on."""
_WRITTEN = ("turns", "dialogues", RANKER_ONLY)
_BY_INTENT = "intents"
_WEIGHTS = {_BY_INTENT: 0.3, "teach": 1.2}
"""The sampling weights of turns from these sources. Any other source has the weight 1."""
_ROBOT_WEIGHT = 0.4
_TASK_SHARE = 0.06
_CHATTER_SHARE = 0.01


@dataclass(frozen=True)
class Corpus:
    """Labelled dialogues by source, and the material from which task dialogues are generated."""

    sources: dict[str, list[LabelledDialogue]]
    tasks: Sequence[Task]
    seeds: list[Seed]
    histories: list[History]

    @classmethod
    def read(cls, corpora: Path, tasks: Sequence[Task]) -> Self:
        """Reads the public corpora in a folder, and the text that comes with this package."""
        sources = people.labelled(corpora, tasks)
        seeds = seeds_of([dialogue.turns[0] for dialogue in sources["alfred-tasks"]], tasks)
        sources[_BY_INTENT] = [LabelledDialogue([turn]) for turn in people.by_intent(corpora)]
        for path in sorted(p for kind in _WRITTEN for p in TEXT.glob(f"{kind}-*.txt")):
            sources[path.stem] = [read_dialogue(line) for _, line in content_lines(path)]
        return cls(sources, tasks, seeds, read_histories())

    def part(self, held_out: bool) -> Self:
        """Returns the training part, or the held-out part."""
        sources = {
            name: [d for d in found if is_held_out(" ".join(t.text for t in d.turns)) == held_out]
            for name, found in self.sources.items()
        }
        seeds = [s for s in self.seeds if is_held_out(LabelledTurn(s.words).text) == held_out]
        return replace(self, sources=sources, seeds=seeds)

    def turns(self) -> dict[str, list[LabelledTurn]]:
        """Returns each source's turns, without duplicates, and without the ranker's own files."""
        return {
            name: list({t.text.lower(): t for dialogue in found for t in dialogue.turns}.values())
            for name, found in self.sources.items()
            if not name.startswith(RANKER_ONLY)
        }


class TurnSampler:
    """Samples augmented turns from a corpus, as training examples for the parser."""

    def __init__(self, corpus: Corpus, rng: random.Random) -> None:
        weighted = [
            (turn, _WEIGHTS.get(name, 1) * (1 if turn.human else _ROBOT_WEIGHT))
            for name, turns in corpus.turns().items()
            for turn in turns
        ]
        self._turns, self._weights = zip(*weighted, strict=True)
        self._rng, self._augmenter = rng, Augmenter(self._turns, rng)
        self._writer = TaskWriter(corpus.seeds, corpus.tasks, corpus.histories, rng)

    def __call__(self, count: int) -> list[LabelledTurn]:
        long = [self._writer.write().turns[-1] for _ in range(round(count * _TASK_SHARE))]
        long += [self._writer.chatter() for _ in range(round(count * _CHATTER_SHARE))]
        drawn = self._rng.choices(self._turns, self._weights, k=count - len(long))
        noisy = [replace(t, words=self._augmenter.with_noise(t.words)) for t in long[::3]]
        return [*map(self._augmenter.vary, drawn), *noisy, *long[1::3], *long[2::3]]
