"""Gives each phrase of an order the ids of the objects or people that it means.

Grounding has already chosen an object type, such as mug. This step chooses which mug.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from rei_core import Ray, Scene, Turn
from rei_tocc import lang
from rei_tocc.ground.binding import Binding, Choice, Hint
from rei_tocc.ground.focus import DOUBTFUL
from rei_tocc.ground.names import lacks_noun
from rei_tocc.ground.situation import Situation
from rei_tocc.lang import space, things
from rei_tocc.parse.tags import Act, Role
from rei_tocc.parse.words import Word
from rei_tocc.session import returns
from rei_tocc.session.actions import are_devices
from rei_tocc.session.order import Clause, Order, bindings_of, rebind

ACTED_ON = (Role.TARGET, Role.DESTINATION, Role.PERSON, Role.TOOL)
"""The roles for which it is worth asking which instance is meant, unlike that of a landmark."""
_SURE = 0.7


def bind_instances(order: Order, situation: Situation, turns: Sequence[Turn]) -> Order:
    """Returns the order with ids chosen for its phrases.

    Phrases that have their ids from an earlier turn keep them. A request to put something back gets
    the place that the robot took it from as its destination.
    """
    order = tuple(_with_one_destination(clause, situation.scene) for clause in order)
    order = tuple(_with_place_to_go(clause, situation.scene) for clause in order)
    order, pointed = _with_exclusions(order), _pointed_at(order, turns)
    for number, clause in enumerate(order):
        for place in range(len(clause.parts)):
            binding = order[number].parts[place]
            if isinstance(binding, Binding) and not binding.choice:
                found = _with_ids(
                    _without_earlier_ids(binding, order),
                    order[number],
                    place,
                    situation,
                    pointed.get(binding.chain),
                )
                order = rebind(order, binding.chain, partial(_with_same_referent, found))
    apart = (one for clause in order for one in returns.by_origin(clause, situation))
    return tuple(returns.with_origin(clause, situation) for clause in apart)


def _with_exclusions(order: Order) -> Order:
    """Applies a clause such as "not the green one" to the target of the request before it."""
    for request, clause in pairwise(order):
        targets = request.with_role(Role.TARGET)
        excludes = clause.act is Act.PROHIBITION and len(clause.bindings) == 1 == len(targets)
        if excludes and request.act is Act.REQUEST and not (targets[0].hints or targets[0].choice):
            refused = clause.bindings[0]
            is_alike = lacks_noun(refused.phrase.core) or refused.referents == targets[0].referents
            if refused.role is Role.EXCLUDED and is_alike:
                hinted = partial(replace, hints=(Hint(tuple(clause.words)),))
                order = rebind(order, targets[0].chain, hinted)
    return order


def _with_one_destination(clause: Clause, scene: Scene) -> Clause:
    """Makes the first of two destinations a landmark, if the scene shows the target there.

    In "put the cup on the table in the sink", the table says which cup is meant if a cup is on it,
    unless one of the two places is inside the other.
    """
    targets, places = clause.with_role(Role.TARGET), clause.with_role(Role.DESTINATION)
    if len(targets) != 1 or len(places) != 2 or places[0].referents == places[1].referents:
        return clause
    first, second = (scene.of_type(place.referent) for place in places)
    is_there = any(scene.is_in(thing, first) for thing in scene.of_type(targets[0].referent))
    lead = clause.parts[clause.parts.index(places[1]) - 1]
    enters = isinstance(lead, Word) and lead.lower in lang.word_class("in", "on")
    is_room = things.kind_of(places[1].referent) == "room"
    nested = any(scene.is_in(one, second) for one in first) or any(
        scene.is_in(one, first) for one in second
    )
    if not (is_there and second and enters) or is_room or nested:
        return clause
    landmark = replace(places[0], phrase=replace(places[0].phrase, role=Role.LANDMARK))
    return replace(clause, parts=tuple(landmark if p is places[0] else p for p in clause.parts))


def _with_place_to_go(clause: Clause, scene: Scene) -> Clause:
    """Reads "the milk in the fridge, please" as where it goes, if the scene has it elsewhere."""
    if clause.verb or clause.act is not Act.REQUEST or len(clause.bindings) != 2:
        return clause
    target, place = clause.bindings
    lead = clause.parts[clause.parts.index(place) - 1]
    enters = isinstance(lead, Word) and lead.lower in lang.word_class("in", "on")
    found, holders = scene.of_type(target.referent), scene.of_type(place.referent)
    is_elsewhere = all(thing.parent and not scene.is_in(thing, holders) for thing in found)
    if not (enters and found and holders and is_elsewhere and place.role is Role.LANDMARK):
        return clause
    goal = replace(place, phrase=replace(place.phrase, role=Role.DESTINATION))
    return replace(clause, parts=tuple(goal if part is place else part for part in clause.parts))


def _with_ids(
    binding: Binding, clause: Clause, place: int, situation: Situation, ray: Ray | None
) -> Binding:
    """Returns a phrase with its ids: those of a person, a place's contents, or some instances."""
    words = _without_purpose(_describing(clause, place))
    said = {word.lower for word in binding.phrase.core}
    for earlier in clause.parts[:place]:
        if isinstance(earlier, Binding) and _restates(binding, earlier):
            return replace(binding, choice=Choice(earlier.ids))
    is_all = not binding.referents and not said.isdisjoint(lang.word_class("quantifiers"))
    if is_all and (contents := situation.contents(words)) is not None:
        return replace(binding, choice=Choice(contents))
    # "Put it here", said while pointing, is about a place and not about the speaker.
    at_place = ray and not said.isdisjoint(lang.word_class("here"))
    if not at_place and (person := situation.people.meant_by(binding, ray)):
        return replace(binding.chosen(), choice=person)
    if returns.is_return(clause) and binding.role is Role.TARGET and not binding.naming:
        binding = returns.among_moved(binding, situation.scene)
    found = situation.instances(binding, words, ray)
    if (
        found.role is Role.TARGET
        and not found.naming
        and _has_no_switch(found, clause, situation.scene)
    ):
        return replace(found, confidence=min(found.confidence, DOUBTFUL))
    if binding.role in ACTED_ON or not found.choice:
        return found
    if found.certainty < _SURE:
        return replace(binding, choice=Choice(()))
    return replace(found, choice=replace(found.choice, before="", after=""))


