"""Edits an earlier order with a fragment that corrects it, adds to it or answers about it.

In this module a slot is a noun phrase of the order that may be replaced. A phrase's lead is the
words that lead into it, such as "on top of", and its tail is the words that belong after it.
"""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import takewhile

from rei_tocc import lang
from rei_tocc.ground.binding import Binding, Hint
from rei_tocc.ground.contrast import preposition_for
from rei_tocc.ground.quantity import any_will_do
from rei_tocc.lang import things
from rei_tocc.parse.tags import Act, Role
from rei_tocc.parse.words import Word
from rei_tocc.session.amounts import with_word_changed
from rei_tocc.session.order import Clause, Order, bindings_of, rebind, requests_of
from rei_tocc.session.wording import own_word

Part = Word | Binding

_LOCATING = (Role.LANDMARK, Role.CONTENTS)
_PLACES = (Role.DESTINATION, Role.SOURCE, Role.TOOL, Role.LANDMARK)


def corrected(order: Order, fragment: Clause, slot: Binding | None = None) -> Order | None:
    """Returns the order with a fragment's words in place of those that they correct.

    "Put the mug in the sink" and "no, on the shelf" give "put the mug on the shelf". `slot` is the
    phrase that the fragment is known to be about, if any. Returns None if the fragment fits
    nowhere.
    """
    pieces = _pieces(fragment)
    if not pieces:
        return with_word_changed(order, fragment)
    for lead, new, tail in pieces:
        slot = None if slot and is_place_for(slot, lead) else slot
        old = slot or slot_for(order, new, lead, fragment.with_role(Role.EXCLUDED))
        if not (slot or lead) and new.role is Role.DESTINATION and _awaits_place(order):
            old = None
        if old:
            order = _replaced(order, old, lead, new, tail)
        elif new.role is not Role.TARGET and requests_of(order):
            last = requests_of(order)[-1]
            longer = replace(last, parts=(*last.parts, *lead, new, *tail))
            order = tuple(longer if clause is last else clause for clause in order)
        else:
            return None
        slot = None
    return order


def is_place_for(slot: Binding, opening: Sequence[Word]) -> bool:
    """Tells whether a reply gives the place of a target instead of naming the target.

    If the question was what "it" means, "on the shelf" does not make the shelf the target.
    """
    says_where = any(word.lower in lang.word_class("prepositions") for word in opening[:1])
    return says_where and slot.role is Role.TARGET


def _awaits_place(order: Order) -> bool:
    """Tells whether an order breaks off before its place, as "put the cup in" does."""
    return any(
        isinstance(end := clause.parts[-1], Word)
        and end.lower in lang.word_class("in", "on")
        and end not in clause.verb
        for clause in requests_of(order)[-1:]
    )


def with_other_tool(order: Order, request: Order) -> Order | None:
    """Applies a request such as "no, use the pot" to an order's only tool or destination.

    The destination is replaced only by an object that can hold things. Returns None if `request` is
    of another form, or if there is no single phrase to replace.
    """
    said = [binding for clause in request for binding in clause.bindings]
    if len(request) > 1 or len(said) != 1 or said[0].role is not Role.TOOL:
        return None
    holds = _head(said[0]) in lang.word_class("vessels") or things.kind_of(said[0].referent) in (
        "in",
        "on",
    )
    for role in (Role.TOOL, Role.DESTINATION) if holds else (Role.TOOL,):
        if len(slots := [b for b in bindings_of(order) if b.role is role]) == 1:
            return _replaced(order, slots[0], (), said[0], ())
    return None


def limited(order: Order, fragment: Clause) -> Order:
    """Keeps only the requests for the targets that a fragment such as "just the lamp" names."""
    named = {binding.referents for binding in fragment.bindings}
    kept = [
        c for c in requests_of(order) if any(b.referents in named for b in c.with_role(Role.TARGET))
    ]
    if not kept:
        return order
    first, *rest = (
        _with_only(c, [b for b in c.with_role(Role.TARGET) if b.referents in named])
        for c in order
        if c in kept or c.act is not Act.REQUEST
    )
    return (replace(first, link=()), *rest)


