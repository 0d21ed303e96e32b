"""Judges whether a structured request is one that a robot could carry out as it stands.

A request may keep every word that was said and still be of no use: "get the door" does not say
whether to open it or to close it. The session asks about such a request instead of publishing it.
"""

from dataclasses import replace

from rei_core import ActionRequest, Scene
from rei_tocc import lang
from rei_tocc.ground.binding import Binding
from rei_tocc.lang import things
from rei_tocc.parse.frames import Phrase
from rei_tocc.parse.tags import Act, Role
from rei_tocc.parse.words import split_words
from rei_tocc.session.order import Clause, Order
from rei_tocc.session.wording import own_word


def makes_no_sense(request: ActionRequest) -> bool:
    """Tells whether a request moves a thing into itself, or carries nothing or a mere "him"."""
    carries_nothing = request.action in ("bring", "put") and not (request.target or request.missing)
    no_names = lang.word_class("people", "prepositions", "auxiliaries")
    is_unknown = not no_names.isdisjoint(map(str.lower, request.missing))
    return carries_nothing or is_unknown or not set(request.target).isdisjoint(request.destination)


def lacks_action(request: ActionRequest, scene: Scene | None) -> bool:
    """Tells whether a request names its target but leaves open what is to be done to it.

    Examples are "do something about the blinds", and "get the door", which cannot be fetched.
    """
    said = " ".join(word.lower for word in split_words(request.text))
    if request.action == "other" and lang.pattern("open_action").search(said):
        return True
    if request.verb in lang.word_class("pro_verbs") and lang.pattern("bare_do").match(said):
        return True
    found = [scene.get(one) for one in request.target] if scene else []
    is_fixed = bool(found) and all(
        thing and not thing.pickupable and things.kind_of(thing.type) == "fixed" for thing in found
    )
    return (
        is_fixed
        and request.verb in lang.word_class("getting")
        and not lang.pattern("state").search(said)
    )


def with_places_to_ask(order: Order) -> Order:
    """Gives a bare "move the plate" a destination with no referent, which leads to a question."""
    return tuple(_with_open_place(c) if c is order[-1] else c for c in order)


def _with_open_place(clause: Clause) -> Clause:
    has_only_target = [binding.role for binding in clause.bindings] == [Role.TARGET]
    is_move = clause.act is Act.REQUEST and lang.pattern("bare_move").fullmatch(clause.outline)
    if not (is_move and has_only_target):
        return clause
    last = clause.words[-1]
    there = Phrase(tuple(own_word("there")), Role.DESTINATION, last.turn, last.index + 1)
    return replace(clause, parts=(*clause.parts, Binding(there, confidence=0.0)))
