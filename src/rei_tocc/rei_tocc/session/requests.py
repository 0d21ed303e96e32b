"""Turns an order into structured requests, for a robot's executive that reads no English."""

from collections.abc import Sequence
from dataclasses import replace

from rei_core import ActionRequest, Person, Scene
from rei_tocc import lang
from rei_tocc.ground import names
from rei_tocc.ground.binding import Binding
from rei_tocc.lang import space, things
from rei_tocc.lang.verbs import action_of
from rei_tocc.parse.tags import Act, Role
from rei_tocc.parse.words import Word, text_of
from rei_tocc.session.actions import (
    CARRYING,
    action_in,
    changes_nothing,
    is_a_wait,
    only_gives_purpose,
)
from rei_tocc.session.instance_binding import ACTED_ON
from rei_tocc.session.order import Clause, Order, requests_of
from rei_tocc.session.wording import instruction_text


def requests_in(
    order: Order, speaker: Person | None, scene: Scene | None
) -> tuple[ActionRequest, ...]:
    """Returns an order's requests in the sequence in which they are to be done.

    Each has the conditions that apply to it, and its text ends with all of the order's
    prohibitions. `speaker` receives what is to be brought if the request names nobody.
    """
    clauses = _in_sequence(order)
    asked = _steps(requests_of(tuple(clauses)))
    kept = [clause for clause in clauses if clause not in asked and changes_nothing(clause)]
    forbidden = [
        instruction_text([c])
        for c in clauses
        if c.act is Act.PROHIBITION or (c in kept and not is_a_wait(c))
    ]
    requests: list[ActionRequest] = []
    for place, clause in enumerate(asked):
        conditions = [c for c in clauses if _delays(c) and _governs(c, clause, clauses)]
        conditions += [c for c in kept if is_a_wait(c) and clauses.index(c) < clauses.index(clause)]
        condition = ", ".join(instruction_text([c], sentence=False) for c in conditions)
        words = instruction_text([clause]).removesuffix(".")
        text = " ".join([f"{words} {condition}".strip() + ".", *forbidden])
        request = _request(clause, speaker, scene)
        if request.action == "bring" and _only_leads_up(clause, asked[place + 1 :]):
            request = replace(request, action="pick_up", destination=())
        elif request.action == "pick_up" and clause is asked[-1] and _fetches(clause, speaker):
            request = replace(request, action="bring", destination=(speaker.id,) if speaker else ())
        if request.action == "bring" and lang.pattern("so_that").match(condition):
            condition, text = "", f"{words} {condition}."
        request = replace(request, condition=condition, text=text)
        # "I'd like a pear, bring one over" asks once.
        # So does "the flour lives in the larder, it can go in there".
        is_remark = request.action == "put" and not asked[place - 1].is_imperative
        repeats = (request.action == "bring" or is_remark) and any(
            replace(last, text=text, verb=request.verb) == request for last in requests[-1:]
        )
        requests += [] if repeats and request.target else [request]
    return tuple(requests)


def _steps(clauses: list[Clause]) -> list[Clause]:
    """Leaves out the clauses that ask for no step of their own, unless there are no others.

    They are a stray adverb, a "next to the lamp" that has only borrowed a verb, the first word of
    "go and shut the door", a purpose, and the second half of "bin the card but keep the letter".
    """
    steps = [
        clause
        for clause in clauses
        if (clause.with_role(*ACTED_ON) or {*clause.verb} & {*clause.words})
        and (
            clause.parts[1:]
            or action_of([w.lower for w in clause.verb]) != "go"
            or clause is clauses[-1]
        )
        and not (only_gives_purpose(clause) or changes_nothing(clause))
    ]
    return steps or [clause for clause in clauses if clause.verb or clause.bindings] or clauses


def _delays(clause: Clause) -> bool:
    """Tells whether a clause is a real condition, which "before anything else" is not."""
    at_once = lang.pattern("at_once").fullmatch(text_of(clause.words))
    return clause.act is Act.CONDITION and not at_once


def _fetches(clause: Clause, speaker: Person | None) -> bool:
    """Tells that a last step such as "get my purse out" is meant to end in the speaker's hands."""
    verbs = lang.word_class("getting", "grabbing") if speaker else lang.word_class("getting")
    return not verbs.isdisjoint(lang.plain_verb(word.lower) for word in clause.verb[:1])


def _only_leads_up(clause: Clause, later: Sequence[Clause]) -> bool:
    """Tells whether an object is fetched only so that the next request can put it somewhere.

    In "get the towel and put it in the basket", the towel is picked up and brought to nobody.
    """
    taken = {one for target in clause.with_role(Role.TARGET) for one in target.ids}
    moved = {
        one
        for other in later[:1]
        if other.with_role(Role.DESTINATION, Role.PERSON)
        for target in other.with_role(Role.TARGET)
        for one in target.ids
    }
    return bool(taken) and taken <= moved and not any(_receives(b, clause) for b in clause.bindings)


def _governs(condition: Clause, request: Clause, clauses: Sequence[Clause]) -> bool:
    """Tells whether a condition applies to a request.

    A condition that opens a sentence, or follows a link such as "and", applies to the rest of the
    sentence. Any other applies to the requests before it. In "wash the cup, and if it is late, shut
    the door", only the door depends on the time. A condition in a sentence with no request applies
    to all requests.
    """
    place, other = (
        next(n for n, c in enumerate(clauses) if c is one) for one in (condition, request)
    )
    before = [
        c for c in clauses[:place] if c.act is Act.REQUEST and c.sentence == condition.sentence
    ]
    after = [
        c for c in clauses[place:] if c.act is Act.REQUEST and c.sentence == condition.sentence
    ]
    opens = not before or (bool(after) and any(not word.is_mark for word in condition.link))
    if not (before or after):
        return True
    return request.sentence == condition.sentence and (other > place) == opens


