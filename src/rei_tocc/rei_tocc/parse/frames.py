"""A turn as typed frames, and how they are read off the network's tags."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise, takewhile, zip_longest

import numpy as np
from numpy.typing import NDArray

from rei_tocc import lang
from rei_tocc.parse.tags import ACTS, ROLES, Act, Array, Role, Tags
from rei_tocc.parse.words import Word, text_of

_SWITCH_COST = 2.0
"""The log-odds that it takes to change the act from one word to the next."""
_HESITANT = 0.6
"""The most confidence in a clause from which words were cut for no more than a hesitation."""
_KIN = (
    (Act.REQUEST, Act.REPLACEMENT, Act.OFFER),
    (Act.CORRECTION, Act.ADDITION, Act.ANSWER),
)
"""Acts whose clauses look alike. A clause is found first, and which of them it is comes second."""
_GROUPS = (*_KIN, *((act,) for act in ACTS if not any(act in kin for kin in _KIN)))
_MEMBERS = np.array([[act in group for group in _GROUPS] for act in ACTS], np.float32)


@dataclass(frozen=True, slots=True)
class Phrase:
    """A noun phrase. One with no words is a target that the speaker left out."""

    words: tuple[Word, ...]
    role: Role
    turn: int
    start: int
    """The index of its first word in its turn, or of the word that it would come before."""
    vagueness: float = 0.0
    """The probability that it describes a thing and does not name it."""
    relative: int = 0
    """How many of its last words are a relative clause or a purpose."""

    @property
    def core(self) -> tuple[Word, ...]:
        """The words up to the head noun: "the mug" of "the mug you washed"."""
        return self.words[: len(self.words) - self.relative]

    @property
    def end(self) -> int:
        return self.words[-1].index + 1 if self.words else self.start


@dataclass(frozen=True, slots=True)
class Frame:
    """One clause. What the speaker took back inside it is not among its parts."""

    act: Act
    parts: tuple[Word | Phrase, ...]
    verb: tuple[Word, ...]
    start: int
    end: int
    confidence: float

    @property
    def phrases(self) -> list[Phrase]:
        return [part for part in self.parts if isinstance(part, Phrase)]


@dataclass(frozen=True)
class Parse:
    """A whole turn. Its frames cover all of its words, in order."""

    words: tuple[Word, ...]
    frames: tuple[Frame, ...]
    tags: Tags

    def chance(self, *acts: Act) -> float:
        """Returns the probability that the turn has any of these acts."""
        return min(1.0, sum(float(self.tags.turn[ACTS.index(act)]) for act in acts))

    @property
    def phrases(self) -> list[Phrase]:
        return [phrase for frame in self.frames for phrase in frame.phrases]


def read_frames(words: tuple[Word, ...], tags: Tags) -> Parse:
    """Cuts a turn into its likeliest clauses."""
    chances = tags.acts @ _MEMBERS
    path = _best_path(np.log(chances + 1e-6))
    opens = tags.flag("opens_clause") > 0.5
    restored = _restore_tails(words, path, opens)
    frames, start = [], 0
    for end in range(1, len(words) + 1):
        if end < len(words) and path[end] == path[start] and not opens[end]:
            continue
        group = _GROUPS[path[start]]
        act = max(group, key=lambda act: float(tags.acts[start:end, ACTS.index(act)].sum()))
        kept = _without_false_starts(words[start:end], tags)
        while kept and kept[-1].text in ",.;:!?-":
            kept.pop()
        while kept and kept[0].text in ",.;:!?-":
            kept.pop(0)
        verb = tuple(word for word in kept if tags.flag("verb")[word.index] > 0.5)
        rows = [row for row in range(start, end) if row not in restored]
        confidence = float(chances[rows, path[start]].mean()) if rows else 1.0
        parts = tuple(_mended(list(_parts(kept, tags, act))))
        if len(shorter := _without_abandoned_place(parts)) < len(parts):
            parts, confidence = shorter, min(confidence, _HESITANT)
        # Two targets with no "and" between them are a repair that was missed, or a choice.
        confidence = min(confidence, _HESITANT) if _has_rival_targets(parts) else confidence
        frames.append(Frame(act if kept else Act.STATEMENT, parts, verb, start, end, confidence))
        start = end
    return Parse(words, tuple(frames), tags)


def _restore_tails(words: Sequence[Word], path: list[int], opens: NDArray[np.bool_]) -> set[int]:
    """Gives a request back the end of its clause, such as "carefully", where the tags leave that
    out.

    Keeping a person's words is always safer than cutting them. It returns the places that it
    changed.
    """
    request, statement, condition = (
        next(n for n, g in enumerate(_GROUPS) if act in g)
        for act in (Act.REQUEST, Act.STATEMENT, Act.CONDITION)
    )
    restored = set[int]()
    for start in range(1, len(words)):
        before = path[start - 1]
        # "At ten for the service" is all one time.
        purpose = before == condition and words[start].lower in lang.word_class("for")
        if (
            path[start] != statement
            or words[start - 1].is_mark
            or not (before == request or purpose)
        ):
            continue
        rest = takewhile(
            lambda word: path[word.index] == statement and not word.is_mark, words[start:]
        )
        text = " ".join(word.lower.replace("'", "") for word in rest)
        tail = lang.pattern("tail_end").split(text)[0].split()
        if (
            tail
            and lang.pattern("tail_start").match(text)
            and (len(tail) > 1 or lang.has_content(tail[0]))
        ):
            timed = purpose or bool(lang.pattern("condition", "check").match(text))
            for place in range(start, start + len(tail)):
                path[place], opens[place] = condition if timed else request, False
                restored.add(place)
    return restored


def _without_false_starts(words: Sequence[Word], tags: Tags) -> list[Word]:
    """Cuts a run that is tagged as taken back only if its words show that it is."""
    kept: list[Word] = []
    for retracted, group in groupby(
        words, key=lambda word: bool(tags.flag("retracted")[word.index] > 0.5)
    ):
        run = list(group)
        after = words[run[-1].index - words[0].index + 1 :][:1]
        marked = lang.pattern("repair", "check").search(" ".join(word.lower for word in run))
        broken = run[-1].is_mark or any(word.hesitant for word in after)
        kept += [] if retracted and (marked or broken) else run
    return kept


def _mended(parts: list[Word | Phrase]) -> Iterator[Word | Phrase]:
    """Settles what two noun phrases in a row are, and that a lone "them" is no person."""
    handles = any(isinstance(part, Phrase) and part.role is Role.TARGET for part in parts)
    for part, after in zip_longest(parts, parts[1:]):
        if isinstance(part, Phrase) and isinstance(after, Phrase) and part.words and after.words:
            if part.words[-1].lower in lang.word_class("receivers"):
                part = replace(part, role=Role.PERSON)
            elif (
                after.words[0].hesitant
                and part.role is not Role.PERSON
                and after.role in (part.role, Role.OTHER)
            ):
                continue  # "The radio, er, the lamp" is the lamp.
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
    """Makes "in the sink, er, on the tray" the tray, though it might be the sink on the tray."""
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
    return not listed and (Role.TARGET, Role.TARGET) in pairwise(roles)


def _best_path(scores: Array) -> list[int]:
    """Finds the likeliest label of each word by Viterbi's algorithm, with a cost for changing."""
    costs = _SWITCH_COST * (1 - np.eye(scores.shape[1]))
    total, back = np.zeros(scores.shape[1]), []
    for row in scores:
        options = total[:, None] - costs
        back.append(options.argmax(0))
        total = options.max(0) + row
    path = [int(total.argmax())]
    for pointers in reversed(back[1:]):
        path.append(int(pointers[path[-1]]))
    return path[::-1]


