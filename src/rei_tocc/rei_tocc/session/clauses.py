"""Grounds the frames of one turn, and applies the corrections that the turn makes to itself.

For example, "fetch the mug, no, the plate" has two frames, and gives the one clause "fetch the
plate".
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from rei_core import spoken
from rei_tocc import lang
from rei_tocc.ground import names
from rei_tocc.ground.binding import Binding
from rei_tocc.ground.grounder import Grounder
from rei_tocc.ground.meaning import content_words
from rei_tocc.parse.frames import Frame, Parse, Phrase
from rei_tocc.parse.tags import Act, Role
from rei_tocc.parse.words import Word, added, text_of
from rei_tocc.session import edits
from rei_tocc.session.actions import CARRYING, only_gives_reason
from rei_tocc.session.amounts import is_amount
from rei_tocc.session.grammar import repaired
from rei_tocc.session.order import Clause, Order, bindings_of, requests_of
from rei_tocc.session.segmentation import repaired_frames
from rei_tocc.session.wording import own_word

FRAGMENTS = (Act.CORRECTION, Act.ADDITION, Act.ANSWER)
"""The acts of frames that are not whole requests, and need a request to build on."""
_SURE = 0.8
_UNPLACED = 0.4
"""The confidence in an order after a fragment that could not be fitted into it."""


@dataclass
class TurnClauses:
    """What is left of a turn once its self-corrections have been applied."""

    order: Order = ()
    fragments: list[Frame] = field(default_factory=list)
    """The fragments that came before any request of the turn, and so are about an earlier turn."""
    replaces: bool = False
    """Whether the order takes the place of one from an earlier turn."""
    cancels: bool = False
    """Whether the turn calls something off, and requests nothing after that."""


def read_turn(parse: Parse, grounder: Grounder, ordering: Act = Act.REQUEST) -> TurnClauses:
    """Builds a turn's order from its frames, each of which may change the clauses before it.

    `ordering` is the act that counts as a request. It is `Act.OFFER` for reading a robot's offer.
    """
    reading, last_end = TurnClauses(), 0
    for frame in repaired_frames(parse):
        if requests_of(reading.order) and _only_narrows(frame, parse.words[last_end : frame.start]):
            frame = replace(frame, act=Act.CORRECTION)
        order, act = reading.order, frame.act
        if act is Act.CANCEL:
            reading.order = _without_cancelled(order, frame, grounder)
            reading.cancels, reading.fragments = not reading.order, []
        elif act in FRAGMENTS and requests_of(order):
            reading.order = _with_fragment(order, frame, grounder, _link(parse, last_end, frame))
        elif act in FRAGMENTS:
            reading.fragments.append(frame)
        elif act in (ordering, Act.REPLACEMENT, Act.PROHIBITION, Act.CONDITION):
            clause = replace(clause_of(frame, grounder), link=_link(parse, last_end, frame))
            between = text_of(parse.words[last_end : frame.start])
            # "Turn that off and put the fan on instead" takes back nothing of its own turn.
            goes_on = lang.pattern("going_on").fullmatch(between) and requests_of(order)
            if (act is Act.REPLACEMENT and not goes_on) or (reading.cancels and act is ordering):
                reading.replaces = reading.replaces or not requests_of(order)
                clause, order = edits.completed(clause, order), _without_replaced(order, clause)
            following = takewhile(
                lambda word: not word.is_mark, parse.words[frame.end : frame.end + 2]
            )
            comes_first = any(
                map(
                    lang.pattern("first").search,
                    (between, text_of(following), clause.words[-1].lower),
                )
            )
            reading.order = _with_clause(order, clause, between, comes_first)
            reading.cancels = reading.cancels and clause.act is not Act.REQUEST
            if act is Act.PROHIBITION and len(requests_of(reading.order)) < len(requests_of(order)):
                reading.cancels = not requests_of(reading.order)
        else:
            continue
        last_end = frame.end
    return reading


def clause_of(frame: Frame, grounder: Grounder, about: Order = ()) -> Clause:
    """Grounds the noun phrases of a frame.

    For a fragment, `about` is the order that it builds on. After "fetch the red mug", that is where
    "the blue one" gets its noun.
    """
    frame = repaired(frame)
    parts = tuple(
        _ground_phrase(p, frame, grounder, about) if isinstance(p, Phrase) else p
        for p in frame.parts
    )
    said = [
        word
        for part in frame.parts
        for word in (part.words if isinstance(part, Phrase) else [part])
    ]
    amount = [word for word in said if word.lower not in lang.word_class("amount_fillers")]
    if frame.act is not Act.ADDITION and about and is_amount(amount):
        parts = tuple(amount)
    act = Act.REQUEST if frame.act in (Act.REPLACEMENT, Act.OFFER) else frame.act
    sentence = grounder.discourse.turns[-1][frame.start].sentence
    return Clause(act, parts, frame.verb, frame.confidence, (), sentence)


def forbids(prohibition: Clause, request: Clause) -> bool:
    """Tells whether a prohibition rules out a request.

    After "wash the vase", "don't wash it" does and "don't drop it" does not. The verbs must agree,
    unless the prohibition's is a general one such as "do". Every object that the prohibition names
    must be in the request.
    """
    verbs = {lang.stem(word.lower) for word in prohibition.verb[:1]}
    general = not verbs or not verbs.isdisjoint(map(lang.stem, lang.word_class("general_verbs")))
    same_verb = not verbs.isdisjoint(lang.stem(word.lower) for word in request.verb)
    same_verb = same_verb or prohibition.action == request.action != "other"
    # "Don't take that plate" rules out carrying it anywhere.
    only_target = all(binding.role is Role.TARGET for binding in prohibition.bindings)
    is_taking = not verbs.isdisjoint(map(lang.stem, lang.word_class("taking")))
    general = general or (is_taking and only_target and request.action in (*CARRYING, "discard"))
    meant = {name for binding in request.bindings for name in binding.referents}
    named = [b for b in prohibition.bindings if b.naming]
    return (general or same_verb) and all(b.referent in meant for b in named)


def _only_narrows(frame: Frame, between: Sequence[Word]) -> bool:
    """Tells whether a frame only narrows the request before it: "fetch my coat, the green one"."""
    (first, *_), links = frame.parts or (None,), lang.word_class("links") - {",", ";"}
    return (
        frame.act in (Act.REQUEST, Act.ANSWER)
        and not frame.verb
        and len(frame.parts) == 1
        and isinstance(first, Phrase)
        and names.lacks_noun(first.core)
        and links.isdisjoint(word.lower for word in between)
    )


def _ground_phrase(phrase: Phrase, frame: Frame, grounder: Grounder, about: Order) -> Binding:
    """Grounds one phrase. If it has no noun, it may borrow one from a phrase of `about`."""
    slots = [b for clause in reversed(requests_of(about)) for b in clause.bindings if b.referent]
    # After "the blue wool", "the cream" is a colour, unless there is cream in the room.
    is_colour = names.attribute_class(text_of(phrase.core[-1:]).lower()) == "colours"
    is_colour = is_colour and not names.find_naming(phrase.core, grounder.discourse.index)
    if not (slots and (is_colour or names.lacks_noun(phrase.core))) or phrase.role is Role.EXCLUDED:
        return grounder.bind(phrase, frame)
    modifiers = set(content_words(phrase.core)) - lang.word_class("pro_forms", "contrast")
    # "The bottom one" is about the phrase that said "top".
    classes = set(map(names.attribute_class, modifiers)) - {""}
    # After "which bowl?", "the big one" is a bowl.
    discourse = grounder.discourse
    asked = {
        m.thing
        for m in discourse.mentions
        if m.turn == phrase.turn - 1 and not discourse.human[m.turn]
    }
    slots.sort(
        key=lambda b: (
            asked.isdisjoint((*b.referents, *(name for name, _ in b.probabilities if b.naming))),
            classes.isdisjoint(names.attribute_class(w.lower) for w in b.phrase.core),
            b.role is not phrase.role,
        )
    )
    for slot in slots:
        noun = spoken(slot.referent).split()[-1]
        same_noun = [
            name for name in grounder.discourse.index.names if spoken(name).split()[-1] == noun
        ]
        others = [name for name in same_noun if name != slot.referent]
        if any(modifiers & set(spoken(name).split()) for name in same_noun):
            return grounder.bind_like(phrase, frame, noun)
        if others and not modifiers and frame.act is not Act.ANSWER:
            return replace(
                grounder.bind(phrase, frame).among(others),
                identifying_words=lang.word_class("contrast"),
            )
    if slots[0].phrase.turn == phrase.turn and slots[0].referent in grounder.several:
        # In "a pillow, the firm one", any word may tell one pillow from another.
        return grounder.bind_like(phrase, frame, spoken(slots[0].referent))
    ranked = grounder.bind(phrase, frame).without([slots[0].referent])
    by_look = modifiers and all(
        names.attribute_class(word) in ("colours", "sizes", "positions", "looks")
        for word in modifiers
    )
    echoed = modifiers & set(spoken(ranked.referent).split())
    if ranked.confidence >= _SURE and (echoed or phrase.relative or (modifiers and not by_look)):
        return ranked
    name = spoken(slots[0].referent).split()
    return grounder.bind_like(
        phrase,
        frame,
        " ".join(word for word in name if not names.attribute_class(word)) or name[-1],
    )


def _link(parse: Parse, last_end: int, frame: Frame) -> tuple[Word, ...]:
    """Returns the words that are to join a frame to the clause before it."""
    start = next(
        (word.index for word in parse.words[frame.start :] if not word.is_mark), frame.start
    )
    while last_end and parse.words[last_end - 1].is_mark:
        last_end -= 1
    between, sentence = parse.words[last_end:start], parse.words[start].sentence
    if [word.lower for word in between] == [own_word("purpose")[0].lower]:
        return between
    links = [w for w in between if w.lower in lang.word_class("links") and w.sentence == sentence]
    links = [word for place, word in enumerate(links) if not (word.is_mark and place)]
    if last_end and parse.words[last_end - 1].sentence != sentence:
        return (*added("."), *(word for word in links if not word.is_mark))
    return tuple(links)


def _with_clause(order: Order, clause: Clause, between: str, comes_first: bool) -> Order:
    """Adds a clause to an order.

    A request with no verb borrows the previous verb, and one marked "first" goes to the front. A
    prohibition after a marker such as "actually" removes the requests that it forbids.
    """
    if clause.act is Act.PROHIBITION:
        taken_back = lang.pattern("repair", "check").search(between)
        return (
            *(c for c in order if not (taken_back and c.act is Act.REQUEST and forbids(clause, c))),
            clause,
        )
    requests = requests_of(order)
    if clause.act is not Act.REQUEST or not requests:
        return (*order, clause)
    if not clause.verb:
        return (*order, replace(clause, verb=requests[-1].verb))
    if order == (requests[-1],) and only_gives_reason(requests[-1], clause):
        return (replace(clause, link=()),)
    if comes_first:
        return (clause, replace(order[0], link=(*added(","), *own_word("then"))), *order[1:])
    unlinked = not clause.link and order[-1].act is Act.REQUEST
    return (*order, replace(clause, link=tuple(added(","))) if unlinked else clause)


def _with_fragment(order: Order, frame: Frame, grounder: Grounder, link: Sequence[Word]) -> Order:
    """Applies a fragment to the requests that came before it in the same turn."""
    fragment = clause_of(frame, grounder, order)
    if frame.act is not Act.CORRECTION:
        joined = (
            link
            if any(not word.is_mark for word in link) or frame.act is Act.ANSWER
            else own_word("and")
        )
        if requests_of(order)[-1].keeps:
            # In "keep the cup, just the plate", the plate is hardly to be kept too.
            fragment = replace(fragment, confidence=min(fragment.confidence, _UNPLACED))
        more = edits.extended(order, fragment) if frame.act is Act.ADDITION else None
        if more and len(requests_of(order)[-1].bindings) > 1:
            return (*order, replace(more[0], link=tuple(joined)), *more[1:])
        return (
            *order,
            replace(
                fragment, act=Act.REQUEST, verb=requests_of(order)[-1].verb, link=tuple(joined)
            ),
        )
    if all(binding.role is Role.EXCLUDED for binding in fragment.bindings) and fragment.bindings:
        return (*order, replace(fragment, act=Act.PROHIBITION, link=tuple(added(","))))
    changed = edits.corrected(order, fragment)
    confidence = fragment.confidence if changed else _UNPLACED
    return tuple(replace(c, confidence=min(c.confidence, confidence)) for c in changed or order)


def _without_replaced(order: Order, new: Clause) -> Order:
    """Drops the last request with the same target as `new`, or else the last request of all."""
    requests = requests_of(order)
    targets = {binding.referents for binding in new.with_role(Role.TARGET)}
    same = [c for c in requests if any(b.referents in targets for b in c.with_role(Role.TARGET))]
    gone = same[-1:] or requests[-1:]
    return tuple(clause for clause in order if clause not in gone)


def _without_cancelled(order: Order, frame: Frame, grounder: Grounder) -> Order:
    """Drops all of a turn's requests, or only those about the tea for "never mind the tea"."""
    named = {grounder.discourse.named_by(phrase) for phrase in frame.phrases} - {""}
    left = tuple(c for c in order if not any(binding.referent in named for binding in c.bindings))
    simple = all(len(clause.with_role(Role.TARGET)) < 2 for clause in order)
    return (
        left
        if named & {b.referent for b in bindings_of(order)} and requests_of(left) and simple
        else ()
    )
