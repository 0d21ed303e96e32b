"""What the parser's network says of each word and of a whole turn."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]


class Act(StrEnum):
    """What a clause does. The values are the marks of the training text."""

    STATEMENT = ""
    REQUEST = "do"
    PROHIBITION = "not"
    CONDITION = "if"
    REPLACEMENT = "redo"
    """A whole request that takes the place of the one before it."""
    CORRECTION = "fix"
    ADDITION = "add"
    ANSWER = "bare"
    CANCEL = "stop"
    HELP = "help"
    YES = "yes"
    NO = "no"
    QUESTION = "ask"
    OFFER = "offer"


class Role(StrEnum):
    """What a noun phrase is to its clause. The values are the marks of the training text."""

    NONE = ""
    OTHER = "o"
    TARGET = "t"
    DESTINATION = "d"
    SOURCE = "s"
    TOOL = "w"
    LANDMARK = "l"
    CONTENTS = "c"
    PERSON = "p"
    EXCLUDED = "x"


ACTS = tuple(Act)
ROLES = tuple(Role)
FLAGS = ("opens_clause", "opens_phrase", "vague", "relative", "verb", "retracted", "gap")


@dataclass(frozen=True)
class Tags:
    """Probabilities. The first three have a row for each word."""

    acts: Array
    roles: Array
    flags: Array
    turn: Array
    """For each act, that the turn has it anywhere."""

    def after_chat(self, count: int) -> "Tags":
        """Returns the tags of the same words after so many others that mean nothing."""
        acts, roles, flags = (
            np.pad(rows, ((count, 0), (0, 0))) for rows in (self.acts, self.roles, self.flags)
        )
        acts[:count, 0] = roles[:count, 0] = 1
        return Tags(acts, roles, flags, self.turn)

    def without_first(self, count: int) -> "Tags":
        """Returns the tags of all words but the first so many."""
        return Tags(self.acts[count:], self.roles[count:], self.flags[count:], self.turn)

    def with_acts_swapped(self, one: Act, other: Act) -> "Tags":
        """Returns tags in which each of two acts has the other's probabilities."""
        order = [ACTS.index({one: other, other: one}.get(act, act)) for act in ACTS]
        return Tags(self.acts[:, order], self.roles, self.flags, self.turn[order])

    def shows(self, *acts: Act) -> bool:
        """Tells whether both the turn and its words are very likely to have one of these acts."""
        columns = [ACTS.index(act) for act in acts]
        return bool(min(self.turn[columns].sum(), self.acts[:, columns].sum(1).max()) > 0.8)

    def with_names_whole(self, spans: Iterable[tuple[int, int]]) -> "Tags":
        """Returns tags in which no noun phrase starts or ends inside one of these names."""
        roles, flags = self.roles.copy(), self.flags.copy()
        for start, end in spans:
            if roles[start:end, 0].min() < 0.5 and self.flag("verb")[start:end].max() < 0.5:
                roles[start:end] = roles[start + roles[start:end, 0].argmin()]
                flags[start + 1 : end, FLAGS.index("opens_phrase")] = 0
        return Tags(self.acts, roles, flags, self.turn)

    def with_people(self, places: Sequence[int]) -> "Tags":
        """Returns tags in which the words at these places are people."""
        roles = self.roles.copy()
        roles[list(places)] = np.eye(len(ROLES))[ROLES.index(Role.PERSON)]
        return Tags(self.acts, roles, self.flags, self.turn)

    def flag(self, name: str) -> Array:
        return self.flags[:, FLAGS.index(name)]
