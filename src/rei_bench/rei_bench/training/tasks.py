"""Dialogues that lead up to a household task: ALFRED's instructions, wrapped and made vague."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

from rei_bench.training.example import Example, from_markup
from rei_bench.training.phrasebook import ACQUAINTANCES, SLOT, SLOTS, Phrasebook, roles_by_span
from rei_core import Goal, Speaker, Turn, known_types, spoken
from rei_tocc.grounded.case import Case
from rei_tocc.grounded.words import DETERMINERS, tidy

_VAGUE_IN_REQUEST = {"target": 0.95, "destination": 0.6, "container": 0.9, "lamp": 0.65}


@dataclass(frozen=True)
class Seed:
    """One instruction that a person wrote for one ALFRED trial."""

    text: str
    goal: Goal
    types: tuple[str, ...]


class TaskWriter:
    """`held_out` keeps to the histories that are set aside for calibration."""

    def __init__(self, chance: random.Random, held_out: bool = False) -> None:
        self._chance = chance
        self._book = Phrasebook(chance, held_out)

    def write(self, seed: Seed, with_history: bool) -> Example:
        chance, goal = self._chance, seed.goal
        level = chance.choices(
            ("explicit", "mixed", "implicit"), (1, 2, 3) if with_history else (3, 2, 0)
        )[0]
        request, said, marked = self._request(seed, vague=level != "explicit")
        noised, short = chance.choice(((False, False), (True, False), (True, True)))
        borrowed = chance.random() < (0.4 if level != "implicit" else 0 if short else 0.2)
        earlier = self._book.history(goal, short, borrowed) if with_history else []
        turns = [
            *earlier,
            self._book.wrapped(request, bare=not with_history and chance.random() < 0.25),
        ]
        if noised:
            person = self._book.namesake(sorted(known_types()))
            turns = [
                f"{t} {self._book.pick('asides')}" if chance.random() < 0.5 else t for t in turns
            ]
        else:
            person = chance.choice(ACQUAINTANCES)
        turns = self._fill(
            [turn.replace("<N>", person) for turn in turns], goal, said, level, short
        )
        human = [Turn(Speaker.HUMAN, turn) for turn in turns]
        example = from_markup(human, seed.types, "request", goal.task_type, goal)
        example.fully_marked = marked
        return example

    def _request(self, seed: Seed, vague: bool) -> tuple[str, dict[str, str], bool]:
        """The marked instruction, the writer's word for each role, and whether all were found."""
        text = re.sub(r"[\[\]{}|<>]", " ", seed.text)
        text = tidy(text).rstrip(".!, ")
        case = Case([Turn(Speaker.HUMAN, text[0].lower() + text[1:])], seed.types)
        words, goal = case.transcript.words, seed.goal
        roles = roles_by_span(case, goal)
        hidden = {
            r
            for r in goal.task_type.roles
            if vague and self._chance.random() < _VAGUE_IN_REQUEST[r]
        }
        text, said = case.transcript.texts[0], {}
        for (start, end), (role, referent) in sorted(roles.items(), reverse=True):
            phrase = noun = case.transcript.text((start, end))
            article = start > 0 and words[start - 1].text in DETERMINERS
            if noun not in ("it", "them"):
                said[role] = noun.lower()
                if role in hidden:
                    phrase = self._book.vague(role, referent)
                if article:
                    start -= 1
                    phrase = f"{words[start].text} {phrase}"
                    if role in hidden and self._chance.random() < 0.2:
                        phrase = self._chance.choice(
                            ("it", "it", "that one", "one", "the other one")
                        )
                        if (
                            role == "destination"
                            and start
                            and words[start - 1].text in ("in", "on")
                        ):
                            start, phrase = start - 1, "there"
            mark = f"[{phrase}|{role[0]}|{referent}]"
            text = text[: words[start].start] + mark + text[words[end - 1].end :]
        return (
            f"{{{text}}}",
            said,
            {"target", "destination"} & set(goal.task_type.roles) <= said.keys(),
        )

    def _fill(
        self, turns: Sequence[str], goal: Goal, said: dict[str, str], level: str, short: bool
    ) -> list[str]:
        """Names the roles in the talk as often as the level allows."""
        chance = self._chance
        budget = {}
        for role in SLOTS.values():
            first = chance.random() < (0.03 if short else 0.7 if role == "target" else 0.4)
            budget[role] = (
                int(first) if level == "implicit" else 1 + (role != "target") if short else 99
            )

        def name(match: re.Match[str]) -> str:
            role, article = SLOTS[match[2].upper()], match[1] or ""
            if not (referent := getattr(goal, role)):
                return f"{article}area"
            budget[role] -= 1
            if budget[role] >= 0 and not (closing and level != "explicit"):
                own = said.get(role) if chance.random() < 0.8 else None
                return article + (own or spoken(referent))
            pronoun = article and role == "target" and chance.random() < 0.5
            return "it" if pronoun else article + self._book.vague(role, referent)

        filled = []
        for number, turn in enumerate(turns, start=1):
            closing = number == len(turns)
            filled.append(SLOT.sub(name, turn))
        return filled
