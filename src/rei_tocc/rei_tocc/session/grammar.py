"""Repairs mistakes of the parser that simple rules of grammar can detect."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from rei_tocc import lang
from rei_tocc.lang import things
from rei_tocc.lang.verbs import action_of, is_verb
from rei_tocc.parse.frames import Frame, Parse, Phrase
from rei_tocc.parse.tags import Act, Role
from rei_tocc.parse.words import Word, text_of
from rei_tocc.session.outcome import UNSURE


def repaired(frame: Frame) -> Frame:
    """Returns a frame with the boundaries and roles of its phrases, and its verb, repaired."""
    return _with_one_verb(_with_destination(_with_particle(_with_plain_phrases(frame))))


def repaired_frames(parse: Parse) -> Iterator[Frame]:
    """Yields a turn's frames with the boundaries between them repaired.

    Frames are joined or split by the rules below. Lastly, a frame that ends in the middle of an
    idiom such as "for now" gets the rest of it.
    """
    frames = _with_whole_requests(list(_with_exclusions(parse.frames)))
    for frame in _with_times_apart(_with_pairs_apart(frames)):
        pair = parse.words[frame.end - 1 : frame.end + 1]
        cut = (
            pair[1:] and pair[0] in frame.parts and lang.pattern("idioms").fullmatch(text_of(pair))
        )
        yield replace(frame, parts=(*frame.parts, pair[1]), end=frame.end + 1) if cut else frame


def _with_exclusions(frames: Sequence[Frame]) -> Iterator[Frame]:
    """Makes a correction of a "not the red one" after a request, if it was tagged as chat."""
    yield from frames[:1]
    for before, frame in pairwise(frames):
        follows = before.act is Act.REQUEST and frame.act is Act.STATEMENT
        for word, phrase in pairwise(frame.parts[:4] if follows else ()):
            denies = isinstance(word, Word) and word.lower in lang.word_class("exclusions")
            if denies and isinstance(phrase, Phrase) and phrase.role is Role.EXCLUDED:
                frame = replace(frame, act=Act.CORRECTION, parts=(word, phrase), end=phrase.end)
        yield frame


def _with_whole_requests(frames: Sequence[Frame]) -> list[Frame]:
    """Joins a bare "in the sink" to the request before it, and rejoins a time that was split."""
    joined: list[Frame] = []
    for frame in frames:
        if (joined and (_is_one_time(joined[-1], frame) or _is_object(joined[-1], frame))) or (
            joined
            and frame.act is Act.REQUEST
            and joined[-1].act in (Act.REQUEST, Act.ANSWER)
            and not frame.verb
            and isinstance(lead := frame.parts[0], Word)
            and lead.lower in lang.word_class("prepositions")
            and isinstance(before := joined[-1].parts[-1], Phrase)
            and before.end == lead.index
            and not lead.hesitant
            and all(phrase.role is not Role.TARGET for phrase in frame.phrases)
        ):
            last = joined.pop()
            lowest = min(last.confidence, frame.confidence)
            parts = last.parts + frame.parts
            frame = replace(last, act=frame.act, parts=parts, end=frame.end, confidence=lowest)
        joined.append(frame)
    return joined


def _is_object(first: Frame, second: Frame) -> bool:
    """Tells that "the big one" is the object of an "I'll need" just before it."""
    ends_in_verb = bool(first.verb) and first.parts[-1] == first.verb[-1] and not first.phrases
    is_phrase = not second.verb and isinstance(next(iter(second.parts), None), Phrase)
    return first.act is second.act is not Act.STATEMENT and ends_in_verb and is_phrase


def _with_pairs_apart(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Makes two requests of "give Ann the fork and Ben the spoon", each with its own receiver."""

    def is_pair(parts: Sequence[Word | Phrase]) -> bool:
        return {Role.TARGET, Role.PERSON} <= {p.role for p in parts if isinstance(p, Phrase)}

    for frame in frames:
        for place, part in enumerate(frame.parts if frame.act is Act.REQUEST else ()):
            joins = isinstance(part, Word) and part.lower in lang.word_class("conjunctions")
            first, second = frame.parts[:place], frame.parts[place + 1 :]
            if isinstance(part, Word) and joins and is_pair(first) and is_pair(second):
                yield replace(frame, parts=first, end=part.index)
                yield from _with_pairs_apart(
                    [replace(frame, parts=second, verb=(), start=part.index + 1)]
                )
                break
        else:
            yield frame


def _with_times_apart(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Splits a time such as "at nine" off the end of a request, and makes it a condition."""
    for frame in frames:
        loose = list(takewhile(lambda part: isinstance(part, Word), reversed(frame.parts)))[::-1]
        said = " ".join(word.lower for word in loose if isinstance(word, Word))
        found = lang.pattern("closing_time").search(said)
        cut = len(frame.parts) - len(found[0].split()) if found else 0
        if frame.act is Act.REQUEST and cut and isinstance(first := frame.parts[cut], Word):
            yield replace(frame, parts=frame.parts[:cut], end=first.index)
            time = frame.parts[cut:]
            yield replace(frame, act=Act.CONDITION, parts=time, verb=(), start=first.index)
        else:
            yield frame


def _is_one_time(first: Frame, second: Frame) -> bool:
    """Tells whether two conditions are halves of one, as "in" and "about half an hour" are."""
    both = first.act is second.act is Act.CONDITION
    end = first.parts[-1] if both else None
    return isinstance(end, Word) and end.lower in lang.word_class("prepositions")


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
        if isinstance(part, Phrase) and parts and _is_purpose(parts[-1], part):
            part = replace(part, role=Role.LANDMARK)
        if isinstance(part, Word) or part.role is not Role.TARGET:
            parts.append(part)
            continue
        has_target = any(isinstance(p, Phrase) and p.role is Role.TARGET for p in parts)
        if (
            has_target
            and isinstance(parts[-1], Word)
            and parts[-1].lower in lang.word_class("from", "in", "on")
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


def _is_purpose(before: Word | Phrase, phrase: Phrase) -> bool:
    """Tells whether a supposed receiver is a purpose, as in "a pen for the crossword"."""
    return (
        phrase.role is Role.PERSON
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
