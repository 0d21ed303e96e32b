"""Defines an order: clauses in the person's own words, with each noun phrase grounded."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from rei_tocc import lang
from rei_tocc.ground.binding import Binding
from rei_tocc.parse.frames import verb_class
from rei_tocc.parse.tags import Act, Role
from rei_tocc.parse.words import Word


@dataclass(frozen=True, slots=True)
class Clause:
    """A frame whose noun phrases have been grounded.

    It is a request, a prohibition, a condition, or a fragment that is yet to be applied to an
    order.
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
        """Its class of action, such as `put` or `clean`."""
        return verb_class(self.verb)

    @property
    def bindings(self) -> list[Binding]:
        """Its grounded noun phrases, in order."""
        return [part for part in self.parts if isinstance(part, Binding)]

    @property
    def words(self) -> list[Word]:
        """All of its words as they were said."""
        return [
            w
            for part in self.parts
            for w in (part.phrase.words if isinstance(part, Binding) else [part])
        ]

    @property
    def outline(self) -> str:
        """Its words in lower case without its noun phrases, such as "leave on"."""
        return " ".join(part.lower for part in self.parts if isinstance(part, Word))

    @property
    def keeps(self) -> bool:
        """Whether its verb is one such as "leave" or "keep"."""
        return not lang.word_class("keeping").isdisjoint(word.lower for word in self.verb)

    @property
    def is_imperative(self) -> bool:
        """Whether no subject comes before its verb, as one does in a wish or a permission."""
        if not self.verb or self.verb[0] not in self.parts:
            return True
        lead, subjects = self.parts[: self.parts.index(self.verb[0])], lang.word_class("subjects")
        return not any(isinstance(part, Binding) or part.lower in subjects for part in lead)

    def with_role(self, *roles: Role) -> list[Binding]:
        """Returns its noun phrases that have one of these roles."""
        return [binding for binding in self.bindings if binding.role in roles]


Order = tuple[Clause, ...]


def bindings_of(order: Sequence[Clause]) -> Iterator[Binding]:
    """Yields the grounded noun phrases of all clauses, in order."""
    return (binding for clause in order for binding in clause.bindings)


def requests_of(order: Sequence[Clause]) -> list[Clause]:
    """Returns the clauses that are requests, without conditions and prohibitions."""
    return [clause for clause in order if clause.act is Act.REQUEST]


def without_conditions(order: Order) -> Order:
    """Returns an order's requests and prohibitions."""
    return tuple(clause for clause in order if clause.act is not Act.CONDITION)


def for_now(order: Order) -> Order:
    """Returns an order without its conditions, and without any word that linked it to them."""
    first, *rest = without_conditions(order)
    return (replace(first, link=()), *rest)


def rebind(order: Order, chain: tuple[int, int], change: Callable[[Binding], Binding]) -> Order:
    """Returns the order with `change` applied to every phrase of one chain.

    A chain is all the phrases that mean one object, such as "the mug" and "it" in "wash the mug and
    dry it".
    """

    def changed(part: Word | Binding) -> Word | Binding:
        return change(part) if isinstance(part, Binding) and part.chain == chain else part

    return tuple(replace(clause, parts=tuple(map(changed, clause.parts))) for clause in order)