def extended(order: Order, fragment: Clause) -> Order | None:
    """Returns the new order that an addition asks for, or None if the addition fits nowhere.

    "Wash the pan" and "and the ladle too" give "wash the ladle". Conditions are carried over, and
    requests that the addition does not touch are left out.
    """
    changed = corrected(order, fragment)
    if changed is None:
        return None
    kept = [
        _without_old_targets(new, old)
        for new, old in zip(changed, order, strict=True)
        if new != old or new.act is Act.CONDITION
    ]
    return tuple(kept) if requests_of(kept) else tuple(requests_of(order)[-1:])


def _without_old_targets(new: Clause, old: Clause) -> Clause:
    """Keeps "and the jug too" from asking again for the cup of "fetch the cup and the plate"."""
    targets = new.with_role(Role.TARGET)
    if added := [target for target in targets if target not in old.parts]:
        return _with_only(new, added)
    # In "get Ann a glass" and "the same for Ben", Ben gets another glass.
    fresh = (
        replace(p, choice=None) if isinstance(p, Binding) and p in targets and any_will_do(p) else p
        for p in new.parts
    )
    return replace(new, parts=tuple(fresh))


def _with_only(clause: Clause, wanted: Sequence[Binding]) -> Clause:
    """Cuts a clause's list of targets down to one. Any other clause stays as it is."""
    targets, parts = clause.with_role(Role.TARGET), clause.parts
    if len(wanted) != 1 or len(targets) < 2:
        return clause
    start, end = parts.index(targets[0]), parts.index(targets[-1]) + 1
    between = [part for part in parts[start:end] if part not in targets]
    links = lang.word_class("conjunctions")
    is_list = bool(between) and all(isinstance(p, Word) and p.lower in links for p in between)
    return replace(clause, parts=(*parts[:start], *wanted, *parts[end:])) if is_list else clause


def slot_for(
    order: Order, new: Binding, lead: Sequence[Word], excluded: Sequence[Binding]
) -> Binding | None:
    """Returns the phrase of an order that `new` is meant to replace, or None.

    A phrase that the speaker has `excluded` ("not the mug") comes first. Then a person replaces a
    person, and a phrase after a preposition replaces a place. Next comes a phrase with a similar
    spelling or the same head noun. Otherwise the kind of object decides: after "put the mug in the
    sink", "no, the drawer" replaces the sink, and "no, the plate" replaces the mug.
    """
    slots = [b for clause in reversed(requests_of(order)) for b in clause.bindings]
    refused = {name for binding in excluded for name in binding.referents}
    if named := [b for b in slots if b.referent in refused]:
        return named[0]
    targets, places = ([b for b in slots if b.role in roles] for roles in ((Role.TARGET,), _PLACES))
    places.sort(key=lambda b: (b.role is not new.role, _PLACES.index(b.role)))
    targets = [target for target in targets if not _is_what_is_given(target, order)]
    people = [b for b in slots if b.role is Role.PERSON]
    if new.role is Role.PERSON:
        return next(iter(people), None)
    if any(word.lower in lang.word_class("prepositions") for word in lead):
        return next((b for b in places if b.role in (new.role, Role.DESTINATION)), None)
    # A name that is not in the scene may be a slip or a recognition error, which a new phrase of
    # similar spelling corrects.
    spelling = " ".join(word.lower for word in new.phrase.core[-1:])
    unknown = [
        b
        for b in slots
        if not b.in_scene and SequenceMatcher(None, b.referent, spelling).ratio() > 0.6
    ]
    if similar := unknown or [b for b in targets + places if _head(b) and _head(b) == _head(new)]:
        return similar[0]
    kind = things.kind_of(new.referent)
    # In "the same with the fern", the fern is a tool only if the order had one.
    fits = new.role is not Role.TOOL or any(b.role is Role.TOOL for b in places)
    is_place = kind in ("in", "on", "room") or (new.role in _PLACES and kind != "item" and fits)
    is_place = is_place or (
        new.role is Role.DESTINATION and any(things.kind_of(b.referent) == "item" for b in places)
    )
    # In "wipe the table by the door", the target is a place too.
    if is_place and targets and things.kind_of(targets[0].referent) not in ("item", "", "animal"):
        is_place = any(b.role is Role.DESTINATION for b in places) and new.role is not Role.TARGET
    return next(
        iter(
            places + targets
            if is_place
            else targets[-1:]
            if len(targets) < 2
            else _most_similar(targets, new)
        ),
        next(iter(places), None),
    )


