"""Repairs mistakes of the parser inside one frame, where simple grammar can detect them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from rei_tocc import lang
from rei_tocc.lang import things
from rei_tocc.lang.verbs import action_of, is_verb
from rei_tocc.parse.frames import Frame, Phrase
from rei_tocc.parse.tags import Act, Role
from rei_tocc.parse.words import Word, text_of
from rei_tocc.session.outcome import UNSURE

_IN_PLACE = ("switch_on", "switch_off", "open", "close", "cut")
"""The actions that move nothing, and so have no destination."""


def repaired(frame: Frame) -> Frame:
    """Returns a frame with the boundaries and roles of its phrases, and its verb, repaired."""
    frame = _without_idle_places(_with_plain_phrases(frame))
    return _with_one_verb(_with_destination(_with_particle(frame)))


def _without_idle_places(frame: Frame) -> Frame:
    """Takes the role of destination from phrases that name no place for the target.

    "There" is idle in "hand me the remote there" and "switch on the kettle there", and so is the
    "where I can reach it" of "put it where I can reach it, on the table".
    """
    places = [phrase for phrase in frame.phrases if phrase.role is Role.DESTINATION]
    has_receiver = any(
        isinstance(part, Phrase) and part.role is Role.PERSON and before in frame.verb
        for before, part in pairwise(frame.parts)
    )
    stays_put = frame.act is Act.REQUEST and frame.action in _IN_PLACE
    parts: list[Word | Phrase] = []
    for part in frame.parts:
        words = [word.lower for word in part.words] if isinstance(part, Phrase) else []
        is_there = words == [lang.table("words")["own"]["there"]] and part is frame.parts[-1]
        lead = parts[-1].lower if parts and isinstance(parts[-1], Word) else ""
        is_loose = lead not in lang.word_class("prepositions") or parts[-1] in frame.verb
        is_comment = part in places[:-1] and not lang.word_class("subjects").isdisjoint(words[:2])
        idle = is_comment or (is_there and is_loose and (has_receiver or stays_put))
        parts += part.words if isinstance(part, Phrase) and idle else [part]
    return replace(frame, parts=tuple(parts))


def _with_particle(frame: Frame) -> Frame:
    """Reads "put on the fan" as switching the fan on, since it names nothing to put there."""
    parts = [part for part in frame.parts if isinstance(part, Word) or part.words]
    if (
        len(parts) < 3
        or [*frame.verb] != parts[:1]
        or any(isinstance(p, Phrase) for p in parts[3:])
    ):
        return frame
    particle, thing = parts[1:3]
    if not (isinstance(particle, Word) and isinstance(thing, Phrase)):
        return frame
    switches = action_of([frame.verb[0].lower, particle.lower]).startswith("switch")
    if not switches or things.kind_of(text_of(thing.core[-1:])) in ("in", "on", "room", ""):
        return frame
    parts[2] = replace(thing, role=Role.TARGET)
    return replace(frame, parts=tuple(parts), verb=(*frame.verb, particle))


def _with_plain_phrases(frame: Frame) -> Frame:
    """Moves words such as "over" out of noun phrases, and relabels phrases that only locate.

    In "take the lid from the pan", the pan is a landmark and not a second target.
    """
    parts: list[Word | Phrase] = []
    for part in _with_thing_for_them(frame):
        if isinstance(part, Phrase) and text_of(part.words).lower() in lang.word_class(
            "before_adverbs"
        ):
            parts += part.words
            continue
        if isinstance(part, Word) and _is_receiver(part, frame):
            part = Phrase((part,), Role.PERSON, part.turn, part.index)
        if isinstance(part, Phrase) and _only_counts(part, parts):
            parts += part.words
            continue
        if isinstance(part, Phrase) and _is_for_people(part, parts):
            parts += part.words
            continue
        if isinstance(part, Phrase) and parts and _is_purpose(parts[-1], part):
            part = replace(part, role=Role.LANDMARK)
        if isinstance(part, Phrase) and _ends_between(parts):
            part = replace(part, role=Role.LANDMARK)
        if isinstance(part, Word) or part.role is not Role.TARGET:
            parts.append(part)
            continue
        has_target = any(isinstance(p, Phrase) and p.role is Role.TARGET for p in parts)
        is_pronoun = text_of(part.words).lower() in lang.word_class("object_pronouns")
        if (
            has_target
            and isinstance(parts[-1], Word)
            and parts[-1].lower in lang.word_class("from", "in", "on", *["holding"] * is_pronoun)
        ):
            parts.append(replace(part, role=Role.LANDMARK))
        elif (
            part.words[1:]
            and not part.relative
            and part.words[-1].lower in lang.word_class("before_adverbs")
        ):
            parts += [replace(part, words=part.words[:-1]), part.words[-1]]
        else:
            parts.append(part)
    return replace(frame, parts=tuple(parts))


def _ends_between(parts: Sequence[Word | Phrase]) -> bool:
    """Tells that the next phrase is the second landmark of "between the jug and the vase"."""
    said = [part.lower if isinstance(part, Word) else part.role for part in parts[-3:]]
    own = lang.table("words")["own"]
    return said == [own["between"], Role.LANDMARK, own["and"]]


def _is_receiver(word: Word, frame: Frame) -> bool:
    """Tells that the last word of "fetch it down for her" is a person, though it was not tagged."""
    lead = [part.lower for part in frame.parts[-2:-1] if isinstance(part, Word)]
    return (
        word is frame.parts[-1]
        and word.lower in lang.word_class("receivers") - lang.word_class("object_pronouns")
        and not lang.word_class("for", "towards").isdisjoint(lead)
    )


def _only_counts(phrase: Phrase, before: Sequence[Word | Phrase]) -> bool:
    """Tells that "both" is no target of its own in "the cup and the jug can both go away"."""
    has_target = any(isinstance(p, Phrase) and p.role is Role.TARGET for p in before)
    return has_target and text_of(phrase.words).lower() in lang.word_class("all_options")


def _is_for_people(phrase: Phrase, before: Sequence[Word | Phrase]) -> bool:
    """Tells that the last word of "open the door for them" is no second target."""
    lead = [part.lower for part in before[-1:] if isinstance(part, Word)]
    return (
        phrase.role is Role.TARGET
        and text_of(phrase.words).lower() in lang.word_class("receivers")
        and not lang.word_class("for").isdisjoint(lead)
        and any(isinstance(part, Phrase) and part.role is Role.TARGET for part in before)
    )


def _is_purpose(before: Word | Phrase, phrase: Phrase) -> bool:
    """Tells whether a supposed receiver is a purpose, as in "a pen for the crossword"."""
    head = text_of(phrase.core[-1:]).lower()
    is_body = head in lang.word_class("body") and not things.look_up(head)
    return (
        (phrase.role is Role.PERSON or (phrase.role is Role.TARGET and is_body))
        and isinstance(before, Word)
        and before.lower in lang.word_class("for")
        and (
            phrase.core[-1].lower in lang.word_class("body")
            or (
                phrase.words[0].lower in lang.word_class("articles")
                and phrase.core[-1].lower not in lang.word_class("persons")
            )
        )
    )


def _with_thing_for_them(frame: Frame) -> Iterator[Word | Phrase]:
    """Makes "them" the target in "bring them here", which has nothing else to bring."""
    roles = {phrase.role for phrase in frame.phrases}
    for part in frame.parts:
        if (
            isinstance(part, Phrase)
            and part.role is Role.PERSON
            and Role.TARGET not in roles
            and Role.DESTINATION in roles
            and text_of(part.words).lower() in lang.word_class("object_pronouns")
        ):
            yield replace(part, role=Role.TARGET)
        else:
            yield part


def _with_one_verb(frame: Frame) -> Frame:
    """Keeps the second verb of "open, close the drawer", at a low confidence.

    The speaker has probably started again.
    """
    start = [part for part in frame.parts[:2] if isinstance(part, Word) and is_verb(part.lower)]
    actions = {action_of([word.lower]) for word in start} - {"other", "go"}
    if len(actions) < 2 or start[0] not in frame.verb:
        return frame
    verb = (start[1], *(word for word in frame.verb if word not in start))
    return replace(
        frame, parts=frame.parts[1:], verb=verb, confidence=min(frame.confidence, UNSURE)
    )


def _with_destination(frame: Frame) -> Frame:
    """Settles which place is the destination, where the parser has found none or two.

    In "put it on the chair to my left" it is the chair, and in "move the mugs on the tray into the
    sink" the sink.
    """
    roles = {phrase.role for phrase in frame.phrases}
    places = [
        n
        for n, part in enumerate(frame.parts)
        if isinstance(part, Phrase) and part.role is Role.DESTINATION
    ]
    leads = [part.lower for part in (frame.parts[n - 1] for n in places) if isinstance(part, Word)]
    if (
        len(leads) == len(places) == 2
        and leads[0] in lang.word_class("in", "on") - lang.word_class("goal_prepositions")
        and leads[1] in lang.word_class("goal_prepositions", "towards")
    ):
        first = frame.parts[places[0]]
        assert isinstance(first, Phrase)
        return replace(
            frame,
            parts=(
                *frame.parts[: places[0]],
                replace(first, role=Role.LANDMARK),
                *frame.parts[places[0] + 1 :],
            ),
        )
    verb = [word.lower for word in frame.verb]
    if (
        verb[:1] not in ([w] for w in lang.word_class("placing"))
        or len(verb) > 1
        or roles & {Role.DESTINATION, Role.PERSON}
    ):
        return frame
    parts = list(frame.parts)
    for place, (lead, part) in enumerate(pairwise(parts), start=1):
        placing = isinstance(lead, Word) and lead.lower in lang.word_class("in", "on")
        if placing and isinstance(part, Phrase) and part.role in (Role.LANDMARK, Role.TOOL):
            parts[place] = replace(part, role=Role.DESTINATION)
            break
    return replace(frame, parts=tuple(parts))
