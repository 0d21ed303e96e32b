"""Weighs the household task types that a turn's words allow, in a closed world.

A treatment is heating, cooling or cleaning. A task has one only if the turn has a word for it.
"""

from collections.abc import Sequence

from rei_core import TaskType
from rei_tocc.ground import names
from rei_tocc.ground.binding import Binding
from rei_tocc.lang.verbs import action_of
from rei_tocc.parse.frames import Frame, Parse, Phrase
from rei_tocc.parse.tags import Act, Role
from rei_tocc.session.goal import TREATMENTS, matches_verb_pattern

_ASKED = 3.0
"""The weight of a treatment that is a request's verb, or describes the object that is moved."""
_MENTIONED = 1.0
"""The weight of a treatment that a clause of the task's sentence mentions in another way."""
_ASIDE = 0.5
"""The weight of a treatment that is only in a condition, such as "after it is clean"."""
_ELSEWHERE = 0.15
"""The weight of a treatment that is only in another sentence, or describes a place."""
_UNTREATED = 0.03
"""The weight of a task with no treatment, where the request has a word for one."""
_LOCATING = (Role.DESTINATION, Role.SOURCE, Role.LANDMARK, Role.TOOL)


def task_types(
    parse: Parse, focus: int, evidence: Sequence[tuple[Binding, float]]
) -> dict[TaskType, float]:
    """Returns a weight for each possible task type.

    `focus` is the number of the task's sentence.
    """
    frames = _frames_of(parse, focus)
    everything = [word.lower for word in parse.words]
    found = {
        task: max([_ELSEWHERE, *weights])
        for kind, task in TREATMENTS.items()
        if (weights := [w for f in frames if (w := _weight(kind, f))])
        or matches_verb_pattern(kind, everything)
    }
    plain = _UNTREATED if max(found.values(), default=0) >= _MENTIONED else 1.0
    counts = [
        names.number_of(word.lower)
        for binding, weight in evidence
        if binding.role is Role.TARGET and weight == 1
        for word in binding.phrase.core[:2]
    ]
    found |= {
        TaskType.PLACE_TWO if 2 in counts else TaskType.PLACE: plain,
        TaskType.STACK: plain * 0.6,
    }
    verbs = [word.lower for frame in frames for word in frame.verb]
    switches = any(_action(frame) == "switch_on" for frame in parse.frames)
    lit = [
        f
        for f in frames
        if any(matches_verb_pattern(k, _words(parse, f)) for k in ("light", "examine", "switch"))
    ]
    if switches or matches_verb_pattern("examine", verbs):
        found[TaskType.EXAMINE] = _ASKED
    elif lit:
        aside = all(frame.act is Act.CONDITION for frame in lit) and any(map(_places, frames))
        found[TaskType.EXAMINE] = _UNTREATED if aside else _MENTIONED
    return found


def asks_for_slices(parse: Parse, focus: int, target: Binding) -> bool:
    """Tells whether the task's target is called a slice, or its sentence asks to cut something."""
    asked = (frame for frame in _frames_of(parse, focus) if frame.act is Act.REQUEST)
    said = [word.lower for word in target.phrase.core]
    return matches_verb_pattern("slices", said) or any(_action(frame) == "cut" for frame in asked)


def _weight(kind: str, frame: Frame) -> float:
    """Returns the weight of a treatment, by where in a clause a word for it stands."""
    # Words that describe a place ("a clean shelf") or a purpose ("used for boiling") ask for no
    # treatment, so they are left out.
    own = [part.lower for part in frame.parts if not isinstance(part, Phrase)]
    own += [w.lower for p in frame.phrases if p.role not in _LOCATING for w in p.core]
    verb = [word.lower for word in frame.verb]
    if frame.act is Act.CONDITION:
        return _ASIDE * matches_verb_pattern(kind, own)
    moved = [w.lower for p in frame.phrases if p.role is Role.TARGET for w in p.core[:-1]]
    if (
        matches_verb_pattern(kind, verb)
        or _action(frame) == kind
        or (_places(frame) and matches_verb_pattern(kind, moved))
    ):
        return _ASKED
    return _MENTIONED * matches_verb_pattern(kind, own)


def _frames_of(parse: Parse, sentence: int) -> list[Frame]:
    return [frame for frame in parse.frames if parse.words[frame.start].sentence == sentence]


def _words(parse: Parse, frame: Frame) -> list[str]:
    return [word.lower for word in parse.words[frame.start : frame.end]]


def _action(frame: Frame) -> str:
    return action_of([word.lower for word in frame.verb])


def _places(frame: Frame) -> bool:
    """Tells whether a frame puts something at a destination, and is not a condition."""
    has_place = any(phrase.role is Role.DESTINATION for phrase in frame.phrases)
    return frame.act is not Act.CONDITION and has_place and _action(frame) == "put"
