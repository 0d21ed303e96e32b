"""Data augmentation, so that no label correlates with a turn's length, case or punctuation."""

import random
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from itertools import pairwise

from rei_tocc.fitting import action_of, things
from rei_training.markup import (
    TEXT,
    UNKNOWN_ACTION,
    LabelledTurn,
    LabelledWord,
    clause_spans,
    phrase_spans,
)
from rei_training.people import words_of

Words = list[LabelledWord]

_WITH_ROLES = {"do", "not", "redo", "fix", "add", "bare", "offer"}
_MARKS = set('.,!?;:"-\u2014\u2013\u2026')
_MAX_JOINED_WORDS = 30
_VOCATIVE = "robot"
_STATEMENT_OPENERS = {"i", "the", "my", "it", "it's", "that", "that's", "there's", "thanks", "we"}


class Augmenter:
    """Makes random variants of labelled turns. `turns` supply the text that it joins to them."""

    def __init__(self, turns: Sequence[LabelledTurn], rng: random.Random) -> None:
        self._rng = rng
        wrappers = tomllib.loads((TEXT / "wrappers.toml").read_text("utf-8"))
        self._wrappers = {name: text.split("|") for name, text in wrappers.items()}
        self._names: dict[str, list[str]] = defaultdict(list)
        for entry in things.entries():
            self._names[entry.kind] += [entry.name, *entry.synonyms[:2]]
        known = [turn.words for turn in turns if turn.phrases_known and turn.human]
        self._requests = [core for words in known if (core := _imperative(words))]
        self._remarks = [words for words in known if _is_remark(words)]

    def vary(self, turn: LabelledTurn) -> LabelledTurn:
        """Returns a variant of a turn, with labels to match.

        It may change the act, add a remark, swap nouns, add recogniser noise and call the robot.
        """
        words, draw = [copy(word) for word in turn.words], self._rng.random
        if turn.phrases_known and turn.human:
            if draw() < 0.4 and (core := _imperative(words)):
                words = self._minimal_pair(core)
            if draw() < 0.13 and len(words) < _MAX_JOINED_WORDS:
                words = self._with_remark(words)
        if not any(word.act == "help" for word in words):
            words = self._with_other_nouns(words, 0.35 if _acts(words) & _WITH_ROLES else 0.1)
        words = self.with_noise(words)
        if turn.human and draw() < _called_share(words):
            words = self._with_vocative(words)
        return replace(turn, words=words)

    def with_noise(self, words: Words) -> Words:
        """Returns the words with the errors of a speech recogniser or a hasty typist."""
        draw = self._rng.random
        if draw() < 0.45:
            words = _without(words, [word.text in _MARKS for word in words])
        elif words[-1].text in _MARKS and draw() < 0.3:
            words = words[:-1] or words
        elif words[-1].text not in _MARKS and draw() < 0.6:
            words = [
                *words,
                LabelledWord("?" if words[-1].act == "ask" else self._rng.choice("...!")),
            ]
        if draw() < 0.04:
            words = _without(words, [word.text == "the" for word in words])
        if draw() < 0.15:
            words = [replace(word, text=word.text.replace("'", "") or "'") for word in words]
        place = self._rng.randrange(len(words))
        if draw() < 0.04 and len(text := words[place].text) > 4:
            cut = self._rng.randrange(1, len(text))
            words[place] = replace(words[place], text=text[:cut] + text[cut + 1 :])
        return words

    def _minimal_pair(self, core: Words) -> Words:
        """Returns a small change of a request, which often changes its label.

        The request becomes polite, forbidden, reported, a question, conditional, one of two,
        retracted or self-corrected. For example, "open the window" may become "don't open the
        window".
        """
        kind = self._rng.choices(
            (
                "polite",
                "forbid",
                "not_an_order",
                "question",
                "condition",
                "link",
                "retract",
                "repair",
            ),
            (18, 16, 16, 6, 14, 16, 5, 9),
        )[0]
        lead = self._pick("polite") if self._rng.random() < 0.35 else []
        if kind == "polite":
            tail = self._pick("after_polite") if self._rng.random() < 0.4 else []
            return [*self._pick("polite"), *core, *tail]
        if kind == "forbid":
            return [*self._pick("forbid", "not"), *_recast(core, "not")]
        if kind == "not_an_order":
            return [*self._pick(kind), *_recast(core, "")]
        if kind == "question":
            return [*self._pick(kind, "ask"), *_recast(core, "ask")]
        if kind == "condition":
            condition = self._pick(kind, "if")
            if self._rng.random() < 0.5:
                return [*condition, LabelledWord(","), *lead, *core]
            return [*lead, *core, *condition]
        if kind == "link":
            other = [copy(word) for word in self._rng.choice(self._requests)]
            if self._rng.random() < 0.15:
                other = [*self._pick("forbid", "not"), *_recast(other, "not")]
            return [*lead, *core, *self._pick(kind), *other]
        if kind == "retract":
            return [
                *lead,
                *core,
                *self._pick("before_retraction"),
                *self._pick("retraction", "stop"),
            ]
        return [*lead, *self._with_false_start(core)]

    def _with_false_start(self, core: Words) -> Words:
        """Puts a wrong target and a phrase of self-correction before the real target."""
        spans = [(a, b) for a, b in phrase_spans(core) if b < len(core) and core[a].role == "t"]
        if not spans:
            return core
        start = self._rng.choice(spans)[0]
        texts = ["the", *words_of(self._rng.choice(self._names["item"]))]
        texts += [word.text for word in self._pick("repair")]
        return [
            *core[:start],
            *(LabelledWord(t, "do", retracted=True) for t in texts),
            *core[start:],
        ]

    def _with_vocative(self, words: Words) -> Words:
        """Calls the robot at either end of the turn, or after a clause that has an act.

        The commas are always there, since the resolver adds them before it parses a turn.
        """
        last = max(
            place for place, word in enumerate(words) if word.text not in _MARKS or not place
        )
        ends = [
            place + 1
            for place, (word, after) in enumerate(pairwise(words))
            if word.act and not after.act and after.text != "please"
        ]
        place = self._rng.choice([0, 0, last + 1, *ends[:1]])
        goes_on = place < len(words) and words[place].text not in _MARKS
        texts = [*[","] * bool(place), _VOCATIVE, *[","] * goes_on]
        return [*words[:place], *map(LabelledWord, texts), *words[place:]]

    def _with_remark(self, words: Words) -> Words:
        remark = [copy(word) for word in self._rng.choice(self._remarks)]
        first, second = (remark, words) if self._rng.random() < 0.65 else (words, remark)
        return [*first, *([] if first[-1].text in _MARKS else [LabelledWord(".")]), *second]

    def _with_other_nouns(self, words: Words, share: float) -> Words:
        for start, end in reversed(phrase_spans(words)):
            first = words[start]
            if first.vague or words[end - 1].relative or self._rng.random() > share:
                continue
            keys = {
                n: things.name_key("".join(w.text for w in words[n:end])) for n in range(start, end)
            }
            head = next((n for n, key in keys.items() if key in things.by_key()), None)
            if head is None:
                continue
            texts = [word.text for word in words[start:head]]
            if texts == ["the"] and self._rng.random() < 0.35:
                owned = self._rng.random() < 0.4
                texts = texts[owned:] + [
                    w.text for w in self._pick("owner" if owned else "modifier")
                ]
            texts += words_of(self._rng.choice(self._names[things.by_key()[keys[head]].kind]))
            inner = replace(first, opens_clause=False, opens_phrase=False, verb=False, gap=False)
            words[start:end] = [replace(inner if n else first, text=t) for n, t in enumerate(texts)]
            if first.role == "t":
                _forget_idiom(words, start)
        return words

    def _pick(self, wrapper: str, act: str = "") -> Words:
        """Returns a random phrase from a list in wrappers.toml, labelled with this act."""
        texts = words_of(self._rng.choice(self._wrappers[wrapper]))
        return [LabelledWord(text, act, bool(act) and n == 0) for n, text in enumerate(texts)]


