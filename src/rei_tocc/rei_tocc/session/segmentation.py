"""Repairs the boundaries between the frames of a turn, and the acts that depend on them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from rei_tocc import lang
from rei_tocc.parse.frames import Frame, Parse, Phrase
from rei_tocc.parse.tags import Act, Role
from rei_tocc.parse.words import Word, text_of


def repaired_frames(parse: Parse) -> Iterator[Frame]:
    """Yields a turn's frames with the boundaries between them repaired.

    Frames are joined or split by the rules below. Lastly, a frame that ends in the middle of an
    idiom such as "for now" gets the rest of it.
    """
    frames = _with_whole_requests(list(_with_afterthoughts(list(_with_exclusions(parse.frames)))))
    for frame in _with_times_apart(_with_pairs_apart(frames)):
        frame = _as_fragment(frame, parse)
        if _is_no_fragment(frame, parse):
            frame = replace(frame, act=Act.STATEMENT)
        pair = parse.words[frame.end - 1 : frame.end + 1]
        cut = (
            pair[1:] and pair[0] in frame.parts and lang.pattern("idioms").fullmatch(text_of(pair))
        )
        yield replace(frame, parts=(*frame.parts, pair[1]), end=frame.end + 1) if cut else frame


def _as_fragment(frame: Frame, parse: Parse) -> Frame:
    """Makes a fragment of "do the pear next", whose verb stands for that of the last request."""
    verb = text_of(frame.verb).lower()
    if frame.act not in (Act.REQUEST, Act.REPLACEMENT) or verb not in lang.word_class("pro_verbs"):
        return frame
    said = text_of(parse.words[max(frame.verb[0].index - 1, 0) : frame.end + 2])
    names_action = frame.action != "other" and not lang.word_class("now").isdisjoint(
        said.lower().split()
    )
    if len(frame.phrases) != 1 or names_action or not lang.pattern("likewise").search(said):
        return frame
    act = Act.ADDITION if frame.act is Act.REQUEST else Act.CORRECTION
    return replace(frame, act=act, parts=tuple(frame.phrases), verb=())


def _is_no_fragment(frame: Frame, parse: Parse) -> bool:
    """Tells that a supposed fragment is a stray "just", or part of "isn't that the blue one?"."""
    if frame.act not in (Act.CORRECTION, Act.ADDITION, Act.ANSWER):
        return False
    number = parse.words[frame.start].sentence
    sentence = text_of(word for word in parse.words if word.sentence == number)
    limiting = lang.word_class("limiting")
    is_stray = all(isinstance(part, Word) and part.lower in limiting for part in frame.parts)
    return is_stray or lang.pattern("checking").match(sentence) is not None


def _with_exclusions(frames: Sequence[Frame]) -> Iterator[Frame]:
    """Makes a correction of a "not the red one" after a request, if it was tagged as chat."""
    for place, frame in enumerate(frames):
        before = [f for f in frames[:place] if f.act is not Act.STATEMENT or f.parts[1:]]
        is_loose = frame.act is Act.STATEMENT or (
            frame.act is Act.REQUEST and not frame.verb and len(frame.parts) == 2
        )
        follows = bool(before) and before[-1].act is Act.REQUEST and is_loose
        for word, phrase in pairwise(frame.parts[:4] if follows else ()):
            denies = isinstance(word, Word) and word.lower in lang.word_class("exclusions")
            if denies and isinstance(phrase, Phrase) and phrase.role is Role.EXCLUDED:
                frame = replace(frame, act=Act.CORRECTION, parts=(word, phrase), end=phrase.end)
        yield frame


def _with_afterthoughts(frames: Sequence[Frame]) -> Iterator[Frame]:
    """Gives its proper act to a supposed request with no verb, straight after a request.

    It is a correction after a word such as "whatsit", and a condition if it starts with a time.
    """
    yield from frames[:1]
    for before, frame in pairwise(frames):
        if before.act is frame.act is Act.REQUEST and not frame.verb:
            last = text_of(word for phrase in before.phrases[-1:] for word in phrase.core[-1:])
            loose = [word for word in frame.parts[:2] if isinstance(word, Word)]
            if lang.pattern("stand_in", "check").fullmatch(last):
                frame = replace(frame, act=Act.CORRECTION)
            elif loose[1:] and lang.pattern("closing_time").match(text_of(loose)):
                frame = replace(frame, act=Act.CONDITION)
        yield frame


def _with_whole_requests(frames: Sequence[Frame]) -> list[Frame]:
    """Joins a bare "in the sink" to the request before it, and rejoins a time that was split."""
    joined: list[Frame] = []
    for frame in frames:
        if _goes_on_to_place(joined, frame):
            link, last = joined.pop(), joined.pop()
            frame = replace(last, parts=last.parts + link.parts + frame.parts, end=frame.end)
        if joined and joined[-1].end == frame.start and _only_leads_in(joined[-1], frame):
            joined.pop()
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


def _goes_on_to_place(before: Sequence[Frame], frame: Frame) -> bool:
    """Tells that a frame is the end of "move the jigsaw off the table and onto the shelf"."""
    if len(before) < 2 or frame.verb or not before[-2].act is frame.act is Act.REQUEST:
        return False
    link = [part.lower for part in before[-1].parts if isinstance(part, Word)]
    return (
        link == [lang.table("words")["own"]["and"]]
        and [phrase.role for phrase in before[-2].phrases] == [Role.TARGET, Role.SOURCE]
        and [phrase.role for phrase in frame.phrases] == [Role.DESTINATION]
    )


def _only_leads_in(first: Frame, second: Frame) -> bool:
    """Tells that a supposed request is only the "could we" or the "both" that opens the next."""
    words = [w for p in first.parts for w in (p.words if isinstance(p, Phrase) else [p])]
    is_empty = text_of(words).lower() in lang.word_class("all_options")
    is_empty = is_empty or bool(lang.pattern("asking_leave").fullmatch(text_of(words)))
    return first.act is second.act is Act.REQUEST and bool(second.verb) and is_empty


def _is_object(first: Frame, second: Frame) -> bool:
    """Tells that "the big one" is the object of an "I'll need" just before it."""
    parts = [p for p in first.parts if not (isinstance(p, Phrase) and p.role is Role.PERSON)]
    ends_in_verb = bool(first.verb) and parts[-1:] == [first.verb[-1]]
    ends_in_verb = ends_in_verb and all(p.role is Role.PERSON for p in first.phrases)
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
