"""A noun phrase with what it was taken to mean."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

from rei_core import Ray
from rei_tocc.ground.names import Naming
from rei_tocc.parse.frames import Phrase
from rei_tocc.parse.tags import Role
from rei_tocc.parse.words import Word

_SURPRISE = 0.1
"""When a person refuses every option, this share of their probability goes to no thing at all."""


@dataclass(frozen=True, slots=True)
class Hint:
    """An answer or a correction that bears on which instance is meant."""

    words: tuple[Word, ...] = ()
    pointing: Ray | None = None
    refused: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Choice:
    """The ids that a phrase is taken to mean."""

    ids: tuple[str, ...]
    confidence: float = 1.0
    rivals: tuple[str, ...] = ()
    """All that it may well mean, the likeliest first."""
    before: str = ""
    after: str = ""
    """Words that single the instance out, to go before and after its name."""
    person: str | None = None
    """Set where the ids are people's: the person's name, which may be empty."""


@dataclass(frozen=True, slots=True)
class Binding:
    """With no referents, the phrase stays in the instruction as it was said."""

    phrase: Phrase
    referents: tuple[str, ...] = ()
    confidence: float = 1.0
    chances: tuple[tuple[str, float], ...] = ()
    """The things that it may mean, the likeliest first. Empty where there was nothing to choose."""
    naming: Naming | None = None
    """How the words name the referent. None for a vague phrase."""
    in_scene: bool = True
    antecedent: tuple[int, int] | None = None
    """The place of an earlier phrase of the same request that must mean the same thing."""
    spent: frozenset[str] = frozenset()
    """Modifiers that only served to tell which thing is meant."""
    plural: bool = False
    choice: Choice | None = None
    """Which instances or people are meant, once that has been worked out."""
    hints: tuple[Hint, ...] = ()
    """What later turns have said about which instance is meant."""

    @property
    def role(self) -> Role:
        return self.phrase.role

    @property
    def referent(self) -> str:
        return self.referents[0] if self.referents else ""

    @property
    def ids(self) -> tuple[str, ...]:
        return self.choice.ids if self.choice else ()

    @property
    def certainty(self) -> float:
        """The probability that both the kind of thing and the instance are right."""
        return self.confidence * (self.choice.confidence if self.choice else 1.0)

    @property
    def chain(self) -> tuple[int, int]:
        """What all phrases for one thing in a request have in common."""
        return self.antecedent or (self.phrase.turn, self.phrase.start)

    def chosen(self, *referents: str, confidence: float = 1.0) -> Self:
        """Returns this with other referents."""
        return replace(
            self,
            referents=referents,
            confidence=confidence,
            choice=None,
            in_scene=self.in_scene or referents != self.referents,
        )

    def reranked(self, chances: dict[str, float], best: str, confidence: float) -> Self:
        """Returns this with new probabilities and a new referent."""
        ranked = tuple(sorted(chances.items(), key=lambda pair: -pair[1]))
        return replace(self.chosen(best, confidence=confidence), chances=ranked)

    def among(self, names: Collection[str]) -> Self:
        """Returns this, given that one of these things is meant."""
        known = dict(self.chances)
        return self._rescaled({name: known.get(name, 0) + 1e-6 for name in names}, 0)

    def without(self, names: Collection[str]) -> Self:
        """Returns this, given that none of these things is meant."""
        refused = sum(chance for name, chance in self.chances if name in names)
        rest = {name: chance for name, chance in self.chances if name not in names}
        return self._rescaled(rest, max(1 - refused - sum(rest.values()), 0) + _SURPRISE * refused)

    def _rescaled(self, weights: dict[str, float], unknown: float) -> Self:
        total = sum(weights.values()) + unknown or 1.0
        chances = sorted(
            ((name, w / total) for name, w in weights.items()), key=lambda pair: -pair[1]
        )
        best = (
            self.chosen(chances[0][0], confidence=chances[0][1])
            if chances
            else self.chosen(confidence=0)
        )
        return replace(best, chances=tuple(chances))