def _has_no_switch(target: Binding, clause: Clause, scene: Scene) -> bool:
    """Tells whether a request would switch an object that has no switch.

    This applies only if the scene marks some objects as `toggleable`, and the lexicon does not
    know the object as a device.
    """
    able = {thing.id for thing in scene.objects if thing.toggleable}
    is_switched = clause.action.startswith("switch") and not are_devices([target])
    return is_switched and bool(able) and able.isdisjoint(target.ids)


def _without_earlier_ids(binding: Binding, order: Order) -> Binding:
    """Keeps "the other one" off the left door in "shut the left door and open the other one"."""
    if binding.hints or lang.word_class("contrast").isdisjoint(
        word.lower for word in binding.phrase.core
    ):
        return binding
    taken = tuple(
        one for b in bindings_of(order) if b.referents == binding.referents for one in b.ids
    )
    return (
        replace(binding, hints=(Hint(refused=taken),))
        if taken and binding.role in ACTED_ON
        else binding
    )


def _restates(later: Binding, earlier: Binding) -> bool:
    """Tells whether a phrase only says more about the destination before it.

    An example is the second half of "on the stove, on the left burner".
    """
    return (
        earlier.role is Role.DESTINATION
        and later.role is not Role.TARGET
        and bool(later.referents)
        and later.referents == earlier.referents
    )


def _with_same_referent(found: Binding, other: Binding) -> Binding:
    """Returns `other` with the referents and ids that were found for a phrase of its chain."""
    return replace(
        other,
        referents=found.referents,
        confidence=found.confidence,
        in_scene=found.in_scene,
        choice=found.choice,
    )


def _describing(clause: Clause, place: int) -> list[Word]:
    """Returns a phrase's words, and those after it up to the next phrase that is acted on."""
    words: list[Word] = []
    loose: list[Word] = []
    own = clause.parts[place]
    for number, part in enumerate(clause.parts[place:]):
        if isinstance(part, Word):
            loose += [part] if part not in clause.verb else []
            continue
        # In "the cup nearest to me", "me" is a landmark.
        lead = " ".join(word.lower for word in loose)
        locates = part.role is Role.PERSON and lang.pattern("by_person").search(lead)
        if (
            number
            and part.role in ACTED_ON
            and not (locates or (isinstance(own, Binding) and _restates(part, own)))
        ):
            break
        words, loose = [*words, *loose, *part.phrase.words], []
    else:
        return [*words, *loose]
    while loose and loose[-1].lower in lang.word_class("prepositions", "returning"):
        loose.pop()
    return [*words, *loose]


def _without_purpose(words: list[Word]) -> list[Word]:
    """Cuts off the "for my back" of "a cushion for my back", which says nothing of its place."""
    is_purpose = (
        words[-3:-2]
        and words[-3].lower in lang.word_class("for")
        and words[-1].lower in lang.word_class("body")
    )
    return words[:-3] if is_purpose else words


def _pointed_at(order: Order, turns: Sequence[Turn]) -> dict[tuple[int, int], Ray]:
    """Assigns each turn's pointing ray to one phrase, and returns the rays by chain.

    A word such as "that" or "there" has first claim, and then a target that is not named.
    """
    found = {}
    for number in {binding.phrase.turn for binding in bindings_of(order)}:
        mine = [
            b
            for b in bindings_of(order)
            if b.phrase.turn == number
            and b.role in (Role.TARGET, Role.DESTINATION, Role.PERSON)
            and not {word.lower for word in b.phrase.core[-1:]}
            & (space.words("speaker") - space.words("here"))
        ]
        if (ray := turns[number].pointing) and mine:

            def need(binding: Binding) -> tuple[bool, bool, float]:
                said = {word.lower for word in binding.phrase.core}
                points = not said.isdisjoint(space.words("pointing") - space.words("here"))
                points = points or (
                    binding.role is Role.PERSON and said <= space.words("third_person")
                )
                here = not said.isdisjoint(lang.word_class("here"))
                return (
                    points,
                    binding.role is Role.TARGET and not binding.naming,
                    (not here) - binding.confidence + (binding.role is Role.TARGET) / 100,
                )

            found[max(mine, key=need).chain] = ray
    return found
