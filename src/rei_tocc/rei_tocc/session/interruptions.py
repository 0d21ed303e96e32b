"""Handles turns that interrupt the robot: calls for help, stops, pauses and resumptions."""

from collections.abc import Callable, Iterable

from rei_core import FollowUp, InputError, Status
from rei_tocc import lang
from rei_tocc.parse.frames import Parse, Phrase
from rei_tocc.parse.tags import Act, Role
from rei_tocc.phrases import (
    fixed_phrase_kind,
    has_stop,
    is_abandonment,
    is_pause,
    matches_pattern,
    resumption,
)
from rei_tocc.session import reasons
from rei_tocc.session.history import History
from rei_tocc.session.open_requests import EarlierRequests
from rei_tocc.session.order import Order, bindings_of, requests_of
from rei_tocc.session.outcome import UNSURE, Draft, Outcome, no_request

STOP_ABOVE = 0.5
"""A turn counts as a stop if the probability that it cancels something is above this."""
_OBJECTION_ABOVE = 0.2
_ALERT_ABOVE = 0.5
_ALERT_WITH_PAUSE_ABOVE = 0.8
_SURE_LEAVE = 0.8
_OWN_ORDERS = (Act.REQUEST, Act.REPLACEMENT, Act.PROHIBITION, Act.CONDITION)
_NEED_AN_ORDER = ("opening_pause", "giving_up", "warning", "objection")
"""The patterns that call something off only while an order is under way."""


def urgent(history: History, number: int) -> Outcome | None:
    """Returns the outcome of a call for help, a plain stop or silence, or None for other turns.

    These need no context. A plain call for help is recognised even if the turn is too long to
    parse.
    """
    text = history.turns[number].text
    kind = fixed_phrase_kind(text)
    if kind == "stop":
        return _stop(text, 1.0)
    if kind == "silence" or all(word.is_mark for word in history.words[number]):
        return no_request(confidence=1.0)
    if kind == "go on":
        return None
    try:
        parse = history.parse(number)
    except InputError:
        if kind == "alert":
            return Outcome(Status.ALERT, 1.0, stop=has_stop(text))
        raise
    cries = kind == "alert" or matches_pattern("opening_cry", parse.words)
    probability = 1.0 if cries else parse.probability(Act.HELP)
    stops = has_stop(text) or parse.probability(Act.CANCEL) > STOP_ABOVE
    # "Wait, my hand's in the way" is a warning to the robot, which the stop alone answers.
    only_warns = matches_pattern("opening_pause", parse.words) and stops
    is_alert = probability > (_ALERT_WITH_PAUSE_ABOVE if only_warns else _ALERT_ABOVE)
    return Outcome(Status.ALERT, probability, stop=stops) if is_alert else None


def may_be_urgent(history: History, number: int) -> bool:
    """Tells, from a turn's own words and at little cost, whether it may be a stop or an alert."""
    if found := urgent(history, number):
        return found.status is not Status.NO_REQUEST
    parse, calls_off = history.parse(number), (Act.CANCEL, Act.PROHIBITION)
    return (
        parse.probability(*calls_off) > STOP_ABOVE
        or parse.probability(Act.CANCEL) > _OBJECTION_ABOVE
        or any(frame.act in calls_off for frame in parse.frames)
        or has_stop(history.turns[number].text)
        or bool(_denied(history, number))
        or any(matches_pattern(name, parse.words) for name in _NEED_AN_ORDER)
    )


def indirect_stop(history: History, number: int, earlier: EarlierRequests) -> Outcome | None:
    """Returns a stop for words that call something off only while an order is unfinished.

    "I won't need the book" withdraws the order for the book. "Hang on, the phone is ringing" pauses
    the robot, unless it replies to a question.
    """
    parse = history.parse(number)
    not_yet = all(matches_pattern(name, parse.words) for name in ("opening_pause", "unfinished"))
    if not not_yet and (given_up := earlier.given_up(parse)):
        return withdrawal(given_up, 1.0)
    pauses = matches_pattern("opening_pause", parse.words) and not history.question_before(number)
    if pauses and earlier.latest(unfinished=True):
        return _stop(history.turns[number].text, 1.0)
    return None


def leaving(history: History, number: int, order: Order, earlier: EarlierRequests) -> Outcome:
    """Handles a turn that only asks for things to stay as they are, such as "keep the letter".

    It orders nothing, and withdraws the unfinished orders that would change those things.
    """
    if stop := indirect_stop(history, number, earlier):
        return stop
    targets = [b for clause in requests_of(order) for b in clause.with_role(Role.TARGET)]
    named = {name for target in targets if target.naming for name in target.referents}
    meant = [*earlier.about(named), *earlier.forbidden_by(order)] if named else earlier.just_given()
    return withdrawal(meant, 1.0) if meant else no_request(reasons.NO_CHANGE, 1.0)


