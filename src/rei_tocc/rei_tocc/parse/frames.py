"""Defines the frames of a turn, and decodes them from the network's tags."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise, zip_longest

import numpy as np

from rei_tocc import lang
from rei_tocc.lang.verbs import action_of
from rei_tocc.parse.boundaries import (
    GROUPS,
    MEMBERS,
    SIMILAR_ACTS,
    best_path,
    free_links,
    restore_tails,
)
from rei_tocc.parse.tags import ACTS, ROLES, VERB_CLASSES, Act, Role, Tags
from rei_tocc.parse.words import Word, text_of

_WITH_ACTION = (Act.REQUEST, Act.REPLACEMENT, Act.PROHIBITION, Act.OFFER)
_SURE_ACTION = 0.5
_SURE_DISCARD = 0.85
_OPPOSITES = ({"switch_on", "switch_off"}, {"open", "close"}, {"heat", "cool"})
_SURE_RETRACTION = 0.8
HESITANT_CONFIDENCE = 0.6
"""The highest confidence of a clause in which the speaker may have corrected a phrase unmarked."""


@dataclass(frozen=True, slots=True)
class Phrase:
    """A noun phrase. A phrase with no words stands for a target that the speaker left out."""

    words: tuple[Word, ...]
    role: Role
    turn: int
    start: int
    """The index of its first word in its turn, or of the word that it would come before."""
    vagueness: float = 0.0
    """The probability that it describes an object ("something cold") instead of naming it."""
    relative: int = 0
    """How many of its last words are a relative clause or a purpose."""

    @property
    def core(self) -> tuple[Word, ...]:
        """The words without any relative clause: "the mug" in "the mug you washed"."""
        return self.words[: len(self.words) - self.relative]

    @property
    def end(self) -> int:
        """The index of the word after the phrase."""
        return self.words[-1].index + 1 if self.words else self.start


@dataclass(frozen=True, slots=True)
class Frame:
    """One clause of a turn, with its act, its verb and its noun phrases."""

    act: Act
    parts: tuple[Word | Phrase, ...]
    """Its noun phrases and other words, in order, without what the speaker took back."""
    verb: tuple[Word, ...]
    start: int
    """The frame covers `Parse.words[start:end]`, including words that are not among its parts."""
    end: int
    confidence: float

    @property
    def action(self) -> str:
        """Its class of action, which is one of `VERB_CLASSES`."""
        return verb_class(self.verb)

    @property
    def phrases(self) -> list[Phrase]:
        """The noun phrases among its parts."""
        return [part for part in self.parts if isinstance(part, Phrase)]


@dataclass(frozen=True)
class Parse:
    """A parsed turn. Its frames cover all of its words, in order."""

    words: tuple[Word, ...]
    frames: tuple[Frame, ...]
    tags: Tags

    def probability(self, *acts: Act) -> float:
        """Returns the probability that the turn has any of these acts."""
        return min(1.0, sum(float(self.tags.turn[ACTS.index(act)]) for act in acts))

    @property
    def phrases(self) -> list[Phrase]:
        """The noun phrases of all frames, in order."""
        return [phrase for frame in self.frames for phrase in frame.phrases]


def read_frames(words: tuple[Word, ...], tags: Tags) -> Parse:
    """Splits a turn into its likeliest frames.

    A frame ends where the likeliest group of acts changes, or where the network marks the start of
    a clause. Its confidence is the mean probability of that group over its words, and is lowered if
    the speaker may have corrected a phrase without saying so.
    """
    probabilities = tags.acts @ MEMBERS
    path = best_path(np.log(probabilities + 1e-6))
    opens = tags.flag("opens_clause") > 0.5
    restored = restore_tails(words, path, opens)
    free_links(words, path, opens)
    frames, start = [], 0
    for end in range(1, len(words) + 1):
        if end < len(words) and path[end] == path[start] and not opens[end]:
            continue
        group = GROUPS[path[start]]
        act = max(group, key=lambda act: float(tags.acts[start:end, ACTS.index(act)].sum()))
        kept = _without_false_starts(words[start:end], tags)
        kept = _without_vocative(kept, words)
        while kept and kept[-1].text in ",.;:!?-":
            kept.pop()
        while kept and kept[0].text in ",.;:!?-":
            kept.pop(0)
        act = Act.ANSWER if act is Act.STATEMENT and _is_polite_phrase(kept, words, tags) else act
        verb = _verb(kept, tags, act)
        rows = [row for row in range(start, end) if row not in restored]
        confidence = float(probabilities[rows, path[start]].mean()) if rows else 1.0
        parts = tuple(_with_phrases_repaired(list(_parts(kept, tags, act))))
        if act is Act.ANSWER and not tags.shows(*SIMILAR_ACTS[1]):
            parts = tuple(p for p in parts if isinstance(p, Phrase) or not _is_courtesy(p))
        if len(shorter := _without_abandoned_place(parts)) < len(parts):
            parts, confidence = shorter, min(confidence, HESITANT_CONFIDENCE)
        # Two targets with no "and" between them are either a self-correction that the network
        # missed, or a choice.
        confidence = (
            min(confidence, HESITANT_CONFIDENCE) if _has_rival_targets(parts) else confidence
        )
        frames.append(Frame(act if kept else Act.STATEMENT, parts, verb, start, end, confidence))
        start = end
    return Parse(words, tuple(frames), tags)


def verb_class(verb: Sequence[Word]) -> str:
    """Returns the class of action that the parser has found for a verb, or else the lexicon's.

    The lexicon decides where the parser was unsure, and where a verb has been edited since, as
    "turn on" is by "no, off".
    """
    found = {word.action for word in verb}
    if len(found) == 1 and verb[0].action:
        return verb[0].action
    return action_of([word.lower for word in verb])


def _verb(words: Sequence[Word], tags: Tags, act: Act) -> tuple[Word, ...]:
    """Returns the words of a verb, each with its clause's class of action if that is known."""
    flagged = (word for word in words if tags.flag("verb")[word.index] > 0.5)
    verb = tuple(word for word in flagged if word.lower not in lang.word_class("links"))
    if not verb or act not in _WITH_ACTION:
        return verb
    classes = tags.actions[[word.index for word in verb]].mean(0)
    action = VERB_CLASSES[int(classes.argmax())] if classes.max() > _SURE_ACTION else ""
    # "Turn off" never switches on, whatever the network says.
    listed = action_of([word.lower for word in verb])
    is_literal = text_of(verb).lower() in lang.word_class("literal_verbs")
    # Nor is a thing thrown away on a guess.
    is_rash = action == "discard" and classes.max() < _SURE_DISCARD
    if {action, listed} in _OPPOSITES or is_rash or is_literal:
        action = ""
    return tuple(replace(word, action=action) for word in verb)


