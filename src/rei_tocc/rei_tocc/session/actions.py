"""Works out which class of action a clause asks for.

The verb usually tells, but not in "give the cup a rinse", and not in an indirect request such as
"the lamp can go off" or "I'm ready for my pudding". There the other words and the roles do.
"""

from collections.abc import Sequence
from dataclasses import replace

from rei_core import Scene
from rei_tocc import lang
from rei_tocc.ground.binding import Binding
from rei_tocc.lang import things
from rei_tocc.lang.verbs import action_of, is_verb
from rei_tocc.parse.tags import Role
from rei_tocc.parse.words import Word, text_of
from rei_tocc.session.order import Clause

CARRYING = ("put", "bring", "pick_up")
_TREATMENTS = ("clean", "heat", "cool", "cut", "open", "close")


def action_in(clause: Clause, scene: Scene | None) -> str:
    """Returns one of `rei_tocc.lang.verbs.ACTIONS`."""
    action = _after_light_verb(clause) or _of_indirect_request(clause) or _of_verb(clause)
    targets = clause.with_role(Role.TARGET)
    # Whatever the verb, "knock the radio off" switches the radio.
    particle = [w.lower for w in clause.words[-1:] if w.lower in lang.word_class("particles")]
    has_own_sense = action in ("clean", "pick_up") or clause.keeps or clause.bindings != targets
    if action_of(particle) != "other" and not has_own_sense and _are_switched(targets, scene):
        return action_of(particle)
    if action == "bring" and lang.pattern("unwanted").search(text_of(clause.words)):
        return "switch_off" if _are_appliances(targets, scene) else "other"
    wants = not lang.word_class("having").isdisjoint(_verb(clause)) and not _is_imperative(clause)
    if action == "bring" and wants and _are_appliances(targets, scene):
        return "switch_on"  # Whoever would like the heater does not want it brought.
    # "Set a timer" moves nothing.
    return "other" if action in CARRYING and not clause.bindings else action


def _of_verb(clause: Clause) -> str:
    """Returns the class of the verb, unless a particle or a role rules that out."""
    verb, action = _verb(clause), clause.action
    if clause.keeps and clause.with_role(Role.TARGET) and clause.with_role(Role.DESTINATION):
        return "put"
    keeps = action == "put" and clause.keeps
    if keeps and not clause.with_role(Role.DESTINATION, Role.PERSON, Role.LANDMARK):
        return "other"  # "Leave the lamp on" moves nothing.
    loose = [p.lower for p in clause.parts if isinstance(p, Word) and p not in clause.verb]
    stranded = [p.lower for p in clause.parts[-1:] if isinstance(p, Word) and p.lower in loose]
    if stranded and (switch := action_of(verb + stranded)).startswith("switch"):
        return switch
    stays = action == "other" or (action == "put" and not clause.with_role(Role.TARGET))
    if stays and not lang.word_class("staying").isdisjoint(verb) and clause.bindings:
        return "go"
    # The parser may leave out the second word of a verb such as "look for" or "get rid".
    for word in loose:
        if (whole := action_of([*verb[:1], word])) in ("find", "discard") and not is_verb(word):
            return whole
    has_target = bool(targets := clause.with_role(Role.TARGET))
    is_furniture = any(things.kind_of(target.referent) == "on" for target in targets)
    if action == "switch_off" and is_furniture and verb[1:] and not is_verb(verb[0]):
        return "other"  # "Clear off the table" switches nothing.
    # "Put the cards out on the table" and "run the brush round the floor" switch nothing.
    if action.startswith("switch") and has_target and clause.with_role(Role.DESTINATION):
        return "put"
    if action == "switch_on" and len(verb) == 1 and has_target and clause.with_role(Role.TOOL):
        return "other"
    # "Give the fern some water" has two objects and no receiver.
    gives = verb and lang.word_class("giving").issuperset(verb)
    if gives and targets and _word_after(targets[0], clause) in lang.word_class("determiners"):
        return "other"
    moved = has_target and clause.with_role(Role.DESTINATION)
    return "put" if action == "other" and moved and not any(map(is_verb, verb)) else action


def _after_light_verb(clause: Clause) -> str:
    """Returns the action of a clause whose verb says little, or "" for any other clause.

    "Give the cup a rinse" is `clean` and "have the light off" is `switch_off`. Neither brings
    anything.
    """
    light, targets = lang.word_class("light_verbs"), clause.with_role(Role.TARGET)
    is_light = set(map(lang.stem, light)).issuperset(map(lang.stem, _verb(clause)[:1]))
    has_receiver = any(not _is_subject(person, clause) for person in clause.with_role(Role.PERSON))
    if has_receiver or clause.with_role(Role.DESTINATION) or not is_light:
        return ""
    if lang.pattern("searching").search(text_of(clause.words)):
        return "find"
    if state := _wanted_state(clause):
        return state
    after = _word_after(targets[0], clause) if targets else ""
    gives = not lang.word_class("giving").isdisjoint(_verb(clause)[:1])
    if not gives or after not in lang.word_class("one_action"):
        return ""
    # "Give it a minute in the microwave" heats it.
    heats = any(binding.referent in lang.word_class("heaters") for binding in clause.bindings[1:])
    return "heat" if heats else "other"


