"""Dialogues that lead up to a household task: ALFRED's instructions, wrapped and made vague."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from rei_bench.training import texts
from rei_bench.training.example import Example, from_markup
from rei_core import Goal, Speaker, TaskType, Turn, known_types, spoken
from rei_tocc.grounded.case import Case
from rei_tocc.grounded.mentions import Match
from rei_tocc.grounded.words import DETERMINERS, Span, tidy

_SLOTS = {"T": "target", "D": "destination", "C": "container", "L": "lamp"}
_SLOT = re.compile(r"(\b(?:the|my|our|that|this|a|an|your) )?<([TDCL])>", re.IGNORECASE)
_VAGUE_IN_REQUEST = {"target": 0.95, "destination": 0.6, "container": 0.9, "lamp": 0.65}
_EMPTY_NOUNS = {
    "target": ("item", "item", "one", "one", "object", "thing"),
    "destination": ("area", "spot", "space", "surface", "place"),
    "container": ("container", "item", "vessel"),
    "lamp": ("light", "light source", "fixture"),
}


@dataclass(frozen=True)
class Seed:
    """One instruction that a person wrote for one ALFRED trial."""

    text: str
    goal: Goal
    types: tuple[str, ...]


@dataclass(frozen=True)
class _History:
    task: str
    turns: tuple[str, ...]

    def fits(self, goal: Goal) -> bool:
        slots = {_SLOTS[match[2].upper()] for match in _SLOT.finditer(" ".join(self.turns))}
        return slots <= set(goal.task_type.roles)


class TaskWriter:
    """`held_out` keeps to the histories that are set aside for calibration."""

    def __init__(self, chance: random.Random, held_out: bool = False) -> None:
        self._chance = chance
        self._chat, self._descriptions = texts.chat(), texts.descriptions()
        self._histories: dict[str, list[_History]] = defaultdict(list)
        for _, line in texts.lines("history-*.txt"):
            name, task, turns = texts.split(line, ";;")
            if texts.is_held_out(line) == held_out:
                self._histories[name].append(_History(task, tuple(texts.split(turns, "//"))))

    def write(self, seed: Seed, with_history: bool) -> Example:
        chance, goal = self._chance, seed.goal
        level = chance.choices(
            ("explicit", "mixed", "implicit"), (1, 2, 3) if with_history else (3, 2, 0)
        )[0]
        request, said, marked = self._request(seed, vague=level != "explicit")
        noised, short = chance.choice(((False, False), (True, False), (True, True)))
        borrowed = chance.random() < (0.4 if level != "implicit" else 0 if short else 0.2)
        earlier = self._history(goal, short, borrowed) if with_history else []
        turns = [*earlier, self._wrapped(request, bare=not with_history and chance.random() < 0.25)]
        if noised:
            word = spoken(chance.choice(sorted(known_types()))).title().split()
            person = f"{chance.choice(word)} {chance.choice(self._chat['surnames'])}"
            turns = [f"{t} {self._pick('asides')}" if chance.random() < 0.5 else t for t in turns]
        else:
            person = chance.choice(("my sister", "Grandma", "my neighbor", "Sam"))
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
        roles = _roles_by_span(case, goal)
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
                    phrase = self._vague(role, referent)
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

    def _wrapped(self, request: str, bare: bool) -> str:
        if bare:
            return request + self._chance.choice((".", "", ", please."))

        def maybe(section: str, share: float) -> str:
            return self._pick(section) if self._chance.random() < share else ""

        lead, tail = maybe("leads", 0.9), maybe("tails", 0.25).rstrip(".!?")
        mark = "?" if re.search(r"\b(could|can|would|will) you", lead.lower()) else "."
        sentence = f"{lead} {request}{'' if tail.startswith(',') else ' '}{tail}".strip() + mark
        return " ".join(
            [maybe("reactions", 0.7), maybe("remarks", 0.3), sentence, maybe("closings", 0.3)]
        )

    def _history(self, goal: Goal, short: bool, borrowed: bool) -> list[str]:
        """One that is `borrowed` from another type teaches the reader to heed the name in it."""
        about = self._chance.choice(sorted(self._histories)) if borrowed else goal.target
        fitting = [history for history in self._histories.get(about, ()) if history.fits(goal)]
        if not fitting:
            return [self._pick("remarks") for _ in range(3)]
        weights = [4 if history.task == goal.task_type.name.lower() else 1 for history in fitting]
        turns = list(self._chance.choices(fitting, weights)[0].turns)
        if goal.container and "<C>" not in "".join(turns):
            turns[-1] += " " + self._pick("remarks").replace("<T>", "<C>")
        if short or self._chance.random() < 0.3:
            del turns[self._chance.randrange(1, len(turns))]
        return turns

    def _fill(
        self, turns: Sequence[str], goal: Goal, said: dict[str, str], level: str, short: bool
    ) -> list[str]:
        """Names the roles in the talk as often as the level allows."""
        chance = self._chance
        budget = {}
        for role in _SLOTS.values():
            first = chance.random() < (0.03 if short else 0.7 if role == "target" else 0.4)
            budget[role] = (
                int(first) if level == "implicit" else 1 + (role != "target") if short else 99
            )

        def name(match: re.Match[str]) -> str:
            role, article = _SLOTS[match[2].upper()], match[1] or ""
            if not (referent := getattr(goal, role)):
                return f"{article}area"
            budget[role] -= 1
            if budget[role] >= 0 and not (closing and level != "explicit"):
                own = said.get(role) if chance.random() < 0.8 else None
                return article + (own or spoken(referent))
            pronoun = article and role == "target" and chance.random() < 0.5
            return "it" if pronoun else article + self._vague(role, referent)

        filled = []
        for number, turn in enumerate(turns, start=1):
            closing = number == len(turns)
            filled.append(_SLOT.sub(name, turn))
        return filled

    def _vague(self, role: str, referent: str) -> str:
        phrases = self._descriptions.get(referent)
        if not phrases or self._chance.random() < 0.2:
            return self._chance.choice(_EMPTY_NOUNS[role])
        return self._chance.choices(phrases, [1 / (3 + rank) for rank in range(len(phrases))])[0]

    def _pick(self, section: str) -> str:
        return self._chance.choice(self._chat[section])


def _roles_by_span(case: Case, goal: Goal) -> dict[Span, tuple[str, str]]:
    """The role and referent of each thing that an instruction names. An unsure one is empty."""
    found: dict[Span, tuple[str, str]] = {}
    for role in goal.task_type.roles:
        referent = getattr(goal, role)
        fitting = [
            m
            for m in case.mentions
            if case.names[m.thing] == referent and m.match > Match.MODIFIER and m.span not in found
        ]
        best = [m for m in fitting if m.match == max(other.match for other in fitting)]
        for mention in best[-1:] if role == "destination" else best:
            found[mention.span] = role, referent
    for mention in case.mentions:
        if mention.match > Match.MODIFIER and found.get(mention.span, ("other", "")) == (
            "other",
            "",
        ):
            sure = mention.match >= Match.SYNONYM
            found[mention.span] = "other", case.names[mention.thing] if sure else ""
    for index, word in enumerate(case.transcript.words):
        if word.text in ("it", "them") and goal.task_type is not TaskType.STACK:
            found[index, index + 1] = "target", goal.target
    # "Coffee mug" and "kitchen sink basin" are one expression each.
    for span in sorted(found):
        after = next((other for other in found if other[0] == span[1]), None)
        if after and span in found and case.transcript.text(span) not in ("it", "them"):
            first, second = found.pop(span), found.pop(after)
            found[span[0], after[1]] = first if second[0] == "other" else second
    return found
