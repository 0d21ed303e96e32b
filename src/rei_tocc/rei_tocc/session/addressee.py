"""Judges whether words that have the form of an order are meant as one, and for the robot."""

from rei_tocc import lang
from rei_tocc.lang.verbs import is_verb
from rei_tocc.parse.frames import HESITANT_CONFIDENCE, Parse
from rei_tocc.parse.tags import Act, Role
from rei_tocc.phrases import matches_pattern
from rei_tocc.session.history import History
from rei_tocc.session.order import Clause, Order, bindings_of, requests_of
from rei_tocc.session.outcome import UNSURE

_POSSIBLE = 0.45
_PLAIN = 0.8
"""The confidence in a plain order, if the parser gives it more than `_POSSIBLE`."""
_MUCH_TALK = 6
"""A turn with this many words outside of its request is mostly talk."""


def is_for_someone_else(history: History, number: int) -> bool:
    """Tells whether a turn retorts or calls another person, and does not call the robot."""
    parse, situation = history.parse(number), history.situation(number)
    addressed = situation and situation.people.someone_else_is_addressed(parse)
    is_retort = matches_pattern("retort", parse.words)
    return bool(addressed or is_retort) and not matches_pattern("calls_robot", parse.words)


def may_be_talk(history: History, number: int, order: Order) -> bool:
    """Tells whether an order comes amid talk between people, and has no hold on the scene.

    It may handle nothing, as in "it's late, come and sit with me", or name a target that is not
    there, which is often a sign that the turn was misread.
    """
    parse, people = history.parse(number), history.scene.people if history.scene else ()
    idle = lang.word_class("polite", "links", "requesting", "openers")
    talk = [word for word in _words_outside(order, parse) if word not in idle]
    requests = requests_of(order)
    targets = [target for clause in requests for target in clause.with_role(Role.TARGET)]
    is_missing = bool(targets) and all(b.naming and not b.in_scene for b in targets)
    handles_nothing = (
        all(clause.action in ("other", "go") for clause in requests)
        and not any(binding.referent and binding.in_scene for binding in bindings_of(order))
        and not matches_pattern("calls_robot", parse.words)
    )
    has_more = len(talk) > 1 or len(requests) < len(order)
    return len(people) > 1 and has_more and (is_missing or handles_nothing)


def confidence_in_request(parse: Parse, order: Order) -> float:
    """Returns the confidence that a turn asks the robot for `order`, whatever its phrases mean.

    It is low if the order may be read out, forbidden, misread, or one side of a phone call.
    """
    clauses = (clause.confidence for clause in requests_of(order))
    confidence = min(parse.probability(Act.REQUEST, Act.REPLACEMENT), *clauses)
    if confidence > _POSSIBLE and _is_plain(parse, order):
        confidence = max(confidence, _PLAIN)
    start = order[0].words[0]
    lead = [word for word in parse.words[: start.index] if word.sentence == start.sentence]
    is_garbled = any(map(_is_garbled, requests_of(order)))
    if matches_pattern("quoting", lead) or is_garbled or _is_about_elsewhere(parse, order):
        confidence = min(confidence, UNSURE)
    if not any(clause.act is Act.PROHIBITION for clause in order):
        confidence = min(confidence, 1 - parse.probability(Act.PROHIBITION))
    return confidence


def _words_outside(order: Order, parse: Parse) -> list[str]:
    """Returns the words of a turn that are no part of its order, in lower case."""
    said = {word for clause in order for word in clause.words}
    return [word.lower for word in parse.words if word not in said and not word.is_mark]


def _is_plain(parse: Parse, order: Order) -> bool:
    """Tells whether a turn is nothing but imperatives about named things of the scene.

    "Spoon, please" counts as one too. The parser's doubt about such a turn is only about its kind
    of request, so it needs no question.
    """
    rest = _words_outside(order, parse)
    idle = lang.word_class("polite", "vocatives", "links", "requesting")
    is_polite = not lang.word_class("polite", "vocatives").isdisjoint(rest)
    things = [binding for binding in bindings_of(order) if binding.role is not Role.PERSON]
    return (
        idle.issuperset(rest)
        and bool(things)
        and all(thing.naming and thing.in_scene for thing in things)
        and all(
            clause.act is Act.REQUEST
            and clause.confidence not in (UNSURE, HESITANT_CONFIDENCE)
            and (is_verb(clause.words[0].lower) if clause.verb else is_polite and len(order) == 1)
            for clause in order
        )
    )


def _is_garbled(request: Clause) -> bool:
    """Tells whether a request is a scrap such as "blaring away", or has lost a phrase."""
    if matches_pattern("within_reach", request.words):
        return not any(place.naming for place in request.with_role(Role.DESTINATION))
    first = request.words[0]
    # "He'll be wanting his hat" is not for the speaker, but the parser has found no receiver.
    if first.lower in lang.word_class("third_subjects") and not request.with_role(Role.PERSON):
        return request.action == "bring"
    is_participle = first in request.verb and lang.pattern("participle").search(first.lower)
    return bool(is_participle) and not request.bindings


def _is_about_elsewhere(parse: Parse, order: Order) -> bool:
    """Tells whether an order is about no target in the scene, and is no plain order either.

    That is how a phone call sounds: "I'm on the bus, put the pie in the oven, I won't be long". It
    is also how an idle wish does: "I could murder a gin".
    """
    requests = requests_of(order)
    targets = [b for clause in requests for b in clause.with_role(Role.TARGET) if b.naming]
    remarks = (frame for frame in parse.frames if frame.act in (Act.STATEMENT, Act.QUESTION))
    talk = [word for f in remarks for word in parse.words[f.start : f.end] if not word.is_mark]
    verbs = {word.lower for clause in requests for word in clause.verb[:1]}
    is_direct = any(clause.is_imperative for clause in requests) or verbs & lang.word_class(
        "having"
    )
    is_plain = len(talk) < _MUCH_TALK and is_direct
    return (
        bool(targets)
        and not any(b.in_scene and b.referent for c in requests for b in c.with_role(Role.TARGET))
        and not is_plain
        and not matches_pattern("calls_robot", parse.words)
    )
