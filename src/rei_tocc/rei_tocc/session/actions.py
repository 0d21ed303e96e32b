"""Works out which class of action a clause asks for.

The verb usually tells, but not in "give the cup a rinse", and not in an indirect request such as
"the lamp can go off" or "I'm ready for my pudding". There the other words and the roles do.
"""

from collections.abc import Sequence

from rei_core import Scene
from rei_tocc import lang
from rei_tocc.ground.binding import Binding
from rei_tocc.lang import things
from rei_tocc.lang.verbs import action_of, is_verb
from rei_tocc.parse.tags import Role
from rei_tocc.parse.words import Word
from rei_tocc.session.order import Clause

CARRYING = ("put", "bring", "pick_up")
_TREATMENTS = ("clean", "heat", "cool", "cut", "open", "close")


def action_in(clause: Clause, scene: Scene | None) -> str:
    """Returns one of `rei_tocc.lang.verbs.ACTIONS`."""
    action = _after_light_verb(clause) or _of_indirect_request(clause) or _of_verb(clause)
    targets = clause.with_role(Role.TARGET)
    if action == "bring" and not _is_imperative(clause) and _are_appliances(targets, scene):
        return "switch_on"  # Whoever would like the heater does not want it brought.
    # "Set a timer" moves nothing.
    return "other" if action in CARRYING and not clause.bindings else action


def _of_verb(clause: Clause) -> str:
    """Returns the class of the verb, unless a particle or a role rules that out."""
    verb, action = _verb(clause), clause.action
    keeps = action == "put" and not lang.word_class("keeping").isdisjoint(verb)
    if keeps and not clause.with_role(Role.DESTINATION, Role.PERSON, Role.LANDMARK):
        return "other"  # "Leave the lamp on" moves nothing.
    loose = [p.lower for p in clause.parts if isinstance(p, Word) and p not in clause.verb]
    stranded = [p.lower for p in clause.parts[-1:] if isinstance(p, Word) and p.lower in loose]
    if stranded and (switch := action_of(verb + stranded)).startswith("switch"):
        return switch
    if action == "other" and not lang.word_class("staying").isdisjoint(verb) and clause.bindings:
        return "go"
    # The parser may leave out the second word of a verb such as "look for" or "get rid".
    for word in loose:
        if (whole := action_of([*verb[:1], word])) in ("find", "discard") and not is_verb(word):
            return whole
    has_target = bool(targets := clause.with_role(Role.TARGET))
    is_furniture = any(things.kind_of(target.referent) == "on" for target in targets)
    if action == "switch_off" and is_furniture and verb[1:] and not is_verb(verb[0]):
        return "other"  # "Clear off the table" switches nothing.
    if action == "switch_on" and len(verb) == 1 and has_target:
        # "Run the letter over to Jo" and "run the brush round the floor" start nothing.
        if clause.with_role(Role.DESTINATION):
            return "put"
        if clause.with_role(Role.TOOL):
            return "other"
    # "Give the fern some water" has two objects and no receiver.
    is_double = len(targets) == 2 and targets[0].phrase.end == targets[1].phrase.start
    if is_double and lang.word_class("giving").issuperset(verb) and verb:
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
    if state := _wanted_state(clause):
        return state
    after = [w.lower for w in clause.words if targets and w.index >= targets[0].phrase.end]
    gives = not lang.word_class("giving").isdisjoint(_verb(clause)[:1])
    return "other" if gives and not lang.word_class("one_action").isdisjoint(after[:1]) else ""


def _of_indirect_request(clause: Clause) -> str:
    """Returns the action of a wish or a permission whose verb does not name it, or ""."""
    verb, targets = _verb(clause), clause.with_role(Role.TARGET)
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
    switch = action_of(after[:1])
    if after and shines and not switch.startswith("switch"):
        switch = action_of([*lang.word_class("switching"), after[0]])
    if not switch.startswith("switch"):
        return ""
    return switch if lang.word_class("worn").isdisjoint(classes) else "other"


def _verb(clause: Clause) -> list[str]:
    return [word.lower for word in clause.verb]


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


def _are_appliances(targets: Sequence[Binding], scene: Scene | None) -> bool:
    """Tells whether the scene says that these can be switched and cannot be carried."""
    found = [scene.get(one) for target in targets for one in target.ids] if scene else []
    return bool(found) and all(one and one.toggleable and not one.pickupable for one in found)