def _of_indirect_request(clause: Clause) -> str:
    """Returns the action of a wish or a permission whose verb does not name it, or ""."""
    verb, targets = _verb(clause), clause.with_role(Role.TARGET)
    is_wish = lang.pattern("wish").search(text_of(clause.words))
    if targets and is_wish and not clause.with_role(Role.DESTINATION):
        # "The fern could do with some water" does not ask for the fern.
        return _wanted_state(clause) or ("other" if _is_subject(targets[0], clause) else "bring")
    if not targets or _is_imperative(clause):
        return ""
    is_about_target = _is_subject(targets[0], clause)
    has_place = bool(clause.with_role(Role.DESTINATION))
    # In "I'll take a magazine" and "the shirt could stand a wash", the verb is only an idiom.
    is_idiom = not has_place and lang.word_class("wish_verbs").issuperset(verb[:1])
    names_action = any(is_verb(lang.plain_verb(word)) for word in verb)
    if action_of(verb[:1]).startswith("switch") or (
        names_action and clause.action != "go" and not is_idiom
    ):
        return ""
    if has_place:
        return "put"
    if state := _wanted_state(clause):
        return state
    words = {word.lower for word in clause.words}
    if not is_about_target or clause.with_role(Role.PERSON) or words & lang.word_class("welcome"):
        return "bring"
    return "other" if words.isdisjoint(lang.word_class("returning")) else "put"


def _wanted_state(clause: Clause) -> str:
    """Returns the action that leads to a state such as "washed" or "off", or else ""."""
    targets = clause.with_role(Role.TARGET)
    named = {w for b in clause.bindings if b.ids or b in targets[:1] for w in b.phrase.words}
    rest = [word for word in clause.words if word not in clause.verb[:1] and word not in named]
    actions = (action_of([word.lower]) for word in rest)
    if treatment := next((action for action in actions if action in _TREATMENTS), ""):
        return treatment
    if not (targets and clause.verb) or clause.with_role(Role.SOURCE, Role.LANDMARK, Role.TOOL):
        return ""
    start = max(targets[0].phrase.end, clause.verb[0].index)
    after = [word.lower for word in rest if word.index >= start]
    entry = things.look_up(targets[0].referent)
    classes = entry.broader if entry else ()
    # "Out" means off only for a light.
    shines = not lang.word_class("lights").isdisjoint([*classes, targets[0].referent])
    runs = not lang.word_class("running").isdisjoint(after[:1])
    switch = "switch_on" if runs else action_of(after[:1])
    if after and shines and not switch.startswith("switch"):
        switch = action_of([*lang.word_class("switching"), after[0]])
    if not switch.startswith("switch"):
        return ""
    return switch if lang.word_class("worn").isdisjoint(classes) else "other"


def _verb(clause: Clause) -> list[str]:
    return [word.lower for word in clause.verb]


def _word_after(binding: Binding, clause: Clause) -> str:
    """Returns the word that follows a phrase in its clause, or "" if none does."""
    rest = replace(clause, parts=clause.parts[clause.parts.index(binding) + 1 :])
    return rest.words[0].lower if rest.words else ""


def _is_imperative(clause: Clause) -> bool:
    """Tells whether no subject comes before the verb."""
    if not clause.verb or clause.verb[0] not in clause.parts:
        return True
    lead = clause.parts[: clause.parts.index(clause.verb[0])]
    subjects = lang.word_class("subjects")
    return not any(isinstance(part, Binding) or part.lower in subjects for part in lead)


def _is_subject(binding: Binding, clause: Clause) -> bool:
    verb = next((word for word in clause.verb if word in clause.parts), None)
    return verb is not None and clause.parts.index(binding) < clause.parts.index(verb)


def _are_switched(targets: Sequence[Binding], scene: Scene | None) -> bool:
    """Tells whether the scene or the lexicon says that all of these have a switch."""

    def has_switch(target: Binding) -> bool:
        entry, found = things.look_up(target.referent), map(scene.get, target.ids) if scene else ()
        is_device = entry and not lang.word_class("devices", "lights").isdisjoint(entry.broader)
        return bool(is_device) or any(one and one.toggleable for one in found)

    return bool(targets) and all(map(has_switch, targets))


def _are_appliances(targets: Sequence[Binding], scene: Scene | None) -> bool:
    """Tells whether the scene says that these can be switched and cannot be carried."""
    found = [scene.get(one) for target in targets for one in target.ids] if scene else []
    return bool(found) and all(one and one.toggleable and not one.pickupable for one in found)


def only_gives_reason(wish: Clause, request: Clause) -> bool:
    """Tells that the wish of "I need my thimble, find it" is only the reason for the request."""
    wanted, targets = wish.bindings, request.with_role(Role.TARGET)
    return (
        not _is_imperative(wish)
        and _is_imperative(request)
        and action_in(wish, None) == "bring"
        and len(wanted) == len(targets) == 1
        and targets[0].antecedent == wanted[0].chain
        and request.action in ("find", "bring")
    )


def changes_nothing(clause: Clause) -> bool:
    """Tells whether a clause only asks for a thing to stay as it is: "keep the letter"."""
    return (
        clause.keeps
        and _is_imperative(clause)
        and all(binding.role is Role.TARGET for binding in clause.bindings)
        and bool(clause.bindings)
    )


def only_gives_purpose(clause: Clause) -> bool:
    """Tells whether a clause is a wish or a purpose about no thing: "let some air in"."""
    allows = not lang.word_class("allowing").isdisjoint(_verb(clause)[:1])
    return (allows or not _is_imperative(clause)) and not clause.bindings
