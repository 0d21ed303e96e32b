"""Plain stops, calls for help and answers, which must not wait for a model or depend on one."""

import re
import unicodedata
from functools import cache

from rei_tocc import lang
from rei_tocc.parse.words import split_words, text_of

_CLAUSES = re.compile(r"[.,;:!?\u3002\u3001\u060c]+|\band\b")
_LONGEST = 400


def plain(text: str) -> str:
    """Returns `stop`, `go on`, `alert`, `yes`, `no`, `forget` or `silence`, if the text says no
    more.
    """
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
    clauses = _clauses(text[:_LONGEST])
    urgent = _only("alert_alone", "alert", "stop", "no")
    return any(urgent.fullmatch(c) and _has("stop", c) and not _denies_stop([c]) for c in clauses)


def _clauses(text: str) -> list[str]:
    said = unicodedata.normalize("NFKD", text_of(split_words(text)).lower())
    said = "".join(c for c in said if c != "'" and not unicodedata.combining(c))
    return [" ".join(re.findall(r"\w+", clause)) + " " for clause in _CLAUSES.split(said)]


def _denies_stop(clauses: list[str]) -> bool:
    """Unlike "don't, stop", "don't stop" is one clause."""
    stops = [clause for clause in clauses if _has("stop", clause)]
    return bool(stops) and all(re.search(r"\bdont (stop|cancel|wait) ", one) for one in stops)


def _has(kind: str, words: str) -> bool:
    return any(f" {phrase} " in f" {words}" for phrase in _phrases()[kind])


@cache
def _only(*kinds: str) -> re.Pattern[str]:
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
    phrases["alert"] += phrases.pop("alert_abroad")
    phrases["stop"] += phrases.pop("stop_abroad")
    return phrases
