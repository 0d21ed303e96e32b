"""Settles which class of action a clause asks for, and which clauses ask for none.

The parser gives the class, whatever the verb: "crack the window" is `open`, and "give the cup a
rinse" is `clean`. This module overrules it where the roles or the scene show that to be wrong.
"""

from collections.abc import Sequence

from rei_core import Scene
from rei_tocc import lang
from rei_tocc.ground.binding import Binding
from rei_tocc.lang import things
from rei_tocc.lang.verbs import action_of
from rei_tocc.parse.tags import KEEP, Act, Role
from rei_tocc.parse.words import Word, text_of
from rei_tocc.session.order import Clause, Order

CARRYING = ("put", "bring", "pick_up")


def action_in(clause: Clause, scene: Scene | None) -> str:
    """Returns one of `rei_tocc.lang.verbs.ACTIONS`."""
    action, targets = _fitting_its_roles(clause), clause.with_role(Role.TARGET)
    if not clause.verb and isinstance(last := clause.parts[-1], Word):
        return action_of([last.lower])  # "Television on" has only a particle to go by.
    if action.startswith("switch") and targets and clause.with_role(Role.DESTINATION):
        return "put"
    if action == "bring" and not clause.is_imperative and _are_appliances(targets, scene):
        return "switch_on"  # Whoever would like the heater does not want it brought.
    # "Set a timer" moves nothing.
    return "other" if action == KEEP or (action in CARRYING and not clause.bindings) else action


def _fitting_its_roles(clause: Clause) -> str:
    """Returns the parser's class, unless the clause's own words and roles rule it out."""
    action, verb = clause.action, [word.lower for word in clause.verb]
    listed, targets = action_of(verb), clause.with_role(Role.TARGET)
    loose = [p.lower for p in clause.parts if isinstance(p, Word) and p not in clause.verb]
    particle = action_of([word.lower for word in clause.words[-1:]])
    is_bare = bool(targets) and clause.bindings == targets and not clause.keeps
    is_open = action in ("other", "go", "bring", "put") and are_devices(targets)
    # Whatever the verb, "knock the radio off" switches it off. So does "I'd like the radio on" once
    # it has been corrected with "I meant off", though the parser has never seen the result.
    if is_bare and particle.startswith("switch") and (is_open or action.startswith("switch")):
        return particle
    if is_bare and is_open and listed.startswith("switch"):
        return listed
    if action == "go" and targets and not clause.with_role(Role.DESTINATION, Role.PERSON):
        # The robot goes nowhere in "go over the table again".
        return action if clause.is_imperative and not verb[1:] and not loose[1:] else "other"
    if action == "other" and len(targets) == 1 and not any(map(lang.has_content, loose)):
        # "Give Sam the weight" and "I could use that towel" have nothing else that they could mean.
        gives = listed == "bring" and clause.with_role(Role.PERSON)
        wishes = lang.pattern("wish").search(text_of(clause.words))
        if (gives or wishes) and clause.parts[-1] is targets[0]:
            return "bring"
    is_wish = action == "bring" and lang.pattern("wish").search(clause.outline)
    if is_wish and targets and clause.parts[0] is targets[0]:
        return "other"  # "The soup could do with some salt" does not ask for the soup.
    is_portable = all(things.kind_of(target.referent) == "item" for target in targets)
    if action == "clean" and listed != "clean" and is_portable and clause.with_role(Role.SOURCE):
        return "pick_up"  # "Clear the cards off the table" washes no card.
    return action


def are_devices(targets: Sequence[Binding]) -> bool:
    """Tells whether the lexicon says that all of these have a switch."""
    entries = [things.look_up(target.referent) for target in targets]
    switched = lang.word_class("devices", "lights")
    return bool(entries) and all(
        e and not switched.isdisjoint((e.name, *e.broader)) for e in entries
    )


def _are_appliances(targets: Sequence[Binding], scene: Scene | None) -> bool:
    """Tells whether the scene says that these can be switched and cannot be carried."""
    found = [scene.get(one) for target in targets for one in target.ids] if scene else []
    return bool(found) and all(one and one.toggleable and not one.pickupable for one in found)


def only_gives_reason(wish: Clause, request: Clause) -> bool:
    """Tells that the wish of "I need my thimble, find it" is only the reason for the request."""
    wanted, targets = wish.bindings, request.with_role(Role.TARGET)
    return (
        not wish.is_imperative
        and request.is_imperative
        and action_in(wish, None) == "bring"
        and len(wanted) == len(targets) == 1
        and targets[0].antecedent == wanted[0].chain
        and request.action in ("find", "bring", "pick_up")
    )


def changes_nothing(clause: Clause) -> bool:
    """Tells whether a clause only asks for a thing to stay as it is: "keep the letter"."""
    is_bare = clause.keeps and clause.is_imperative and bool(clause.bindings)
    is_bare = is_bare and clause.bindings == clause.with_role(Role.TARGET)
    return clause.action == KEEP or (
        is_bare and bool(lang.pattern("as_it_is").fullmatch(clause.outline))
    )


def is_a_wait(clause: Clause) -> bool:
    """Tells that a clause such as "leave it on for ten minutes" sets a time."""
    return any(word.lower in lang.word_class("time_units") for word in clause.words)


def leaves_all_as_it_is(order: Order) -> bool:
    """Tells whether an order leaves the robot nothing to do, now or at a set time."""
    return all(
        clause.act is Act.PROHIBITION or (changes_nothing(clause) and not is_a_wait(clause))
        for clause in order
    )


def only_gives_purpose(clause: Clause) -> bool:
    """Tells whether a clause is a wish or a purpose about no thing: "let some air in"."""
    allows = not lang.word_class("allowing").isdisjoint(w.lower for w in clause.verb[:1])
    return (allows or not clause.is_imperative) and not clause.bindings