def _is_courtesy(word: Word) -> bool:
    return word.is_mark or word.lower in lang.word_class("polite")


def _is_polite_phrase(kept: Sequence[Word], words: Sequence[Word], tags: Tags) -> bool:
    """Tells whether a frame is only a target and a "please", as "gloves, please" is.

    Such a clause is too short to outweigh the cost of changing the act.
    """
    named = [word for word in kept if not _is_courtesy(word)]
    is_target = all(tags.roles[w.index, ROLES.index(Role.TARGET)] > 0.5 for w in named)
    return bool(named) and is_target and any(w.lower in lang.word_class("polite") for w in words)


def _without_false_starts(words: Sequence[Word], tags: Tags) -> list[Word]:
    """Removes the words that the speaker took back.

    Unless the network is sure, the words must also contain a marker such as "sorry", end in
    punctuation, or be followed by a filler such as "er". Where there is no marker, the check still
    has the instruction read back.
    """
    kept: list[Word] = []
    for retracted, group in groupby(
        words, key=lambda word: bool(tags.flag("retracted")[word.index] > 0.5)
    ):
        run = list(group)
        after = words[run[-1].index - words[0].index + 1 :][:1]
        marked = lang.pattern("repair", "check").search(" ".join(word.lower for word in run))
        broken = run[-1].is_mark or any(word.hesitant for word in after)
        sure = tags.flag("retracted")[[word.index for word in run]].mean() > _SURE_RETRACTION
        kept += [] if retracted and (marked or broken or sure) else run
    return kept


def _without_vocative(kept: Sequence[Word], words: Sequence[Word]) -> list[Word]:
    """Removes the word "robot" and the comma before it, where it only calls the robot."""
    called = [
        word.index
        for word in kept
        if word.lower in lang.word_class("vocatives")
        and all(w.is_mark or w is word for w in words[max(word.index - 1, 0) : word.index + 2])
    ]
    return [w for w in kept if w.index not in called and w.index + 1 not in called]


def _with_phrases_repaired(parts: list[Word | Phrase]) -> Iterator[Word | Phrase]:
    """Repairs noun phrases that the network often gets wrong.

    In "bring me the mug", "me" is the receiver. In "the radio, er, the lamp", the radio is dropped.
    In "wash them", which has no other target, "them" is the target and not a person.
    """
    handles = any(isinstance(part, Phrase) and part.role is Role.TARGET for part in parts)
    for part, after in zip_longest(parts, parts[1:]):
        if isinstance(part, Phrase) and isinstance(after, Phrase) and part.words and after.words:
            if text_of(part.words).lower() in lang.word_class("articles"):
                continue  # It is what is left of a phrase that was taken back.
            if text_of(part.words).lower() in lang.word_class("all_options"):
                yield from part.words  # The "both" of "both the sheets" is no phrase of its own.
                continue
            if part.words[-1].lower in lang.word_class("receivers"):
                part = replace(part, role=Role.PERSON)
            elif (
                (after.words[0].hesitant or after.start > part.end + 1)
                and part.role is not Role.PERSON
                and after.role in (part.role, Role.OTHER)
            ):
                continue  # "The radio, er, the lamp" is the lamp, as it is if "no, sorry" was cut.
        elif (
            isinstance(part, Phrase)
            and part.role is Role.PERSON
            and not handles
            and part.words[-1].lower in lang.word_class("pronouns")
        ):
            part = replace(part, role=Role.TARGET)
        if (
            isinstance(part, Phrase)
            and part.role is Role.DESTINATION
            and text_of(part.words).lower() in lang.word_class("people")
        ):
            part = replace(part, role=Role.PERSON)
        yield part