def _parts(words: Sequence[Word], tags: Tags, act: Act) -> Iterator[Word | Phrase]:
    run: list[Word] = []
    for word in words:
        # A pronoun that is passed over would reach the robot unresolved, so less evidence will do.
        inside = tags.roles[word.index, 0] < (
            0.9 if word.lower in lang.word_class("object_pronouns") and act in _KIN[0] else 0.5
        )
        # An article never stands alone, and a hyphen never parts two phrases.
        tied = bool(run) and (
            (run[-1].lower in lang.word_class("articles") and lang.has_content(word.lower))
            or (run[-1].text == "-" and word.glued)
        )
        # Nor does a phrase end in an adjective or an "of" where more of it follows.
        hangs = (
            bool(run)
            and run[-1].lower in lang.word_class("states", "sizes", "colours")
            and lang.has_content(word.lower)
        )
        tied = tied or (
            inside and (hangs or (bool(run) and lang.table("words")["own"]["of"] == run[-1].lower))
        )
        opens = tags.flag("opens_phrase")[word.index] > 0.5
        if run and not tied and (opens or not inside):
            yield _phrase(run, tags)
            run = []
        if inside or tied:
            run.append(word)
            continue
        yield word
        if tags.flag("gap")[word.index] > 0.5 and act in (*_KIN[0], Act.PROHIBITION):
            yield Phrase((), Role.TARGET, word.turn, word.index + 1, 1.0)
    if run:
        yield _phrase(run, tags)


def _phrase(words: Sequence[Word], tags: Tags) -> Phrase:
    rows = [word.index for word in words]
    role = ROLES[1 + int(tags.roles[rows, 1:].sum(0).argmax())]
    # The relative clause is the end of the phrase that the flags agree with best.
    support = np.cumsum([0.0, *(tags.flag("relative")[rows][:0:-1] - 0.5)])
    # In "the mug here", the last word is no noun.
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
