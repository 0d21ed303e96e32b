"""Generates dialogues that end in a household task, from ALFRED's instructions.

Each instruction is put after a model-written conversation, wrapped in small talk, and made more or
less vague.
"""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace

from rei_core import Goal, known_types, spoken
from rei_tocc.fitting import lang, things
from rei_training.alfred import Task
from rei_training.markup import (
    TEXT,
    LabelledDialogue,
    LabelledTurn,
    LabelledWord,
    content_lines,
    phrase_spans,
    read_turn,
)
from rei_training.people import digest, words_of

Words = list[LabelledWord]

_SLOTS = {"TSLOT": "target", "DSLOT": "destination", "CSLOT": "container", "LSLOT": "lamp"}
_VAGUE_SHARE = {"target": 0.95, "destination": 0.6, "container": 0.9, "lamp": 0.65}
_EMPTY_NOUNS = {
    "target": ("item", "item", "one", "object", "thing"),
    "destination": ("area", "spot", "space", "surface", "place"),
    "container": ("container", "item", "vessel"),
    "lamp": ("light", "light source", "fixture"),
}
_ACQUAINTANCES = ("my sister", "Grandma", "my neighbor", "Sam")


@dataclass(frozen=True)
class History:
    """A template for the turns before a request, about one object type.

    Placeholders such as `TSLOT` stand for the task's roles; `_SLOTS` lists them.
    """

    thing: str
    task: str
    turns: tuple[str, ...]


@dataclass(frozen=True)
class Seed:
    """A person's labelled instruction with its task, from which dialogues are generated."""

    words: Words
    task: Task
    roles: dict[tuple[int, int], str]
    """Maps the span of each noun phrase to its role in the task's goal."""


def read_histories() -> list[History]:
    """Reads the conversation templates in text/histories-*.txt."""
    lines = (
        line for path in sorted(TEXT.glob("histories-*.txt")) for _, line in content_lines(path)
    )
    rows = (map(str.strip, _with_slots(line).split(";;")) for line in lines)
    return [
        History(thing, task, tuple(map(str.strip, turns.split("//"))))
        for thing, task, turns in rows
    ]


def read_descriptions() -> dict[str, list[str]]:
    """Returns the vague descriptions of each object type, from text/descriptions.txt."""
    rows = (line.partition(";;") for _, line in content_lines(TEXT / "descriptions.txt"))
    return {
        name.strip(): [text.strip().lower() for text in texts.split(",")] for name, _, texts in rows
    }


def seeds_of(turns: Sequence[LabelledTurn], tasks: Sequence[Task]) -> list[Seed]:
    """Pairs labelled instructions with their tasks, if each role of the task has a phrase."""
    by_text = {digest(words_of(text)): task for task in tasks for text in task.instructions}
    seeds = []
    for turn in turns:
        task, words = by_text.get(digest(word.text for word in turn.words)), turn.words
        while words and not words[-1].act:
            words = words[:-1]
        while words and not words[0].act:
            words = words[1:]
        if task and set((roles := _aligned(words, task.goal)).values()) == set(
            task.goal.task_type.roles
        ):
            seeds.append(Seed(words, task, roles))
    return seeds