def _in_sequence(order: Order) -> list[Clause]:
    """Turns conditions that are the robot's own steps into requests, in the right sequence.

    "After you've shut the door" comes first in its sentence, and "before you shut the door" comes
    last in the order.
    """
    clauses: list[Clause] = []
    later: list[Clause] = []
    for clause in order:
        step = _as_step(clause) if clause.act is Act.CONDITION else None
        if not step:
            clauses.append(clause)
        elif clause.words[0].lower in lang.word_class("before"):
            later.append(step)
        else:
            same = (n for n, c in enumerate(clauses) if c.sentence == clause.sentence)
            clauses.insert(next(same, len(clauses)), step)
    return clauses + later


def _as_step(condition: Clause) -> Clause | None:
    """Returns the request in a condition such as "after you've shut the door", or None."""
    lead = lang.pattern("own_step").match(" ".join(word.lower for word in condition.words))
    parts = condition.parts[len(lead[0].split()) :] if lead else ()
    bindings = [part for part in parts if isinstance(part, Binding)]
    if not bindings or not isinstance(parts[0], Word):
        return None
    particles = [
        p for p in parts[1:] if isinstance(p, Word) and p.lower in lang.word_class("particles")
    ]
    verb = (parts[0], *(particles[:1] if len(bindings) == 1 else ()))
    action = action_of([word.lower for word in verb])
    if action in ("other", "go") or not bindings[0].ids:
        return None
    roles = {
        id(bindings[0]): Role.TARGET,
        id(bindings[-1]): Role.DESTINATION
        if action == "put" and len(bindings) > 1
        else Role.TARGET,
    }
    recast = (
        replace(p, phrase=replace(p.phrase, role=roles.get(id(p), Role.LANDMARK)))
        if isinstance(p, Binding)
        else p
        for p in parts[1:]
    )
    plain = lang.plain_verb(parts[0].lower)
    return replace(
        condition,
        act=Act.REQUEST,
        parts=(replace(parts[0], text=plain, lower=plain), *recast),
        verb=verb,
    )


def _request(clause: Clause, speaker: Person | None, scene: Scene | None) -> ActionRequest:
    """Returns a clause's action and ids, without its condition and text.

    The roles can overrule the verb: "bring the mug to the table" is `put`, since `bring` is only
    for people.
    """

    def ids(bindings: Sequence[Binding]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(one for binding in bindings for one in binding.ids))

    action, targets = action_in(clause, scene), clause.with_role(Role.TARGET)
    places = clause.with_role(Role.DESTINATION)[:1]
    people = [b for b in clause.bindings if _receives(b, clause)]
    if not targets and not clause.with_role(Role.SOURCE) and action not in (*CARRYING, "go"):
        targets, people = people or places, []
        places = places if targets is not places else []
    if action not in (*CARRYING, "go", "discard"):
        places = [place for place in places if place not in people]
    if action == "go" and clause.with_role(Role.TARGET) and (places or people):
        action = "put"
    if action == "go":
        targets, places = [], places or targets or people or clause.bindings[:1]
    elif (
        action in CARRYING
        or (not clause.verb and action == "other")
        or (action == "discard" and (people or not all(map(_is_bin, places))))
    ):
        to_place = [place for place in places if place not in people]
        wants = action == "bring" or not clause.verb
        action, places = (
            ("put", to_place)
            if to_place
            else ("bring", people[:1])
            if people or wants
            else (action, [])
        )
    destination = ids(places)
    if action == "bring" and not places and speaker:
        destination = (speaker.id,)
    numbers = [
        names.number_of(word.lower)
        for target in targets[:1]
        for word in target.phrase.core[:-1][:2]
    ]
    lacking = [
        b
        for b in (*targets, *places, *clause.with_role(Role.SOURCE))
        if not b.ids and b.role is not Role.PERSON and b not in people
    ]
    excluded = [
        b.ids
        for b in clause.with_role(Role.EXCLUDED)
        if not any(b.referents == t.referents for t in targets)
    ]
    return ActionRequest(
        action,
        tuple(one for one in ids(targets) if not any(one in gone for gone in excluded)),
        destination,
        source=ids(clause.with_role(Role.SOURCE)),
        count=next(filter(None, numbers), 0),
        verb=text_of(clause.verb).lower(),
        missing=tuple(
            b.referent or text_of(b.phrase.words)
            for b in lacking
            if not (b.referent and b.in_scene and b.choice)
        ),
    )


def _is_bin(place: Binding) -> bool:
    """Tells whether a place is a bin or is not in the scene.

    Throwing something into any other place, such as the hamper, is `put` and not `discard`.
    """
    entry = things.look_up(place.referent)
    return (
        not place.ids
        or lang.pattern("bin", "verbs").search(entry.name if entry else place.referent) is not None
    )


def _receives(binding: Binding, clause: Clause) -> bool:
    """Tells whether a phrase is the person who is to receive something.

    It is in "bring it to me" and "bring it here", and is not in "the cup next to me".
    """
    is_person = binding.role is Role.PERSON or any(
        w.lower in lang.word_class("here") for w in binding.phrase.core[-1:]
    )
    is_person = is_person or (binding.choice is not None and binding.choice.person is not None)
    lead = " ".join(word.lower for word in clause.words if word.index < binding.phrase.start)
    pointed = bool(binding.referents) or any(
        word.lower in space.words("robot") for word in binding.phrase.core[-1:]
    )
    return (
        is_person
        and not pointed
        and binding.role not in (Role.LANDMARK, Role.SOURCE)
        and not lang.pattern("by_person").search(lead)
    )