def _is_what_is_given(target: Binding, order: Order) -> bool:
    """Tells that a target is the second object of "give the fern a drop of water"."""
    for clause in (clause for clause in order if target in clause.with_role(Role.TARGET)[1:]):
        said = {part.lower for part in clause.parts if isinstance(part, Word)}
        if said & lang.word_class("giving") and not said & lang.word_class("conjunctions"):
            return True
    return False


def completed(request: Clause, old: Order) -> Clause:
    """Gives "no, put the plate instead" the destination of the request that it replaces."""
    for clause in reversed(requests_of(old)):
        places = clause.with_role(Role.DESTINATION)
        said_where = request.with_role(*_PLACES, Role.PERSON) or not isinstance(
            request.parts[-1], Binding
        )
        if places and not said_where and request.action == clause.action == "put":
            place = clause.parts.index(places[0])
            return replace(
                request, parts=(*request.parts, *clause.parts[_lead_start(clause, place) :])
            )
    return request


def _most_similar(targets: Sequence[Binding], new: Binding) -> list[Binding]:
    """Returns the latest target that shares a class with the new object, or else the latest."""

    def classes(binding: Binding) -> set[str]:
        entry = things.look_up(binding.referent)
        return set(entry.broader) if entry else set()

    return [
        max(
            targets,
            key=lambda b: (not classes(b).isdisjoint(classes(new)), b.phrase.turn, b.phrase.start),
        )
    ]


def _head(binding: Binding) -> str:
    """Returns the last word of a referent's usual name, in a form that can be compared."""
    entry = things.look_up(binding.referent)
    return things.name_key((entry.name if entry else binding.referent or "?").split()[-1])


def _pieces(fragment: Clause) -> list[tuple[list[Word], Binding, list[Part]]]:
    """Splits a fragment into its main noun phrases, each as a lead, the phrase and a tail."""
    parts = [p for p in fragment.parts if not (isinstance(p, Binding) and p.role is Role.EXCLUDED)]
    parts = [
        p
        for p in parts
        if isinstance(p, Binding) or not (p.is_mark or p.lower in lang.word_class("exclusions"))
    ]
    pieces: list[tuple[list[Word], Binding, list[Part]]] = []
    loose: list[Word] = []
    for part in parts:
        if isinstance(part, Word):
            loose.append(part)
            continue
        if pieces and (part.role in _LOCATING or part.role is pieces[-1][1].role):
            pieces[-1][2].extend([*(loose or own_word("and")), part])
        else:
            lead = takewhile(
                lambda word: (
                    word.lower
                    not in lang.word_class("links", "amount_fillers") - lang.word_class("articles")
                ),
                reversed(loose),
            )
            pieces.append((list(lead)[::-1], part, []))
        loose = []
    if pieces:
        pieces[-1][2].extend(word for word in loose if word.lower not in lang.word_class("links"))
    return pieces