class TaskWriter:
    """Generates dialogues around seeds, at random levels of vagueness and noise."""

    def __init__(
        self,
        seeds: Sequence[Seed],
        tasks: Sequence[Task],
        histories: Sequence[History],
        rng: random.Random,
    ) -> None:
        self._seeds, self._rng, self._descriptions = seeds, rng, read_descriptions()
        self._histories, self._tasks = defaultdict(list), defaultdict(list)
        for history in histories:
            self._histories[history.thing].append(history)
        for task in tasks:
            if task.goal.target in self._histories:
                self._tasks[task.goal.task_type, task.goal.sliced].append(task)
        self._chat: dict[str, list[str]] = defaultdict(list)
        section = ""
        for _, line in content_lines(TEXT / "chat.txt"):
            if re.fullmatch(r"\[[a-z]+\]", line):
                section = line[1:-1]
            else:
                self._chat[section].append(_with_slots(line))

    def write(self) -> LabelledDialogue:
        """Returns a new dialogue. Only its last turn, the request, has all its phrases labelled."""
        rng, seed = self._rng, self._rng.choice(self._seeds)
        level = rng.choices(("explicit", "mixed", "implicit"), (1, 2, 3))[0]
        noised, short = rng.choice(((False, False), (True, False), (True, True)))
        task, alike = seed.task, self._tasks[seed.task.goal.task_type, seed.task.goal.sliced]
        if level != "explicit" and alike and rng.random() < 0.7:
            task = rng.choice(alike)
        person = rng.choice(_ACQUAINTANCES)
        if noised:
            word = rng.choice(spoken(rng.choice(sorted(known_types()))).title().split())
            person = f"{word} {rng.choice(self._chat['surnames'])}"

        def piece(section: str, share: float) -> Words:
            if rng.random() > share:
                return []
            return read_turn(rng.choice(self._chat[section]).replace("<N>", person)).words

        borrowed = rng.random() < (0.3 if level != "implicit" else 0 if short else 0.15)
        turns = [
            [*map(LabelledWord, words_of(text)), *piece("asides", 0.7 * noised)]
            for text in self._history(task.goal, borrowed)
        ]
        request, author_names = self._request(seed, task, vague=level != "explicit")
        lead = piece("leads", 0.9)
        asks = any(word.text.lower() in ("could", "can", "would") for word in lead)
        tail = [word for word in piece("tails", 0.2) if word.text not in ".!?"]
        turns.append(
            [
                *(*piece("reactions", 0.7), *piece("remarks", 0.2), *piece("errands", 0.15)),
                *(*lead, *request, *tail, LabelledWord("?" if asks else ".")),
                *(piece("asides", 0.7 * noised) or piece("closings", 0.3)),
            ]
        )
        *earlier, last = self._filled(turns, task.goal, author_names, level, short)
        labelled = [LabelledTurn(words, phrases_known=False) for words in earlier]
        return LabelledDialogue([*labelled, LabelledTurn(last)], list(task.types))

    def chatter(self) -> LabelledTurn:
        """Returns a turn as long and chatty as a generated request, which asks for nothing."""
        sections = ["reactions", *self._rng.choices(("remarks", "closings", "asides"), k=3)]
        text = " ".join(self._rng.choice(self._chat[section]) for section in sections)
        words = read_turn(text.replace("<N>", self._rng.choice(_ACQUAINTANCES))).words
        goal = self._rng.choice(self._seeds).task.goal
        return LabelledTurn(self._filled([words], goal, {}, "explicit", short=False)[0])

    def _history(self, goal: Goal, borrowed: bool) -> list[str]:
        """Returns the template turns that come before the request.

        A `borrowed` history may be about another object type. It teaches the ranker to trust the
        name in a dialogue over the dialogue's topic.
        """
        known = goal.target in self._histories and not borrowed
        about = self._histories[goal.target if known else self._rng.choice(sorted(self._histories))]
        weights = [4 if history.task == goal.task_type.name.lower() else 1 for history in about]
        turns = list(self._rng.choices(about, weights)[0].turns)
        if goal.container and "CSLOT" not in "".join(turns):
            turns[-1] += " " + read_turn(
                self._rng.choice(self._chat["remarks"]).replace("<N>", "Sam")
            ).text.replace("TSLOT", "CSLOT")
        return turns

    def _request(self, seed: Seed, task: Task, vague: bool) -> tuple[Words, dict[str, str]]:
        """Returns the instruction for `task`, and the name that its author used for each role."""
        words, author_names = [copy(word) for word in seed.words], {}
        words[0].text = words[0].text.lower()
        hidden = {
            role for role, share in _VAGUE_SHARE.items() if vague and self._rng.random() < share
        }
        for (start, end), role in sorted(seed.roles.items(), reverse=True):
            referent, texts = getattr(task.goal, role), [w.text.lower() for w in words[start:end]]
            words[start].referent = referent
            if texts[-1] in lang.word_class("pronouns"):
                continue
            kept = lang.word_class("determiners", "states", "partitives") | {"of", "two"}
            head = next(
                (n for n, text in enumerate(texts[:-1]) if text not in kept), len(texts) - 1
            )
            if task is seed.task:
                author_names[role] = " ".join(texts[head:])
            if role in hidden or task is not seed.task:
                name = self._vague(role, referent) if role in hidden else spoken(referent)
                texts = [*texts[:head], *words_of(name)]
                if role in hidden and self._rng.random() < 0.2:
                    texts = words_of(
                        self._rng.choice(("it", "it", "that one", "one", "the other one"))
                    )
                    if words[start].role == "d" and words[start - 1].text in ("in", "on"):
                        words[start - 1], start, texts = words[start], start - 1, ["there"]
                is_vague = role in hidden and texts[-1] not in lang.word_class("pronouns")
                words[start:end] = _phrase(words[start], texts, is_vague)
        return words, author_names

    def _filled(
        self,
        turns: Sequence[Words],
        goal: Goal,
        author_names: dict[str, str],
        level: str,
        short: bool,
    ) -> list[Words]:
        """Fills placeholders with names as often as `level` allows, and else with vague words."""
        rng, budget = self._rng, {}
        for role in _SLOTS.values():
            once = rng.random() < (0.04 if short else 0.75 if role == "target" else 0.4)
            budget[role] = (
                int(once) if level == "implicit" else 1 + (role != "target") if short else 99
            )
        filled: list[Words] = []
        for turn in turns:
            filled.append([])
            for word in turn:
                role = _SLOTS.get(word.text.removesuffix("'s"), "")
                if not role:
                    filled[-1].append(word)
                    continue
                referent = getattr(goal, role)
                budget[role] -= 1
                named = budget[role] >= 0 and (turn is not turns[-1] or level == "explicit")
                own = author_names.get(role) if rng.random() < 0.7 else None
                name = (
                    "area"
                    if not referent
                    else own or spoken(referent)
                    if named
                    else self._vague(role, referent)
                )
                filled[-1] += _phrase(word, words_of(name), vague=False)
                if word.role and not (named and referent):
                    start, end = phrase_spans(filled[-1])[-1]
                    filled[-1][start:] = [replace(w, vague=True) for w in filled[-1][start:end]]
                    filled[-1][start].referent = referent
        return filled

    def _vague(self, role: str, referent: str) -> str:
        phrases = self._descriptions.get(referent)
        if not phrases or self._rng.random() < 0.2:
            return self._rng.choice(_EMPTY_NOUNS[role])
        return self._rng.choices(phrases, [1 / (2 + rank) for rank in range(len(phrases))])[0]


