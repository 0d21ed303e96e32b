"""Plain stops, calls for help and answers, which must not wait for a model or depend on one."""

import re
import tomllib
from functools import cache
from importlib.resources import files

_CLAUSES = re.compile(r"[.,;:!?]+|\band\b")
_LONGEST = 400
_CLAUSE_WORDS = frozenset("i you we is are was where wheres what whats who how has have".split())


def plain(text: str) -> str:
    """`stop`, `go on`, `alert`, `yes`, `no` or `forget`, if the text says no more than that."""
    clauses = _clauses(text[:_LONGEST])
    if any(_only("alert").fullmatch(clause) and _has("alert", clause) for clause in clauses):
        return "alert"
    whole = " ".join(" ".join(clauses).split()) + " "
    for kinds in (("stop", "no", "yes"), ("yes",), ("no",), ("forget", "yes")):
        if len(text) <= _LONGEST and _only(*kinds).fullmatch(whole) and _has(kinds[0], whole):
            return "go on" if kinds[0] == "stop" and _denies_stop(clauses) else kinds[0]
    return ""


def may_correct(text: str) -> bool:
    """Whether it has a word of correction, or is a mere phrase such as "the blue one"."""
    words = " ".join(_clauses(text)).split()
    mere = len(words) <= 4 and _CLAUSE_WORDS.isdisjoint(words)
    return mere or _has("correction", " ".join(words) + " ")


def _clauses(text: str) -> list[str]:
    said = re.sub("['\u2019]", "", text.lower())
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
    return tomllib.loads((files("rei_tocc") / "data/phrases.toml").read_text("utf-8"))
