"""What the two scorers are given: a dialogue, the things on offer, and a request's parts."""

from collections.abc import Sequence
from dataclasses import dataclass

from rei_core import TaskType, Turn
from rei_tocc.grounded.mentions import Match, Mention, find_mentions
from rei_tocc.grounded.words import Span, Transcript

GOAL_ROLES = ("target", "destination", "container", "lamp")
ROLES = (*GOAL_ROLES, "other")
ACTS = ("request", "none", "stop", "alert")
TASKS = (*TaskType, None)
"""None is any request that is no household task."""

AS_SAID = -2
"""In a list of scores, after the things: the words name something that is not on offer."""
UNKNOWN = -1
"""And last: nothing tells what they mean."""


@dataclass(frozen=True, slots=True)
class Expression:
    """Words that refer to a thing. With no span, a task's role that the words leave out."""

    span: Span | None
    role: str


class Case:
    def __init__(self, turns: Sequence[Turn], names: Sequence[str]) -> None:
        self.transcript = Transcript(turns)
        self.names = list(names)
        self.mentions = find_mentions(self.transcript, names)

    def mentions_in(self, span: Span | None, at_least: Match = Match.MODIFIER) -> list[Mention]:
        return [m for m in self.mentions if span and m.within(span) and m.match >= at_least]

    def speaks_for(self, role: str, expressions: Sequence[Expression]) -> Expression:
        """The expression that tells most about a role: the first that is more than a pronoun."""
        fitting = [e for e in expressions if e.role == role and e.span]
        telling = (
            e
            for e in fitting
            if e.span and any(word.has_content for word in self.transcript.words[slice(*e.span)])
        )
        return next(telling, fitting[0] if fitting else Expression(None, role))