def _with_slots(line: str) -> str:
    return re.sub("<([TDCL])>", r"\1SLOT", line)


def _phrase(first: LabelledWord, texts: Sequence[str], vague: bool) -> Words:
    first = replace(first, vague=vague, relative=False)
    inner = replace(first, opens_clause=False, opens_phrase=False, referent="")
    return [replace(inner if place else first, text=text) for place, text in enumerate(texts)]


def _aligned(words: Words, goal: Goal) -> dict[tuple[int, int], str]:
    """Assigns the goal's roles to phrases: first by their names, then by their labelled roles."""
    spans, roles = phrase_spans(words), {}
    for start, end in spans:
        texts = [word.text.lower() for word in words[start:end]]
        keys = {
            things.name_key("".join(texts[a:b]))
            for a in range(len(texts))
            for b in range(a + 1, len(texts) + 1)
        }
        for role in goal.task_type.roles:
            entry = things.look_up(getattr(goal, role))
            names = [entry.name, entry.name.split()[-1], *entry.synonyms] if entry else []
            if not keys.isdisjoint(map(things.name_key, names)):
                roles[start, end] = role
        if texts in (["it"], ["them"]) and not goal.container:
            roles[start, end] = "target"
    for role, marks in (
        ("target", "c" if goal.container else "t"),
        ("container", "t"),
        ("destination", "d"),
        ("lamp", "w"),
    ):
        free = [span for span in spans if span not in roles and words[span[0]].role == marks]
        named = any(r == role and b - a > 1 for (a, b), r in roles.items())
        if role in goal.task_type.roles and not named and len(free) == 1:
            roles[free[0]] = role
    return roles
