"""Statistics about particular object types, counted in the training text.

A type that the training text does not have gets neutral scores.
"""

import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from rei_core import type_key
from rei_tocc.ground.affordances import Affordances
from rei_tocc.ground.priors import Priors
from rei_tocc.parse.tags import Array


class WordCounts:
    """How often each word stem occurs with each object type, keyed by `type_key`."""

    def __init__(self, counts: Mapping[str, Mapping[str, float]], smoothing: float) -> None:
        self.counts, self.smoothing = counts, smoothing
        self._sizes = {key: sum(words.values()) for key, words in counts.items()}
        self._overall: Counter[str] = Counter()
        for key, words in counts.items():
            self._overall.update({w: n / self._sizes[key] / len(counts) for w, n in words.items()})

    def knows(self, name: str) -> bool:
        """Returns whether there are counts for this type."""
        return type_key(name) in self.counts

    def lifts(self, names: Sequence[str], stems: Iterable[str]) -> Array:
        """Returns each type's naive Bayes log-likelihood ratio for these word stems.

        A positive value means that the words are more common with that type than overall.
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
    """The words that people use as a name for each type."""
    descriptions: WordCounts
    """The words that describe each type without naming it."""
    topics: WordCounts
    """The words that occur in conversations about each type."""
    topic_map: Array
    """A matrix that predicts which object a dialogue is about.

    The mean of the dialogue's word vectors, multiplied by this matrix, is a vector that should be
    close to the vector of that object's name. Talk of tea and thirst should come out near "mug".
    """
    affordances: Affordances

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Reads counts.json, topics.npy and affordances.npz from a model folder."""
        tables = json.loads((folder / "counts.json").read_bytes())
        counts = (WordCounts(*tables[name]) for name in ("names", "descriptions", "topics"))
        topic_map = np.load(folder / "topics.npy").astype(np.float32)
        with np.load(folder / "affordances.npz") as file:
            affordances = Affordances(**{name: file[name].astype(np.float32) for name in file})
        return cls(Priors(tables["priors"]), *counts, topic_map, affordances)  # type: ignore[call-arg, arg-type]

    def save(self, folder: Path) -> None:
        """Writes counts.json, topics.npy and affordances.npz into a model folder."""
        counts = {"names": self.names, "descriptions": self.descriptions, "topics": self.topics}
        tables = {name: (table.counts, table.smoothing) for name, table in counts.items()}
        text = json.dumps(
            {"priors": self.priors.counts, **tables}, sort_keys=True, separators=(",", ":")
        )
        (folder / "counts.json").write_text(text, "utf-8")
        np.save(folder / "topics.npy", self.topic_map.astype(np.float16))
        matrices = {name: m.astype(np.float16) for name, m in vars(self.affordances).items()}
        np.savez(folder / "affordances.npz", **matrices)
