"""Builds the order for a turn that depends on an earlier request, offer or question."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from rei_core import Scene, Speaker, Status
from rei_tocc import lang
from rei_tocc.ground.binding import Binding
from rei_tocc.ground.grounder import Grounder
from rei_tocc.ground.mentions import Match
from rei_tocc.ground.quantity import any_will_do
from rei_tocc.lang import things
from rei_tocc.lang.verbs import is_verb
from rei_tocc.parse.frames import Frame, Parse
from rei_tocc.parse.tags import Act, Role
from rei_tocc.parse.words import Word
from rei_tocc.session import edits
from rei_tocc.session.actions import CARRYING
from rei_tocc.session.clauses import FRAGMENTS, TurnClauses, clause_of
from rei_tocc.session.history import History
from rei_tocc.session.order import Clause, Order, bindings_of, requests_of, without_conditions
from rei_tocc.session.outcome import UNSURE, Draft, Outcome
from rei_tocc.session.wording import own_word

_SHORT_ASIDE = 3
"""The most words that a remark can have and still be ignored beside a condition or an addition."""


def with_fragments(
    base: Draft,
    reading: TurnClauses,
    parse: Parse,
    grounder: Grounder,
    slot: Binding | None,
    prompted: bool,
    scene: Scene | None,
) -> Draft | None:
    """Applies a turn's corrections, additions and answers to the draft `base`.

    `slot` is the phrase that the session has asked about, if any, and `prompted` says whether the
    robot has just asked anything. A correction gives an order that replaces `base`, and an addition
    gives one that stands beside it. Returns None if a fragment fits nowhere.
    """
    first, order, added = reading.fragments[0], base.order, list[Clause]()
    # The parser takes an addition such as "do the pear next" for a request.
    acts = (
        FRAGMENTS
        if any(f.act in FRAGMENTS for f in parse.frames)
        else (Act.REQUEST, Act.REPLACEMENT)
    )
    confidence = min(
        base.confidence, parse.probability(*acts), *(f.confidence for f in reading.fragments)
    )
    adds = first.act is Act.ADDITION and not slot
    for frame in _with_refusals(_with_places(reading.fragments)):
        fragment = clause_of(frame, grounder, order)
        opening = parse.words[max(frame.start - 1, 0) : frame.start + 1]
        if any(word.lower in lang.word_class("limiting") for word in opening):
            order = edits.limited(order, fragment)
        is_addition = frame.act is Act.ADDITION and not slot
        if is_addition:
            fragment, sure = _with_own_place(fragment, order, scene)
            sure = sure and not _may_be_wanted(fragment, order)
            confidence = confidence if sure else min(confidence, UNSURE)
        changed = (
            edits.extended(order, fragment)
            if is_addition
            else edits.corrected(order, fragment, slot)
        )
        if changed is None:
            return None
        order, added, slot = (
            (order, [*added, *changed], None) if is_addition else (changed, added, None)
        )
    # If nothing was asked, a bare "the plate" could be a correction or an addition, so it gets a
    # question. "In the sink", or a misheard word said again, only completes the order.
    lost = {b.referent for b in bindings_of(base.order) if b.in_scene} - {
        b.referent for b in bindings_of(order)
    }
    if first.act is Act.ANSWER and lost and not (prompted or isinstance(first.parts[0], Word)):
        confidence = min(confidence, UNSURE)
    # A target that is in neither the scene nor the lexicon is probably a misread remark.
    new = (b for b in bindings_of((*order, *added)) if b.phrase.turn == parse.words[0].turn)
    if any(b.role is Role.TARGET and not (b.in_scene or things.look_up(b.referent)) for b in new):
        confidence = min(confidence, UNSURE)
    # After "the rhubarb yoghurt", "the strawberry" may be a yoghurt, if the scene has none.
    if (
        lost
        and not adds
        and any(not b.in_scene and b.role is Role.TARGET for b in bindings_of(order))
    ):
        confidence = min(confidence, UNSURE)
    # In "lift your arm, and the other one", the addition belongs to the turn's own first clause,
    # which was not meant for the robot.
    lead = [word for word in parse.words[: first.start] if not word.is_mark]
    if adds and len(lead) > _SHORT_ASIDE and is_verb(lead[0].lower):
        return None
    order = (*(() if adds else order), *added, *reading.order)
    confidence = min(
        [confidence, *(clause.confidence for clause in order if clause.confidence <= UNSURE)]
    )
    return replace(
        base, order=order, confidence=confidence, corrects=None if adds else base.corrects
    )


def as_one_list(parse: Parse) -> Frame:
    """Joins the fragments of a mere list, such as "salt and pepper, please", into one frame."""
    first, *rest = (frame for frame in parse.frames if frame.act in FRAGMENTS)
    for frame in rest:
        follows = frame.start - first.end < _SHORT_ASIDE and frame.act is not Act.CORRECTION
        if follows and [phrase.role for phrase in frame.phrases] == [Role.TARGET]:
            parts = (*first.parts, *own_word("and"), *frame.phrases)
            first = replace(first, parts=parts, end=frame.end)
    return first


def _with_places(fragments: Sequence[Frame]) -> list[Frame]:
    """Joins a fragment such as "and the plate" with an "in the sink" that directly follows it."""
    joined: list[Frame] = []
    for frame in fragments:
        lead = frame.parts[0]
        is_place = isinstance(lead, Word) and lead.lower in lang.word_class("prepositions")
        if is_place and joined and joined[-1].end == frame.start and joined[-1].phrases:
            last = joined.pop()
            lowest = min(last.confidence, frame.confidence)
            frame = replace(last, parts=last.parts + frame.parts, end=frame.end, confidence=lowest)
        joined.append(frame)
    return joined


def _with_refusals(fragments: Sequence[Frame]) -> Iterator[Frame]:
    """Joins "not the pink one" and "the blue one" into one correction, whatever came between."""
    refusals = [
        f for f in fragments if f.phrases and {p.role for p in f.phrases} == {Role.EXCLUDED}
    ]
    others = [frame for frame in fragments if frame not in refusals]
    if not (refusals and others):
        yield from fragments
        return
    refused = [phrase for frame in refusals for phrase in frame.phrases]
    yield replace(others[0], parts=(*others[0].parts, *refused))
    yield from others[1:]


def _with_own_place(fragment: Clause, order: Order, scene: Scene | None) -> tuple[Clause, bool]:
    """Interprets the place in "and the milk in the fridge", after an order with a destination.

    If the scene shows the milk in the fridge, the fridge says which milk is meant. Otherwise it is
    the milk's destination. Returns the fragment, and whether the reading is certain, which it is
    not if the scene does not say where the milk is.
    """
    last = requests_of(order)[-1:]
    if len(fragment.parts) != 3 or not any(c.with_role(Role.DESTINATION) for c in last):
        return fragment, True
    thing, lead, place = fragment.parts
    if not (isinstance(thing, Binding) and isinstance(place, Binding) and isinstance(lead, Word)):
        return fragment, True
    if lead.lower not in lang.word_class("in", "on") - lang.word_class("goal_prepositions"):
        return fragment, True
    known = [one for one in scene.of_type(thing.referent) if one.parent] if scene else []
    if scene and any(scene.is_in(one, scene.of_type(place.referent)) for one in known):
        landmark = replace(place, phrase=replace(place.phrase, role=Role.LANDMARK))
        return replace(fragment, parts=(thing, lead, landmark)), True
    if place.role is not Role.LANDMARK:
        return fragment, True
    goal = replace(place, phrase=replace(place.phrase, role=Role.DESTINATION))
    return replace(fragment, parts=(thing, lead, goal)), bool(known)


def _may_be_wanted(addition: Clause, order: Order) -> bool:
    """Tells that after "warm my soup", "and a spoon" may ask for a spoon and not to warm one."""
    last = requests_of(order)[-1:]
    treats = any(clause.action not in (*CARRYING, "find") for clause in last)
    were_any = any(any_will_do(b) for clause in last for b in clause.with_role(Role.TARGET))
    return treats and not were_any and any(map(any_will_do, addition.with_role(Role.TARGET)))


def refuses_same(parse: Parse, before: Outcome, after: Outcome) -> bool:
    """Tells whether what looks like a correction in fact forbids the order.

    After "bring the peanuts", "no, no peanuts" would be read as a correction to the same order. It
    is a refusal, because a "no" stands directly before the noun and the referents have not changed.
    """

    def meant(outcome: Outcome) -> list[tuple[str, str]]:
        references = outcome.instruction.references if outcome.instruction else ()
        return sorted({(r.referent.lower(), r.object_id) for r in references if r.role != "person"})

    said = [word.lower for word in parse.words]
    bare = (p for p in parse.phrases if p.start and p.words and lang.has_content(p.words[0].lower))
    denied = any(said[phrase.start - 1] in lang.word_class("refusals") for phrase in bare)
    return denied and bool(meant(before)) and meant(before) == meant(after)


def with_condition(base: Draft, conditions: Order, parse: Parse) -> Draft | None:
    """Replaces an order's conditions with those of a turn such as "but only after lunch".

    Returns None if the turn says much else.
    """
    replies = (Act.CONDITION, Act.NO, Act.YES)
    alone = all(
        frame.act in replies or frame.end - frame.start <= _SHORT_ASIDE for frame in parse.frames
    )
    if not alone or any(clause.act is not Act.CONDITION for clause in conditions):
        return None
    kept = without_conditions(base.order)
    order = (
        *kept,
        *(
            replace(c, link=c.link if n else (), sentence=kept[-1].sentence)
            for n, c in enumerate(conditions)
        ),
    )
    return replace(base, order=order, confidence=min(base.confidence, conditions[0].confidence))


def asks_about_another(history: History, number: int, order: Order) -> bool:
    """Tells whether the robot has just asked about an object that is not in this order.

    After "which book?", the answer must not be applied to an order about a mug.
    """
    if not history.question_before(number):
        return False
    words = history.words[number - 1]
    asked = {
        mention.thing
        for mention in history.mentions(number - 1)
        if mention.start and words[mention.start - 1].lower in lang.word_class("which")
    }
    bindings = bindings_of(order)
    meant = {name for b in bindings for name in (*b.referents, *dict(b.probabilities))}
    return bool(asked) and asked.isdisjoint(meant) and all(b.referents for b in bindings)


def topic_has_changed(
    history: History, number: int, order: Draft, outcome: Callable[[int], Outcome]
) -> bool:
    """Tells whether a person has mentioned another object since an order, without requesting it.

    After "put the mug away" and "I can't find my keys", the fragment "no, in the drawer" may be
    about the keys.
    """
    meant = {name for binding in bindings_of(order.order) for name in binding.referents}
    return any(
        mention.thing in history.index.listed - meant
        for turn in history.human_before(number)
        if turn > order.decided
        and not outcome(turn).draft
        and outcome(turn).status is not Status.STOP
        for mention in history.mentions(turn)
        if mention.match >= Match.HEAD
    )


def agrees_and_adds(order: Order, parse: Parse) -> bool:
    """Tells whether a turn's request comes after "yes, and"."""
    before = [word.lower for word in parse.words[: order[0].words[0].index] if not word.is_mark]
    return own_word("and")[0].lower in before and before[0] in lang.word_class("agreement")


