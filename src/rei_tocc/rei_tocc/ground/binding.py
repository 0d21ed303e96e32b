"""Defines `Binding`, which is a noun phrase together with what it was taken to mean."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

from rei_core import Ray
from rei_tocc.ground.names import Naming
from rei_tocc.parse.frames import Phrase
from rei_tocc.parse.tags import Role
from rei_tocc.parse.words import Word

_SURPRISE = 0.1
"""When a person refuses candidates, this share of their probability goes to no candidate."""


@dataclass(frozen=True, slots=True)
class Hint:
    """What a later answer or correction says about which object is meant.

    It may have words such as "the red one", a pointing ray, and the ids that the person refused.
    """

    words: tuple[Word, ...] = ()
    pointing: Ray | None = None
    refused: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Choice:
    """The particular objects or people that a phrase is taken to mean, by their ids."""

    ids: tuple[str, ...]
    confidence: float = 1.0
    rivals: tuple[str, ...] = ()
    """The ids of all plausible candidates, the likeliest first. The chosen one is among them."""
    before: str = ""
    after: str = ""
    """`before` and `after` go around the name to single it out: "red", "on the shelf"."""
    person: str | None = None
    """The person's name, which may be empty, if the ids are people's. None for objects."""


@dataclass(frozen=True, slots=True)
class Binding:
    """A noun phrase with its referents, which are object types, and the confidence in them.

    There are several referents for a phrase such as "them". With none, the phrase stays in the
    instruction as it was said.
    """

    phrase: Phrase
    referents: tuple[str, ...] = ()
    confidence: float = 1.0
    probabilities: tuple[tuple[str, float], ...] = ()
    """Each candidate type with its probability, the likeliest first. Empty if none was ranked."""
    naming: Naming | None = None
    """How the words name the referent, or None for a vague phrase such as "it"."""
    in_scene: bool = True
    antecedent: tuple[int, int] | None = None
    """The turn and word index of an earlier phrase of the request with the same referent."""
    identifying_words: frozenset[str] = frozenset()
    """Modifiers that only identify the referent, such as "heated" in "the heated one"."""
    plural: bool = False
    choice: Choice | None = None
    """Which objects or people are meant, once that has been worked out."""
    hints: tuple[Hint, ...] = ()
    """What later turns have said about which object is meant."""

    @property
    def role(self) -> Role:
        """The phrase's role in its clause, such as target or destination."""
        return self.phrase.role

    @property
    def referent(self) -> str:
        """The first referent, or "" if there is none."""
        return self.referents[0] if self.referents else ""

    @property
    def ids(self) -> tuple[str, ...]:
        """The ids of the chosen objects or people, if any have been chosen."""
        return self.choice.ids if self.choice else ()

    @property
    def certainty(self) -> float:
        """The probability that both the object type and the particular object are right."""
        return self.confidence * (self.choice.confidence if self.choice else 1.0)

    @property
    def chain(self) -> tuple[int, int]:
        """A key that is equal for all phrases of a request that refer to the same thing."""
        return self.antecedent or (self.phrase.turn, self.phrase.start)

    def chosen(self, *referents: str, confidence: float = 1.0) -> Self:
        """Returns a copy with these referents, and with no particular object chosen."""
        return replace(
            self,
            referents=referents,
            confidence=confidence,
            choice=None,
            in_scene=self.in_scene or referents != self.referents,
        )

    def reranked(self, probabilities: dict[str, float], best: str, confidence: float) -> Self:
        """Returns a copy with new probabilities, and with `best` as its referent."""
        ranked = tuple(sorted(probabilities.items(), key=lambda pair: -pair[1]))
        return replace(self.chosen(best, confidence=confidence), probabilities=ranked)

    def among(self, names: Collection[str]) -> Self:
        """Returns a copy that is conditioned on one of these types being meant."""
        known = dict(self.probabilities)
        return self._rescaled({name: known.get(name, 0) + 1e-6 for name in names}, 0)

    def without(self, names: Collection[str]) -> Self:
        """Returns a copy that is conditioned on none of these types being meant."""
        refused = sum(probability for name, probability in self.probabilities if name in names)
        rest = {name: probability for name, probability in self.probabilities if name not in names}
        return self._rescaled(rest, max(1 - refused - sum(rest.values()), 0) + _SURPRISE * refused)

    def _rescaled(self, weights: dict[str, float], unknown: float) -> Self:
        """Normalises the weights and takes the best. `unknown` is the weight of "none of these"."""
        total = sum(weights.values()) + unknown or 1.0
        probabilities = sorted(
            ((name, w / total) for name, w in weights.items()), key=lambda pair: -pair[1]
        )
        best = (
            self.chosen(probabilities[0][0], confidence=probabilities[0][1])
            if probabilities
            else self.chosen(confidence=0)
        )
        return replace(best, probabilities=tuple(probabilities))
