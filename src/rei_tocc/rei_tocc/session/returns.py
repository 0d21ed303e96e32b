"""Works out what "put it back" is about, and where that thing came from."""

from dataclasses import replace

from rei_core import Scene
from rei_tocc import lang
from rei_tocc.ground.binding import Binding, Choice
from rei_tocc.ground.contrast import contrasts
from rei_tocc.ground.focus import DOUBTFUL
from rei_tocc.ground.situation import Situation
from rei_tocc.parse.frames import Phrase
from rei_tocc.parse.tags import Act, Role
from rei_tocc.parse.words import added
from rei_tocc.session.order import Clause
from rei_tocc.session.wording import own_word


def is_return(clause: Clause) -> bool:
    """Tells whether a request is for things to go back, and does not say where."""
    said = " ".join(word.lower for word in clause.words)
    places = clause.with_role(Role.DESTINATION, Role.PERSON)
    return (
        clause.act is Act.REQUEST
        and not clause.action.startswith("switch")
        and bool(clause.with_role(Role.TARGET) and lang.pattern("returning").search(said))
        and not any(place.naming or place.role is Role.PERSON for place in places)
    )


def by_origin(clause: Clause, situation: Situation) -> list[Clause]:
    """Splits "put the cup and the jug back" into two requests, if they came from two places."""
    targets = clause.with_role(Role.TARGET) if is_return(clause) else []
    if len({situation.action_log.origin_of(target, situation.scene) for target in targets}) < 2:
        return [clause]
    start, end = clause.parts.index(targets[0]), clause.parts.index(targets[-1]) + 1
    return [
        replace(
            clause,
            parts=(*clause.parts[:start], target, *clause.parts[end:]),
            link=tuple(own_word("and")) if place else clause.link,
        )
        for place, target in enumerate(targets)
    ]


def with_origin(clause: Clause, situation: Situation) -> Clause:
    """Gives "put it back" the place that the robot took the object from as its destination."""
    targets, places = clause.with_role(Role.TARGET), clause.with_role(Role.DESTINATION, Role.PERSON)
    origin = (
        situation.action_log.origin_of(targets[0], situation.scene) if is_return(clause) else None
    )
    if not origin:
        return clause
    last = clause.words[-1]
    phrase = (
        places[0].phrase
        if places
        else Phrase(
            tuple(added(lang.table("words")["own"]["there"])),
            Role.DESTINATION,
            last.turn,
            last.index + 1,
        )
    )
    before, after = contrasts(
        situation.scene.of_type(origin.type), situation.scene, situation.view, [origin]
    )[0]
    there = Binding(phrase, (origin.type,), choice=Choice((origin.id,), before=before, after=after))
    parts = [there if places and part is places[0] else part for part in clause.parts]
    return replace(clause, parts=(*parts, *([] if places else [there])))


def among_moved(target: Binding, scene: Scene) -> Binding:
    """Doubts the "it" of "put it back" if that thing has not moved, and another candidate has."""
    moved_ids = {thing for thing, _ in scene.origins}
    moved = [
        name
        for name, _ in target.probabilities
        if any(thing.id in moved_ids for thing in scene.of_type(name))
    ]
    if not moved or not set(moved).isdisjoint(target.referents) or target.hints:
        return target
    either = target.among([target.referent, target.among(moved).referent])
    return either.chosen(target.among(moved).referent, confidence=min(target.confidence, DOUBTFUL))
