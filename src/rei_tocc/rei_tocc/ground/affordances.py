"""Scores how well a thing suits what a request does to it, which is called its affordance.

Plants are watered, televisions are switched off, and shirts are hung in wardrobes. So "shut it off"
is more likely about the television than about the walking frame.
"""

from dataclasses import dataclass

import numpy as np

from rei_tocc import lang
from rei_tocc.model import Model
from rei_tocc.parse.frames import Frame, Phrase
from rei_tocc.parse.tags import VERB_CLASSES, Array, Role


def request_vector(target: Phrase, frame: Frame, model: Model) -> Array:
    """Describes a request without its target: by its verb, its other words and its action."""
    others = [
        word
        for part in frame.parts
        if part is not target and not (isinstance(part, Phrase) and part.role is Role.PERSON)
        for word in (part.core if isinstance(part, Phrase) else [part])
        if word not in frame.verb and lang.has_content(word.lower)
    ]
    bags = [word.lower for word in frame.verb], [word.lower for word in others]
    means = (model.embed(words).sum(0) / max(len(words), 1) for words in bags)
    action = [frame.action == name for name in VERB_CLASSES]
    return np.concatenate([*means, action], dtype=np.float32)


@dataclass(frozen=True)
class Affordances:
    """Two matrices that project requests and the names of things into one small space.

    They are fitted so that the product of two projections estimates the log of how much likelier
    than by chance the thing is to be the request's target.
    """

    of_requests: Array
    of_things: Array

    def scores(self, request: Array, things: Array) -> Array:
        """Returns a score for each row of `things`. `request` comes from `request_vector`."""
        found: Array = things @ (self.of_things @ (request @ self.of_requests))
        return found
