"""Defines the labels and probabilities that the parser's network gives to words and turns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rei_tocc.lang.verbs import ACTIONS

Array = NDArray[np.floating[Any]]


class Act(StrEnum):
    """What a clause does in the dialogue. The values are the labels in the training text."""

    STATEMENT = ""
    REQUEST = "do"
    PROHIBITION = "not"
    CONDITION = "if"
    REPLACEMENT = "redo"
    """A whole request that takes the place of the one before it."""
    CORRECTION = "fix"
    """A fragment that changes an earlier request, such as "no, on the shelf"."""
    ADDITION = "add"
    """A fragment that extends an earlier request, such as "and the ladle too"."""
    ANSWER = "bare"
    """A bare phrase, such as "the blue one"."""
    CANCEL = "stop"
    HELP = "help"
    YES = "yes"
    NO = "no"
    QUESTION = "ask"
    OFFER = "offer"
    """The robot's proposal to do something, such as "shall I close the window?"."""


class Role(StrEnum):
    """What a noun phrase is to its clause. The values are the labels in the training text."""

    NONE = ""
    """The word is not in a noun phrase."""
    OTHER = "o"
    TARGET = "t"
    DESTINATION = "d"
    SOURCE = "s"
    TOOL = "w"
    LANDMARK = "l"
    """It says where another object is, as the kettle does in "the mug by the kettle"."""
    CONTENTS = "c"
    """It is inside another object, as the spoon is in "the bowl with the spoon in it"."""
    PERSON = "p"
    EXCLUDED = "x"
    """The speaker rules it out, as in "not the red one"."""


ACTS = tuple(Act)
ROLES = tuple(Role)
KEEP = "keep"
"""The class of a clause that asks for a thing to stay as it is, such as "leave the lamp on"."""
VERB_CLASSES = (*ACTIONS, KEEP)
FLAGS = ("opens_clause", "opens_phrase", "vague", "relative", "verb", "retracted", "gap")
"""The yes-or-no labels of a word, in the order of the columns of `Tags.flags`.

They say that the word starts a clause, starts a noun phrase, is in a vague phrase, is in a relative
clause, is part of the verb, was taken back, or is followed by a target that the speaker left out.
"""


@dataclass(frozen=True)
class Tags:
    """The network's probabilities for one turn.

    `acts`, `roles`, `flags` and `actions` have a row for each word, and a column for each entry of
    `ACTS`, `ROLES`, `FLAGS` and `VERB_CLASSES`.
    """

    acts: Array
    roles: Array
    flags: Array
    actions: Array
    """The class of action of the word's clause. It means nothing in a clause with no request."""
    turn: Array
    """For each act, the probability that it occurs anywhere in the turn."""

    def after_chat(self, count: int) -> "Tags":
        """Returns these tags with rows for `count` words of plain statement put in front."""
        acts, roles, flags, actions = (np.pad(rows, ((count, 0), (0, 0))) for rows in self._tables)
        acts[:count, 0] = roles[:count, 0] = 1
        return Tags(acts, roles, flags, actions, self.turn)

    def without_first(self, count: int) -> "Tags":
        """Returns these tags without the rows of the first `count` words."""
        acts, roles, flags, actions = (rows[count:] for rows in self._tables)
        return Tags(acts, roles, flags, actions, self.turn)

    def with_act(self, act: Act, places: Sequence[int]) -> "Tags":
        """Returns tags in which the words at these indexes have this act, and the rest have none.

        Their noun phrases get a role, as those of every clause with such an act have.
        """
        certain, roles = np.eye(len(ACTS), dtype=np.float32), self.roles.copy()
        acts = certain[[ACTS.index(Act.STATEMENT)] * len(self.acts)]
        acts[list(places)] = certain[ACTS.index(act)]
        other, target = ROLES.index(Role.OTHER), ROLES.index(Role.TARGET)
        best = target + roles[:, target:].argmax(1)
        roles[np.arange(len(roles)), best] += roles[:, other]
        roles[:, other] = 0
        return replace(self, acts=acts, roles=roles, turn=acts.max(0))

    def shows(self, *acts: Act) -> bool:
        """Tells whether both the turn and some word of it very likely have one of these acts."""
        columns = [ACTS.index(act) for act in acts]
        return bool(min(self.turn[columns].sum(), self.acts[:, columns].sum(1).max()) > 0.8)

    def with_names_whole(self, spans: Iterable[tuple[int, int]]) -> "Tags":
        """Returns tags in which no noun phrase starts or ends inside one of these names.

        Each span has the start and end index of a name such as "coffee table". A span is left alone
        if none of its words is in a noun phrase, or if one of them is tagged as a verb.
        """
        roles, flags = self.roles.copy(), self.flags.copy()
        for start, end in spans:
            if roles[start:end, 0].min() < 0.5 and self.flag("verb")[start:end].max() < 0.5:
                roles[start:end] = roles[start + roles[start:end, 0].argmin()]
                flags[start + 1 : end, FLAGS.index("opens_phrase")] = 0
        return replace(self, roles=roles, flags=flags)

    def with_targets(self, names: Iterable[tuple[int, int]]) -> "Tags":
        """Returns tags in which a request with no target takes an untagged name for its target.

        `names` has the start and end of each name of a thing in the scene, such as the first word
        of "tap off".
        """
        roles, target = self.roles.copy(), ROLES.index(Role.TARGET)
        in_request = self.acts[:, ACTS.index(Act.REQUEST)] > 0.5
        is_free = in_request & (roles[:, 0] > 0.5) & (self.flag("verb") < 0.5)
        for start, end in names:
            if is_free[start:end].all() and roles[in_request, target].max() < 0.5:
                roles[start:end] = np.eye(len(ROLES))[target]
        return replace(self, roles=roles)

    def with_role(self, role: Role, places: Sequence[int]) -> "Tags":
        """Returns tags in which the words at these indexes have this role."""
        roles = self.roles.copy()
        roles[list(places)] = np.eye(len(ROLES))[ROLES.index(role)]
        return replace(self, roles=roles)

    def flag(self, name: str) -> Array:
        """Returns each word's probability of one of the `FLAGS`."""
        return self.flags[:, FLAGS.index(name)]

    @property
    def _tables(self) -> tuple[Array, Array, Array, Array]:
        return self.acts, self.roles, self.flags, self.actions