def after_offer(offer: Draft, order: Order, confidence: float) -> Draft:
    """Puts the offer in front of the request that accepts it, as in "yes, and shut the door"."""
    first, *rest = (replace(clause, sentence=offer.order[-1].sentence) for clause in order)
    order = (*offer.order, replace(first, link=tuple(own_word("and"))), *rest)
    return replace(offer, order=order, confidence=min(offer.confidence, confidence), faults=None)


def agreement(parse: Parse, plain_yes: bool) -> float:
    """Returns the probability that a turn says yes, and no more than that."""
    if any(frame.act is Act.NO for frame in parse.frames) and not plain_yes:
        return 0.0
    probability = 1.0 if plain_yes else parse.probability(Act.YES)
    # Whatever follows "yes, but" was not understood, or it would have been a fragment.
    reserved = any(word.lower in lang.word_class("reservations") for word in parse.words)
    return min(probability, UNSURE) if reserved else probability


def reported_action_as_request(history: History, number: int) -> tuple[int, Parse] | None:
    """Finds the robot's latest report of an action, and parses it as a request.

    "I watered the plant" is parsed as "water the plant". Returns the turn's number and the parse,
    or None if there is no such report.
    """
    for turn in reversed(range(number)):
        words = history.words[turn]
        lead = lang.pattern("action_report").match(" ".join(word.lower for word in words))
        if history.turns[turn].speaker is Speaker.ROBOT and lead:
            place = len(lead[0].split())
            if is_verb(verb := lang.plain_verb(words[place].lower)):
                base_form = replace(words[place], text=verb, lower=verb)
                return turn, history.parse_as(
                    (*words[:place], base_form, *words[place + 1 :]), place
                )
    return None


def offered_thing_as_wish(history: History, turn: int) -> Parse | None:
    """Parses the robot's "would you like a napkin?" as "I would like a napkin", or returns None."""
    words = history.words[turn]
    found = lang.pattern("offer_of_thing").search(" ".join(word.lower for word in words))
    if not found:
        return None
    start = found.string[: found.start()].count(" ")
    helper, person = words[start : start + 2]
    speaker = lang.table("words")["own"]["speaker"]
    wish = (
        replace(helper, text=speaker, lower=speaker.lower()),
        replace(person, text=helper.lower, lower=helper.lower),
    )
    rest = words[start + 2 :]
    stated = (replace(w, text=".", lower=".") if w.text == "?" else w for w in rest)
    return history.parse_as((*words[:start], *wish, *stated), start)
