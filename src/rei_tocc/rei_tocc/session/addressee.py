"""Judges whether words that have the form of an order are meant as one, and for the robot."""

from rei_tocc import lang
from rei_tocc.parse.frames import Parse
from rei_tocc.parse.tags import Act, Role
from rei_tocc.phrases import matches_pattern
from rei_tocc.session.history import History
from rei_tocc.session.order import Clause, Order, bindings_of, requests_of
from rei_tocc.session.outcome import UNSURE

_MUCH_TALK = 8
"""A turn with this many words outside of its request is mostly talk."""


def is_for_someone_else(history: History, number: int) -> bool:
    """Tells whether a turn retorts or calls another person, and does not call the robot."""
    parse, situation = history.parse(number), history.situation(number)
    addressed = situation and situation.people.someone_else_is_addressed(parse)
    is_retort = matches_pattern("retort", parse.words)
    return bool(addressed or is_retort) and not matches_pattern("calls_robot", parse.words)


def confidence_in_request(parse: Parse, order: Order) -> float:
    """Returns the confidence that a turn asks the robot for `order`, whatever its phrases mean.

    It is low if the order may be read out, forbidden, misread, or one side of a phone call.
    """
    clauses = (clause.confidence for clause in requests_of(order))
    confidence = min(parse.probability(Act.REQUEST, Act.REPLACEMENT), *clauses)
    start = order[0].words[0]
    lead = [word for word in parse.words[: start.index] if word.sentence == start.sentence]
    is_garbled = any(map(_is_garbled, requests_of(order)))
    if matches_pattern("quoting", lead) or is_garbled or _is_about_elsewhere(parse, order):
        confidence = min(confidence, UNSURE)
    if not any(clause.act is Act.PROHIBITION for clause in order):
        confidence = min(confidence, 1 - parse.probability(Act.PROHIBITION))
    return confidence


def _is_garbled(request: Clause) -> bool:
    """Tells whether a request is a scrap such as "blaring away", or has lost its place."""
    if matches_pattern("within_reach", request.words):
        return not any(place.naming for place in request.with_role(Role.DESTINATION))
    first = request.words[0]
    is_participle = first in request.verb and lang.pattern("participle").search(first.lower)
    return bool(is_participle) and not request.bindings


def _is_about_elsewhere(parse: Parse, order: Order) -> bool:
    """Tells whether an order amid much talk names several things, none of which is in the scene.

    That is how a phone call sounds: "I'm on the bus, put the pie in the oven, I won't be long".
    """
    things = [b for b in bindings_of(order) if b.referent and b.role is not Role.PERSON]
    remarks = (frame for frame in parse.frames if frame.act in (Act.STATEMENT, Act.QUESTION))
    talk = [word for f in remarks for word in parse.words[f.start : f.end] if not word.is_mark]
    return (
        len(things) > 1
        and not any(thing.in_scene for thing in things)
        and len(talk) >= _MUCH_TALK
        and not matches_pattern("calls_robot", parse.words)
    )
