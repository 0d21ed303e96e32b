"""Recognises plain stops, calls for help and short answers from lists of phrases.

These must not wait for a model or depend on one. The lists are in `lang/en/phrases.toml`, and the
patterns in `lang/en/interruptions.toml`.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from rei_core import MAX_TURN_LENGTH
from rei_tocc import lang
from rei_tocc.parse.loops import without_loops
from rei_tocc.parse.words import Word, split_words, text_of

_CLAUSES = re.compile(r"[.,;:!?\u3002\u3001\u060c]+|\band\b")
_LONGEST = 400
"""Only this many characters at the start of a turn are compared with the lists."""


def fixed_phrase_kind(text: str) -> str:
    """Returns the kind of set phrase that a text consists of, or "" if it says anything more.

    The kinds are `stop`, `go on` (as in "don't stop"), `alert`, `yes`, `no`, `forget` and `silence`
    (what a recogniser writes when nobody spoke). So "stop, please" is `stop`, and "stop the tap" is
    "". An alert is the exception: one clause that is only a call for help is enough.
    """
    text = without_loops(text[:MAX_TURN_LENGTH])
    clauses = _clauses(text[:_LONGEST])
    if any(_only("alert").fullmatch(clause) and _has("alert", clause) for clause in clauses):
        return "alert"
    whole = " ".join(" ".join(clauses).split()) + " "
    if _only("alert_alone", "alert", "stop", "no").fullmatch(whole) and (
        _has("alert_alone", whole) or _has("alert", whole)
    ):
        return "alert"
    for kinds in (("stop", "no", "yes"), ("yes",), ("no",), ("forget", "yes"), ("silence",)):
        if len(text) <= _LONGEST and _only(*kinds).fullmatch(whole) and _has(kinds[0], whole):
            return "go on" if kinds[0] == "stop" and _denies_stop(clauses) else kinds[0]
    return ""


def has_stop(text: str) -> bool:
    """Tells whether any clause is a plain stop, as in "stop, I've fallen"."""
    clauses = _clauses(without_loops(with_stop_apart(text[:MAX_TURN_LENGTH]))[:_LONGEST])
    urgent = _only("alert_alone", "alert", "stop", "no")
    return any(urgent.fullmatch(c) and _has("stop", c) and not _denies_stop([c]) for c in clauses)


def with_stop_apart(text: str) -> str:
    """Turns a shouted "stop stop stop" at the start of a turn into a clause of its own.

    Otherwise the repeats would be cut to one word, and "stop stop stop the pan is hot" would be
    read as a request to stop the pan.
    """
    return (
        lang.pattern("shouted_stop", "interruptions").sub(r"\3, ", text[:_LONGEST])
        + text[_LONGEST:]
    )


def is_pause(stop: str) -> bool:
    """Tells whether a stop may be undone later, as "hang on" may and "never mind" may not."""
    said = " ".join(_clauses(stop[:_LONGEST]))
    return lang.pattern("pause", "interruptions").search(said) is not None and not is_abandonment(
        stop
    )


def is_abandonment(stop: str) -> bool:
    """Tells whether a stop gives a request up for good, as "never mind" and "cancel that" do."""
    said = " ".join(" ".join(_clauses(stop[:_LONGEST])).split())
    return lang.pattern("abandonment", "interruptions").search(said) is not None


class Resumption(NamedTuple):
    """Words at the end of a turn that tell the robot to carry on."""

    start: int
    """The index of their first word."""
    agrees: bool
    """Whether they could also be a yes, as "go ahead" can."""
    has_object: bool
    """Whether they say what to carry on with, as "carry on with the plates" does."""
    needs_pause: bool
    """Whether they mean "carry on" only while an order is paused, as "I'm ready" does."""


def resumption(words: Sequence[Word]) -> Resumption | None:
    """Returns the words such as "carry on" that end a turn, or None if it has none."""
    said = " ".join(word.lower.replace("'", "") for word in words)
    if not (found := lang.pattern("resumption", "interruptions").search(f" {said} ")):
        return None
    start = max(said[: found.start("verb")].count(" "), 0)
    return Resumption(start, *(found[name] is not None for name in ("yes", "object", "ready")))


def matches_pattern(name: str, words: Sequence[Word]) -> bool:
    """Tells whether a turn's words match the pattern called `name` in interruptions.toml."""
    said = " ".join(word.lower.replace("'", "") for word in words)
    return lang.pattern(name, "interruptions").search(said) is not None


def _clauses(text: str) -> list[str]:
    """Splits text into clauses, in lower case and without accents, each ending in a space."""
    said = unicodedata.normalize("NFKD", text_of(split_words(text)).lower())
    said = "".join(c for c in said if c != "'" and not unicodedata.combining(c))
    return [" ".join(re.findall(r"\w+", clause)) + " " for clause in _CLAUSES.split(said)]


def _denies_stop(clauses: list[str]) -> bool:
    """Tells whether every stop is negated, as it is in "don't stop" but not in "don't, stop"."""
    stops = [clause for clause in clauses if _has("stop", clause)]
    return bool(stops) and all(re.search(r"\bdont (stop|cancel|wait) ", one) for one in stops)


def _has(kind: str, words: str) -> bool:
    return any(f" {phrase} " in f" {words}" for phrase in _phrases()[kind])


@cache
def _only(*kinds: str) -> re.Pattern[str]:
    """Returns a pattern for text that has only fillers and phrases of these kinds."""
    phrases = [phrase for kind in (*kinds, "fillers") for phrase in _phrases()[kind]]
    # The longest phrase is taken and never given back, so a match takes linear time.
    return re.compile(f"(?>{'|'.join(f'{p} ' for p in sorted(phrases, key=len, reverse=True))})+")


@cache
def _phrases() -> dict[str, list[str]]:
    listed = lang.table("phrases")
    phrases = {
        kind: [" ".join("".join(_clauses(p)).split()) for p in found]
        for kind, found in listed.items()
    }
    phrases["stop"] += phrases.pop("pause")
    phrases["alert"] += phrases.pop("alert_abroad")
    phrases["stop"] += phrases.pop("stop_abroad")
    return phrases