def clause_action(clause: Sequence[LabelledWord]) -> str:
    """Returns the class of action that a clause is marked with, or else that of its verb."""
    verb = [word for word in clause if word.verb]
    if not verb:
        return UNKNOWN_ACTION
    return verb[0].action or action_of([word.text.lower() for word in verb])


def _forget_idiom(words: Words, place: int) -> None:
    """Makes the action of the clause at `place` unknown, if it depends on the clause's target.

    "Crack the window" opens it, but "crack the egg" does not.
    """
    for start, end in clause_spans(words):
        verb = [word for word in words[start:end] if word.verb]
        if start <= place < end and verb:
            plain = action_of([verb[0].text.lower()])
            if clause_action(verb) not in (plain, "put", "bring"):
                verb[0].action = UNKNOWN_ACTION


def _called_share(words: Words) -> float:
    """Returns how often a turn is made to call the robot.

    Talk with no act may be meant for someone else, so it does only if it opens as a statement.
    """
    if any(word.text.lower() == _VOCATIVE for word in words):
        return 0.0
    return 0.12 if _acts(words) else 0.06 * (words[0].text.lower() in _STATEMENT_OPENERS)


def _acts(words: Words) -> set[str]:
    return {word.act for word in words} - {""}


def _imperative(words: Words) -> Words:
    """Returns the turn's only clause, if that is a request that starts with its plain verb."""
    core = [word for word in words if word.act]
    single = _acts(words) == {"do"} and sum(word.opens_clause for word in core) == 1
    return core if single and core[0].verb and not core[0].text.endswith("ing") else []


def _is_remark(words: Words) -> bool:
    """Returns whether the words are a full statement or question about some thing.

    Such a remark can be joined to another turn without changing that turn's labels.
    """
    about_a_thing = any(word.role for word in words) and words[-1].text in (".", "?", "!")
    return _acts(words) <= {"ask"} and 3 < len(words) < 16 and about_a_thing


def _recast(core: Words, act: str) -> Words:
    """Relabels a request's words as the rest of a clause that has another act."""
    if act in _WITH_ROLES:
        return [replace(word, act=act, opens_clause=False) for word in core]
    named = [
        word.role not in ("", "p") and word.text not in ("it", "them", "there") for word in core
    ]
    return [
        LabelledWord(w.text, act, False, "o" * name, name and w.opens_phrase, w.vague, w.relative)
        for w, name in zip(core, named, strict=True)
    ]


def _without(words: Words, dropped: Sequence[bool]) -> Words:
    """Drops words. If one began a clause or a phrase, the next word that is kept begins it."""
    kept: Words = []
    clause = phrase = False
    for word, drop in zip(words, dropped, strict=True):
        clause, phrase = clause or word.opens_clause, phrase or word.opens_phrase
        if not drop:
            opens = {
                "opens_clause": clause and bool(word.act),
                "opens_phrase": phrase and bool(word.role),
            }
            kept.append(replace(word, **opens))  # type: ignore[arg-type]
            clause = phrase = False
    return kept or words
