"""An order as clauses of the person's own words, with each noun phrase bound to what it means."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from rei_tocc.ground.binding import Binding
from rei_tocc.lang.verbs import action_of
from rei_tocc.parse.tags import Act, Role
from rei_tocc.parse.words import Word


@dataclass(frozen=True, slots=True)
class Clause:
    """A request, a prohibition, a condition, or a fragment that is yet to be applied to
    an order.
    """

    act: Act
    parts: tuple[Word | Binding, ...]
    verb: tuple[Word, ...]
    confidence: float
    link: tuple[Word, ...] = ()
    """The words that join it to the clause before."""
    sentence: int = 0

    @property
    def action(self) -> str:
        return action_of([word.lower for word in self.verb])

    @property
    def bindings(self) -> list[Binding]:
        return [part for part in self.parts if isinstance(part, Binding)]

    @property
    def words(self) -> list[Word]:
        """All of its words as they were said."""
        return [
            w
            for part in self.parts
            for w in (part.phrase.words if isinstance(part, Binding) else [part])
        ]

    def with_role(self, *roles: Role) -> list[Binding]:
        return [binding for binding in self.bindings if binding.role in roles]


Order = tuple[Clause, ...]


def bindings_of(order: Sequence[Clause]) -> Iterator[Binding]:
    return (binding for clause in order for binding in clause.bindings)


def requests_of(order: Sequence[Clause]) -> list[Clause]:
    return [clause for clause in order if clause.act is Act.REQUEST]


def rebound(order: Order, chain: tuple[int, int], change: Callable[[Binding], Binding]) -> Order:
    """Returns the order with a change made to every phrase for one thing."""

    def changed(part: Word | Binding) -> Word | Binding:
        return change(part) if isinstance(part, Binding) and part.chain == chain else part

    return tuple(replace(clause, parts=tuple(map(changed, clause.parts))) for clause in order)
