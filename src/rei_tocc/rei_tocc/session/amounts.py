"""Applies corrections that have no noun: another number, time or colour, or "off" for "on"."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, takewhile

from rei_tocc import lang
from rei_tocc.ground import names
from rei_tocc.ground.binding import Binding
from rei_tocc.parse.tags import Role
from rei_tocc.parse.words import Word
from rei_tocc.session.order import Clause, Order, requests_of
from rei_tocc.session.outcome import UNSURE

Part = Word | Binding

_LONGEST_DURATION = 4


def new_amount(words: Sequence[Word]) -> list[Word]:
    """Returns the number or the time of a turn such as "make that three", or else no words."""
    said = [word for word in words if not word.is_mark]
    lead = lang.pattern("new_amount").match(" ".join(word.lower for word in said))
    amount = said[len(lead[0].split()) :] if lead else []
    # A reason may follow, as in "make it an hour, I'm enjoying this".
    amount = list(takewhile(lambda word: word.lower not in lang.word_class("subjects"), amount))
    amount = [word for word in amount if word.lower not in lang.word_class("polite", "vocatives")]
    has_unit = any(word.lower in lang.word_class("time_units") for word in amount[-1:])
    return amount if is_amount(amount) or (has_unit and len(amount) <= _LONGEST_DURATION) else []


def is_amount(words: Sequence[Word]) -> bool:
    """Tells whether words are only a number or a time, such as "three" or "half past six"."""
    said = [word.lower for word in words if not word.is_mark]
    numbers = [word for word in said if names.number_of(word)]
    others = [word for word in said if word not in numbers]
    return bool(numbers) and set(others) <= lang.word_class("number_parts")


def with_word_changed(order: Order, fragment: Clause) -> Order | None:
    """Applies a fragment that has no noun phrase, or returns None if there is nothing to apply.

    The fragment replaces the last words of the same kind, so "fetch two eggs" and "no, three" give
    "fetch three eggs". If there are none, it is appended, as "gently" would be. The confidence
    drops if several places fit, or if what is appended does not look like the end of a clause.
    """
    new_words = [part for part in fragment.parts if isinstance(part, Word) and not part.is_mark]
    new_words = list(
        takewhile(lambda word: word.lower not in lang.word_class("exclusions"), new_words)
    )
    if not new_words or not requests_of(order):
        return None
    last = requests_of(order)[-1]
    runs = [(clause, run) for clause in order for run in _replaceable(clause, new_words)]
    targets = [b.phrase.core for b in last.with_role(Role.TARGET) if b.naming]
    if (
        not runs
        and is_amount(new_words)
        and targets
        and targets[0][0].lower in lang.word_class("determiners")
    ):
        plural = lang.is_plural(targets[0][-1].lower) or targets[0][0].lower in lang.word_class(
            "indefinites"
        )
        runs = [(last, list(targets[0][:1]))] if plural else []
    if not runs:
        manner = lang.pattern("tail_start").match(new_words[0].lower)
        longer = replace(
            last, parts=(*last.parts, *new_words), confidence=last.confidence if manner else UNSURE
        )
        return tuple(longer if clause is last else clause for clause in order)
    clause, old = runs[-1]
    new = (
        new_words
        if is_amount(new_words) or new_words[-1].lower in lang.word_class("time_units")
        else new_words[-len(old) :]
        if len(old) == 1
        else new_words
    )
    changed = replace(
        clause,
        parts=tuple(part for one in clause.parts for part in _swapped(one, old, new)),
        verb=tuple(new[-1] if word in old else word for word in clause.verb),
        confidence=clause.confidence if len(runs) == 1 else UNSURE,
    )
    return tuple(changed if other is clause else other for other in order)


def _replaceable(clause: Clause, new_words: Sequence[Word]) -> list[list[Word]]:
    """Returns the runs of a clause's words that are of the same kind as the new words."""
    if new_words[-1].lower in lang.word_class("time_units") and (spans := _durations(clause.words)):
        has_lead = new_words[0].lower in lang.word_class("prepositions")
        return [span[0 if has_lead else 1 :] for span in spans]
    if any(names.number_of(word.lower) for word in new_words):
        numeric = groupby(
            clause.words,
            key=lambda word: is_amount([word]) or word.lower in lang.word_class("clock_words"),
        )
        runs = [list(run) for is_number, run in numeric if is_number]
        runs = [run for run in runs if is_amount(run)]
        if is_amount(new_words):
            return runs
        # "Ten minutes" replaces "five minutes", unit and all.
        words, size = (
            clause.words,
            len(new_words)
            - next(n for n, word in enumerate(new_words) if names.number_of(word.lower)),
        )
        lead = len(new_words) - size
        return [
            words[max(words.index(run[0]) - lead, 0) : words.index(run[-1]) + size] for run in runs
        ]
    new = new_words[-1].lower
    kind, opposite = names.attribute_class(new), lang.table("words")["opposites"].get(new)
    return [
        [w]
        for w in clause.words
        if w.lower == opposite or (kind and names.attribute_class(w.lower) == kind)
    ]


def _durations(words: Sequence[Word]) -> list[list[Word]]:
    """Returns each run such as "in half an hour", with its preposition."""
    found = []
    for end, unit in enumerate(words, start=1):
        if unit.lower in lang.word_class("time_units"):
            leads = [n for n in range(end) if words[n].lower in lang.word_class("before_duration")]
            found += [list(words[start:end]) for start in leads[-1:]]
    return found


def _swapped(part: Part, old: Sequence[Word], new: Sequence[Word]) -> list[Part]:
    """Replaces the `old` words in one part of a clause, and makes a noun plural if need be."""
    if isinstance(part, Word):
        return list(new) if part == old[0] else [] if part in old else [part]
    if not set(old) & set(part.phrase.words):
        return [part]
    words = [
        w
        for word in part.phrase.words
        for w in (new if word == old[0] else [] if word in old else [word])
    ]
    if part.naming and set(old) & set(part.naming.words):
        return (
            [Binding(replace(part.phrase, words=tuple(words)), confidence=UNSURE)] if words else []
        )
    if (
        part.naming
        and (names.number_of(new[-1].lower) or 0) > 1
        and words[-1] == part.naming.words[-1]
    ):
        noun = replace(
            words[-1], text=lang.plural(words[-1].text), lower=lang.plural(words[-1].lower)
        )
        part = replace(part, naming=replace(part.naming, words=(*part.naming.words[:-1], noun)))
        words[-1] = noun
    return [replace(part, phrase=replace(part.phrase, words=tuple(words)), choice=None)]