def _without_abandoned_place(parts: tuple[Word | Phrase, ...]) -> tuple[Word | Phrase, ...]:
    """Drops a destination that the speaker replaced after a hesitation.

    "In the sink, er, on the tray" becomes "on the tray". The second place might only say where the
    first one is, so the caller lowers the confidence.
    """
    for place, (lead, first, again, second) in enumerate(
        zip(parts, parts[1:], parts[2:], parts[3:], strict=False)
    ):
        words = isinstance(lead, Word) and isinstance(again, Word) and again.hesitant
        if (
            words
            and isinstance(first, Phrase)
            and isinstance(second, Phrase)
            and first.role is Role.DESTINATION
        ):
            return (
                *parts[:place],
                again,
                replace(second, role=Role.DESTINATION),
                *parts[place + 4 :],
            )
    return parts


def _has_rival_targets(parts: Sequence[Word | Phrase]) -> bool:
    """Tells whether two targets are adjacent, or joined by "or", and are not items of a list."""
    said = [
        part
        for part in parts
        if isinstance(part, Phrase) or part.lower not in lang.word_class("alternatives")
    ]
    roles = [part.role if isinstance(part, Phrase) and part.words else None for part in said]
    # A recogniser writes a list with no commas, but with an "and" before its last thing.
    listed = any(
        isinstance(part, Word) and part.lower in lang.word_class("conjunctions") for part in said
    )
    # Nor is "the cup, just the plate" a list.
    narrows = any(
        isinstance(part, Word)
        and part.lower in lang.word_class("limiting")
        and Role.TARGET in roles[:n]
        and role is Role.TARGET
        for n, (part, role) in enumerate(zip(said, roles[1:], strict=False))
    )
    return narrows or (not listed and (Role.TARGET, Role.TARGET) in pairwise(roles))


def _parts(words: Sequence[Word], tags: Tags, act: Act) -> Iterator[Word | Phrase]:
    """Groups a clause's words into noun phrases, and yields those and the other words in order."""
    run: list[Word] = []
    for word in words:
        # A pronoun that is missed here would reach the robot unresolved, so it needs less evidence
        # than other words to count as a noun phrase.
        inside = tags.roles[word.index, 0] < (
            0.9
            if word.lower in lang.word_class("object_pronouns") and act in SIMILAR_ACTS[0]
            else 0.5
        )
        # An article stays with the next word, and so does a hyphen.
        tied = bool(run) and (
            (run[-1].lower in lang.word_class("articles") and lang.has_content(word.lower))
            or (run[-1].text == "-" and word.glued)
        )
        # A phrase does not end at an adjective or at "of" if the next word is in a phrase too.
        incomplete = (
            bool(run)
            and run[-1].lower in lang.word_class("states", "sizes", "colours")
            and lang.has_content(word.lower)
        )
        tied = tied or (
            inside
            and (incomplete or (bool(run) and lang.table("words")["own"]["of"] == run[-1].lower))
        )
        opens = tags.flag("opens_phrase")[word.index] > 0.5
        if run and not tied and (opens or not inside):
            yield _phrase(run, tags)
            run = []
        if inside or tied:
            run.append(word)
            continue
        yield word
        if tags.flag("gap")[word.index] > 0.5 and act in (*SIMILAR_ACTS[0], Act.PROHIBITION):
            yield Phrase((), Role.TARGET, word.turn, word.index + 1, 1.0)
    if run:
        yield _phrase(run, tags)


def _phrase(words: Sequence[Word], tags: Tags) -> Phrase:
    """Builds a noun phrase, with the role that its words support best."""
    rows = [word.index for word in words]
    role = ROLES[1 + int(tags.roles[rows, 1:].sum(0).argmax())]
    # The relative clause is the end of the phrase that the flags agree with best.
    support = np.cumsum([0.0, *(tags.flag("relative")[rows][:0:-1] - 0.5)])
    # In "the mug here", the last word is not the head noun, so it counts as a relative clause.
    trailing = (
        len(words) > 2
        and words[-1].lower in lang.word_class("here", "place_adverbs")
        and lang.has_content(words[-2].lower)
    )
    vagueness = float(tags.flag("vague")[rows].mean())
    relative = max(int(support.argmax()), trailing)
    while relative and words[-relative - 1].lower in lang.word_class("prepositions", "articles"):
        relative -= 1
    return Phrase(tuple(words), role, words[0].turn, rows[0], vagueness, relative)