def _replaced(
    order: Order, old: Binding, lead: Sequence[Word], new: Binding, tail: Sequence[Part]
) -> Order:
    """Replaces an object's first phrase, with any landmarks, and updates the pronouns for it.

    In "wash the mug next to the kettle and dry it", the new phrase replaces all of "the mug next to
    the kettle", and "it" then means the new object.
    """
    old = next(binding for binding in bindings_of(order) if binding.chain == old.chain)
    new = replace(new, phrase=replace(new.phrase, role=old.role), antecedent=None)
    if not lang.word_class("contrast").isdisjoint(word.lower for word in new.phrase.core):
        new = replace(new, hints=(Hint(refused=old.ids),))
    # If the new object comes with its own location, the old object's source is dropped too.
    is_located = any(isinstance(part, Binding) and part.role is Role.LANDMARK for part in tail)
    clauses, locating = [], (*_LOCATING, Role.SOURCE) if is_located else _LOCATING
    for clause in order:
        if old in clause.parts:
            start = end = clause.parts.index(old)
            for place, part in enumerate(clause.parts[start + 1 :], start + 1):
                if isinstance(part, Binding) and part.role not in locating:
                    break
                end = place if isinstance(part, Binding) else end
            adverb = not new.phrase.core or new.phrase.core[0].lower in lang.word_class(
                "place_adverbs", "here"
            )
            if old.role is Role.PERSON and start and clause.parts[start - 1] in clause.verb:
                lead = ()  # After "get Ann a fork", "one for Ben" gives "get Ben a fork".
            if lead or adverb or _takes_other_preposition(clause, start, new):
                start = _lead_start(clause, start)
            was_adverb = old.role is Role.DESTINATION and _lead_start(clause, start) == start
            into = own_word(preposition_for(new.referent or "?"))
            opening = lead or (into if was_adverb and not adverb else [])
            clause = replace(
                clause,
                parts=(*clause.parts[:start], *opening, new, *tail, *clause.parts[end + 1 :]),
            )
        clauses.append(clause)

    def repointed(binding: Binding) -> Binding:
        return replace(new, phrase=binding.phrase, naming=None, antecedent=new.chain)

    return (
        rebind(tuple(clauses), old.chain, repointed) if old.chain != new.chain else tuple(clauses)
    )


def _takes_other_preposition(clause: Clause, place: int, new: Binding) -> bool:
    """Tells whether "in" and "on" must swap, as when "no, the drawer" corrects "on the shelf"."""
    old, before = clause.parts[place], clause.parts[_lead_start(clause, place) : place]
    said = [part.lower for part in before if isinstance(part, Word)]
    kinds = [things.kind_of(b.referent) for b in (old, new) if isinstance(b, Binding)]
    return new.role is Role.DESTINATION and sorted(kinds) == ["in", "on"] and said == kinds[:1]


def _lead_start(clause: Clause, place: int) -> int:
    """Returns the index at which the lead of the phrase at `place` starts."""
    leading = lang.word_class("prepositions", "partitives", "articles")
    while (
        place
        and isinstance(part := clause.parts[place - 1], Word)
        and part.lower in leading
        and part not in clause.verb
    ):
        place -= 1
    return place


def from_the_persons_side(clause: Clause) -> Clause:
    """Turns the robot's "bring you your pills" into "bring me my pills"."""

    def turned(word: Word) -> Word:
        other = lang.table("words")["viewpoint"].get(word.lower)
        return replace(word, text=other, lower=other) if other else word

    parts = (
        turned(part)
        if isinstance(part, Word)
        else replace(part, phrase=replace(part.phrase, words=tuple(map(turned, part.phrase.words))))
        for part in clause.parts
    )
    return replace(clause, parts=tuple(parts))


def first_alternative(order: Order) -> Order:
    """Cuts an offer off at its first "or".

    "Bring the tea or the coffee" becomes "bring the tea". An answer such as "the coffee" can then
    be applied as a correction.
    """
    alternatives, kept = lang.word_class("alternatives"), []
    for clause in takewhile(lambda c: alternatives.isdisjoint(w.lower for w in c.link), order):
        parts = takewhile(
            lambda part: isinstance(part, Binding) or part.lower not in alternatives, clause.parts
        )
        kept.append(replace(clause, parts=tuple(parts)))
        if len(kept[-1].parts) < len(clause.parts):
            break
    return tuple(kept)
