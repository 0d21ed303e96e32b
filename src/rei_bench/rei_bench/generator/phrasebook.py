"""Model-written pieces of talk around a task, from which `rei generate` draws."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from rei_bench.generator import texts
from rei_core import Goal, TaskType, spoken
from rei_core.mentions import Match, find_mentions
from rei_core.transcript import Span, Transcript

SLOTS = {"T": "target", "D": "destination", "C": "container", "L": "lamp"}
SLOT = re.compile(r"(\b(?:the|my|our|that|this|a|an|your) )?<([TDCL])>", re.IGNORECASE)
ACQUAINTANCES = ("my sister", "Grandma", "my neighbor", "Sam")
_EMPTY_NOUNS = {
    "target": ("item", "item", "one", "one", "object", "thing"),
    "destination": ("area", "spot", "space", "surface", "place"),
    "container": ("container", "item", "vessel"),
    "lamp": ("light", "light source", "fixture"),
}


@dataclass(frozen=True)
class _History:
    task: str
    turns: tuple[str, ...]

    def fits(self, goal: Goal) -> bool:
        slots = {SLOTS[match[2].upper()] for match in SLOT.finditer(" ".join(self.turns))}
        return slots <= set(goal.task_type.roles)


class Phrasebook:
    """Draws sentences and descriptions from the text in data/."""

    def __init__(self, chance: random.Random) -> None:
        self._chance = chance
        self._chat, self._descriptions = texts.chat(), texts.descriptions()
        self._histories: dict[str, list[_History]] = defaultdict(list)
        for line in texts.lines("history-*.txt"):
            name, task, turns = texts.split(line, ";;")
            self._histories[name].append(_History(task, tuple(texts.split(turns, "//"))))

    def namesake(self, types: Sequence[str]) -> str:
        """A person or a brand that is named like one of these things."""
        word = spoken(self._chance.choice(types)).title().split()
        return f"{self._chance.choice(word)} {self.pick('surnames')}"

    def descriptions(self, thing: str) -> list[str]:
        return self._descriptions.get(thing) or self._descriptions.get(spoken(thing), [])

    def has_history(self, goal: Goal) -> bool:
        return any(history.fits(goal) for history in self._histories.get(goal.target, ()))

    def wrapped(self, request: str, bare: bool) -> str:
        if bare:
            return request + self._chance.choice((".", "", ", please."))

        def maybe(section: str, share: float) -> str:
            return self.pick(section) if self._chance.random() < share else ""

        lead, tail = maybe("leads", 0.9), maybe("tails", 0.25).rstrip(".!?")
        mark = "?" if re.search(r"\b(could|can|would|will) you", lead.lower()) else "."
        sentence = f"{lead} {request}{'' if tail.startswith(',') else ' '}{tail}".strip() + mark
        return " ".join(
            [maybe("reactions", 0.7), maybe("remarks", 0.3), sentence, maybe("closings", 0.3)]
        )

    def history(self, goal: Goal) -> list[str]:
        """Draws the turns that lead up to a goal for which `has_history` holds."""
        fitting = [history for history in self._histories[goal.target] if history.fits(goal)]
        weights = [4 if history.task == goal.task_type.name.lower() else 1 for history in fitting]
        turns = list(self._chance.choices(fitting, weights)[0].turns)
        if goal.container and "<C>" not in "".join(turns):
            turns[-1] += " " + self.pick("remarks").replace("<T>", "<C>")
        if self._chance.random() < 0.3:
            del turns[self._chance.randrange(1, len(turns))]
        return turns

    def vague(self, role: str, referent: str) -> str:
        phrases = self.descriptions(referent)
        if not phrases or self._chance.random() < 0.2:
            return self._chance.choice(_EMPTY_NOUNS[role])
        return self._chance.choices(phrases, [1 / (3 + rank) for rank in range(len(phrases))])[0]

    def pick(self, section: str) -> str:
        return self._chance.choice(self._chat[section])


def roles_by_span(
    transcript: Transcript, names: Sequence[str], goal: Goal
) -> dict[Span, tuple[str, str]]:
    """The role and referent of each thing that an instruction names. An unsure one is empty."""
    found: dict[Span, tuple[str, str]] = {}
    mentions = find_mentions(transcript, names)
    for role in goal.task_type.roles:
        referent = getattr(goal, role)
        fitting = [
            m
            for m in mentions
            if names[m.thing] == referent and m.match > Match.MODIFIER and m.span not in found
        ]
        best = [m for m in fitting if m.match == max(other.match for other in fitting)]
        for mention in best[-1:] if role == "destination" else best:
            found[mention.span] = role, referent
    for mention in mentions:
        if mention.match > Match.MODIFIER and found.get(mention.span, ("other", "")) == (
            "other",
            "",
        ):
            sure = mention.match >= Match.SYNONYM
            found[mention.span] = "other", names[mention.thing] if sure else ""
    for index, word in enumerate(transcript.words):
        if word.text in ("it", "them") and goal.task_type is not TaskType.STACK:
            found[index, index + 1] = "target", goal.target
    # "Coffee mug" and "kitchen sink basin" are one expression each.
    for span in sorted(found):
        after = next((other for other in found if other[0] == span[1]), None)
        if after and span in found and transcript.text(span) not in ("it", "them"):
            first, second = found.pop(span), found.pop(after)
            found[span[0], after[1]] = first if second[0] == "other" else second
    return found