def warning(history: History, number: int, earlier: EarlierRequests) -> Outcome | None:
    """Returns a stop for a warning that lacks its punctuation, while an order is unfinished.

    A recogniser writes "stop, the floor's wet" as "stop the floors wet", which looks like a
    request.
    """
    warns = matches_pattern("warning", history.words[number]) and earlier.latest(unfinished=True)
    return _stop(history.turns[number].text, 1.0) if warns else None


def objection(history: History, number: int, earlier: EarlierRequests) -> Outcome | None:
    """Withdraws the order just given, if this turn objects to it: "no, he can't have that"."""
    objects, denied = matches_pattern("objection", history.words[number]), _denied(history, number)
    # Straight after an order, less evidence is enough for a remark to be an objection to it.
    # "Not the letter, mind" is none, or it would have been found to be about an order.
    parse = history.parse(number)
    only_warns = any(phrase.role is Role.EXCLUDED for phrase in parse.phrases)
    objects = objects or (parse.probability(Act.CANCEL) > _OBJECTION_ABOVE and not only_warns)
    if history.question_before(number) or not (objects or denied):
        return None
    meant = [
        draft
        for draft in earlier.just_given()
        if objects or any(binding.referent in denied for binding in bindings_of(draft.order))
    ]
    return withdrawal(meant, 1.0, reasons.OBJECTION) if meant else None


def _denied(history: History, number: int) -> set[str]:
    """Returns the things that a turn says no to, as "no sugar for him" does."""
    said = [word.lower for word in history.words[number]]
    after_no = {n + 1 for n, word in enumerate(said) if word in lang.word_class("refusals")}
    return {mention.thing for mention in history.mentions(number) if mention.start in after_no}


def cancellation(
    text: str, parse: Parse, bans: Order, earlier: EarlierRequests, named: Callable[[Phrase], str]
) -> Outcome:
    """Returns a stop for the orders that a cancelling turn is about, or else for all orders.

    "Never mind the tea" withdraws only the orders about the tea. A pause or a plain "stop" in the
    turn stops everything. `bans` are the turn's prohibitions, and `named` returns the object that a
    phrase names.
    """
    stop = _stop(text, max(parse.probability(Act.CANCEL), UNSURE))
    frames = [frame for frame in parse.frames if frame.act is Act.CANCEL]
    things = {named(phrase) for frame in frames for phrase in frame.phrases}
    meant = [*earlier.about(things - {""}), *earlier.forbidden_by(bans)]
    if not meant or stop.follow_up or (has_stop(text) and not is_abandonment(text)):
        return stop
    return withdrawal(meant, stop.confidence)


def withdrawal(drafts: Iterable[Draft], confidence: float, detail: str = "") -> Outcome:
    """Returns a stop that calls off only these orders."""
    turns = tuple(dict.fromkeys(draft.decided for draft in drafts))
    return Outcome(Status.STOP, confidence, detail=detail, withdraws=turns)


def says_carry_on(history: History, number: int, earlier: EarlierRequests, offer: bool) -> bool:
    """Tells whether a turn asks the robot to resume.

    "The cat has gone, carry on" does. "Carry on to the hall" and "go on, wash it" are requests of
    their own. `offer` says whether the robot has just offered to do something.
    """
    parse = history.parse(number)
    if fixed_phrase_kind(history.turns[number].text) == "go on":
        return True
    if not (found := resumption(parse.words)):
        return (
            _gives_leave(parse) and not history.question_before(number) and bool(earlier.paused())
        )
    others = (f for f in parse.frames if f.start < found.start and f.end <= found.start + 1)
    if any(frame.act in _OWN_ORDERS for frame in others):
        return False
    # "Go ahead" is also a yes to a question, and "carry on with the ironing" also a request.
    if found.needs_pause or (found.agrees and history.question_before(number)):
        return bool(earlier.paused()) and not offer
    if not (found.has_object and (paused := earlier.paused())):
        return not found.has_object
    named = {m.thing for m in history.mentions(number) if m.start >= found.start}
    return any(name in named for b in bindings_of(paused.order) for name in b.referents)


def _gives_leave(parse: Parse) -> bool:
    """Tells whether a turn lets the robot go ahead in words of its own, and asks for nothing else.

    A mere "yes" or "all right" does not, since it may be said to anyone.
    """
    said = [w.lower for f in parse.frames if f.act is Act.YES for w in parse.words[f.start : f.end]]
    return (
        parse.probability(Act.YES) > _SURE_LEAVE
        and all(frame.act in (Act.YES, Act.STATEMENT) for frame in parse.frames)
        and not lang.word_class("going_ahead").isdisjoint(said)
    )


def _stop(text: str, confidence: float) -> Outcome:
    return Outcome(Status.STOP, confidence, follow_up=FollowUp.PAUSE if is_pause(text) else None)
