"""Settles a doubtful phrase without asking the person, by consulting an adviser.

The adviser is a language model's second opinion or, for an earlier turn, the object ids that its
instruction was published with.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from rei_core import Scene, SceneObject, Turn, type_key
from rei_tocc.ground.binding import Binding, Choice
from rei_tocc.ground.contrast import contrasts
from rei_tocc.ground.situation import Situation
from rei_tocc.parse.tags import Role
from rei_tocc.parse.words import text_of
from rei_tocc.session.decide import SessionSettings, decide
from rei_tocc.session.history import History
from rei_tocc.session.order import Order, bindings_of, rebind
from rei_tocc.session.outcome import Draft, Outcome
from rei_tocc.session.questions import is_about_instance

_MOST_PHRASES = 3
"""An adviser is asked about at most this many phrases of a turn."""
_ROLES = {Role.TARGET: "target", Role.DESTINATION: "destination", Role.TOOL: "tool"}


@dataclass(frozen=True)
class Doubt:
    """What an adviser is asked: a phrase of a request, and the objects that it could mean."""

    turns: Sequence[Turn]
    scene: Scene
    expression: str
    """The phrase as it was said. It is empty where the speaker left the thing out."""
    role: str
    options: Sequence[SceneObject]
    kinds_only: bool
    """Whether only the object type is wanted, so that any instance of it will do."""


Adviser = Callable[[Doubt], Sequence[SceneObject]]
"""Returns the instance that is meant, or all instances of its type, or none if it cannot tell."""


def decide_with(
    adviser: Adviser | None, draft: Draft, history: History, number: int, settings: SessionSettings
) -> Outcome:
    """Decides on a turn's order, and lets an adviser settle the phrases that would be asked about.

    The order is then worded and checked like any other. `adviser` is consulted only for the last
    turn. An earlier turn is settled by the ids that it was published with, if there are any.
    """
    turns, situation = history.turns[: number + 1], history.situation(number)
    priors, kinds_only = history.knowledge.priors, settings.closed_world
    outcome = decide(draft, turns, situation, priors, settings)
    for _ in range(_MOST_PHRASES):
        if not (situation and outcome.asked_about and outcome.draft and outcome.question):
            break
        order, doubtful, role = outcome.draft.order, outcome.asked_about, outcome.question.role
        if number < len(history.turns) - 1:
            adviser = _as_given(order, turns[-1].objects) if turns[-1].progress else None
        settled = adviser and _advised(order, doubtful, role, turns, situation, adviser, kinds_only)
        if not settled:
            break
        outcome = decide(replace(draft, order=settled), turns, situation, priors, settings)
    return outcome


def _advised(
    order: Order,
    doubtful: Binding,
    role: str,
    turns: Sequence[Turn],
    situation: Situation,
    adviser: Adviser,
    kinds_only: bool,
) -> Order | None:
    """Returns the order with a phrase bound to the adviser's choice, or None if it makes none.

    The adviser only ever picks an object. It cannot change the verb, the other phrases or the
    wording.
    """
    scene = situation.scene
    if not (options := _options(doubtful, scene, len(turns), kinds_only)):
        return None
    role = role if role not in ("", "other") else _ROLES.get(doubtful.role, "")
    said = text_of(doubtful.phrase.words)
    chosen = [
        t for t in adviser(Doubt(turns, scene, said, role, options, kinds_only)) if t in options
    ]
    kinds = {type_key(thing.type) for thing in chosen}
    if len(kinds) != 1 or (len(chosen) > 1 and is_about_instance(doubtful)):
        return None
    name = next(name for name in scene.types if type_key(name) in kinds)
    choice, group = None, scene.of_type(name)
    if len(chosen) == 1 and not kinds_only:
        words = contrasts(group, scene, situation.view, chosen)[0] if len(group) > 1 else ("", "")
        choice = Choice((chosen[0].id,), 1.0, (chosen[0].id,), *words)

    def settled(binding: Binding) -> Binding:
        return replace(binding.chosen(name), probabilities=(), choice=choice, in_scene=True)

    return rebind(order, doubtful.chain, settled)


def _as_given(order: Order, ids: Sequence[str]) -> Adviser:
    """Returns an adviser that picks among the ids that an instruction was published with."""
    taken = {one for b in bindings_of(order) if b.certainty > 0.9 for one in b.ids}

    def adviser(doubt: Doubt) -> list[SceneObject]:
        left = [thing for thing in doubt.options if thing.id in ids and thing.id not in taken]
        return left[-1:] if doubt.role == "destination" else left[:1]

    return adviser


def _options(binding: Binding, scene: Scene, turns: int, kinds_only: bool) -> list[SceneObject]:
    """Returns the objects that an adviser may choose from, or none if it must not be asked.

    An object that was called by name may never become another, whatever the adviser says. People
    and phrases for several objects are not put to an adviser.
    """
    several = len(binding.referents) > 1 or len(binding.ids) > 1
    if (
        several
        or binding.role is Role.PERSON
        or (binding.choice and binding.choice.person is not None)
    ):
        return []
    if not binding.naming:
        return list(scene.objects)
    if not binding.in_scene:
        return []
    kinds = [name for name, _ in binding.probabilities] if kinds_only else binding.naming.things
    found = [thing for kind in kinds for thing in scene.of_type(kind)]
    # With nothing said before it, "the mug" among three mugs can only be guessed.
    is_bare = len(binding.phrase.words) <= len(binding.naming.words) + 1
    return found if len(found) > 1 and (turns > 1 or not is_bare) else []
