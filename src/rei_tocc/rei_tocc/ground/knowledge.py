"""What was counted in the training text about particular things. Other things are left neutral."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from rei_core import type_key
from rei_tocc.ground.priors import Priors
from rei_tocc.parse.tags import Array


class WordCounts:
    """How often each word stem goes with each thing, by the thing's `type_key`."""

    def __init__(self, counts: Mapping[str, Mapping[str, float]], smoothing: float) -> None:
        self.counts, self.smoothing = counts, smoothing
        self._sizes = {key: sum(words.values()) for key, words in counts.items()}
        self._overall: Counter[str] = Counter()
        for key, words in counts.items():
            self._overall.update({w: n / self._sizes[key] / len(counts) for w, n in words.items()})

    def knows(self, name: str) -> bool:
        return type_key(name) in self.counts

    def lifts(self, names: Sequence[str], stems: Iterable[str]) -> Array:
        """Returns for each thing the log of how much likelier it makes these words (naive
        Bayes).
        """
        known = [(stem, self._overall[stem]) for stem in stems if stem in self._overall]
        lifts = np.zeros(len(names), np.float32)
        for row, key in enumerate(map(type_key, names)):
            if words := self.counts.get(key):
                seen = sum(
                    math.log1p(words[s] / (p * self.smoothing)) for s, p in known if s in words
                )
                lifts[row] = seen - len(known) * math.log1p(self._sizes[key] / self.smoothing)
        return lifts


@dataclass(frozen=True)
class Knowledge:
    """The fitted tables that the ranker's cues are computed from."""

    priors: Priors
    names: WordCounts
    """What people call each thing."""
    descriptions: WordCounts
    """The vague words for each thing."""
    topics: WordCounts
    """The words in talk about each thing."""
    topic_map: Array
    """A linear map from the mean vector of a talk's words to that of the name of its subject."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        tables = json.loads((folder / "counts.json").read_bytes())
        counts = (WordCounts(*tables[name]) for name in ("names", "descriptions", "topics"))
        topic_map = np.load(folder / "topics.npy").astype(np.float32)
        return cls(Priors(tables["priors"]), *counts, topic_map)  # type: ignore[call-arg, arg-type]

    def save(self, folder: Path) -> None:
        counts = {"names": self.names, "descriptions": self.descriptions, "topics": self.topics}
        tables = {name: (table.counts, table.smoothing) for name, table in counts.items()}
        text = json.dumps(
            {"priors": self.priors.counts, **tables}, sort_keys=True, separators=(",", ":")
        )
        (folder / "counts.json").write_text(text, "utf-8")
        np.save(folder / "topics.npy", self.topic_map.astype(np.float16))
