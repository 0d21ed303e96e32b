"""Draws model-written sentences about a task, for `rei generate` to build dialogues from.

The sentences have slots: `<T>` for the target, `<D>` for the destination, `<C>` for the container,
`<L>` for the lamp, and `<N>` for a person's name.
"""

import math
import random
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from rei_core import Goal, TaskType, spoken
from rei_core.mentions import Match, Span, Transcript, find_mentions
from rei_data.generate import texts

SLOTS = {"T": "target", "D": "destination", "C": "container", "L": "lamp"}
SLOT = re.compile(r"(\b(?:the|my|our|that|this|a|an|your) )?<([TDCL])>", re.IGNORECASE)
ACQUAINTANCES = ("my aunt", "Grandpa", "my old boss", "Priya", "Tom", "our lodger", "Marta", "Joe")
MIN_TASKS_BEFORE_HISTORY_REUSE = 150
"""A history's first sentence is not used again until this many tasks have been written."""
_GENERIC_NOUNS = {
    "target": ("item", "item", "object", "thing"),
    "destination": ("area", "spot", "space", "surface", "place"),
    "container": ("container", "item", "vessel"),
    "lamp": ("light", "light source", "fixture"),
}


@dataclass(frozen=True)
class _History:
    """Turns that lead up to one type of task with one type of target."""

    task: str
    turns: tuple[str, ...]

    @property
    def opening(self) -> str:
        return re.split(r"(?<=[.!?]) ", self.turns[0])[0]

    def fits(self, goal: Goal) -> bool:
        slots = {SLOTS[match[2].upper()] for match in SLOT.finditer(" ".join(self.turns))}
        return self.task == _subject(goal) and slots <= set(goal.task_type.roles)


def _subject(goal: Goal) -> str:
    """Returns the type of task under which the text files keep talk that suits this goal."""
    return "place" if goal.task_type is TaskType.PLACE_TWO else goal.task_type.name.lower()


class Rotation:
    """Remembers which lines the finished tasks used, so that none comes round again soon.

    A draft that is thrown away uses nothing up, so the spacing holds whatever the filters reject.
    Each series of drafts has its own memory, so adding one series does not change another.
    """

    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        self.reset()

    def reset(self) -> None:
        """Forgets every task."""
        self._tasks, self._series = 0, ""
        self._last_task: dict[str, dict[str, int]] = defaultdict(dict)
        self._drafts: dict[str, set[str]] = defaultdict(set)
        self._rejected: dict[str, set[str]] = defaultdict(set)

    def start_draft(self, series: str) -> None:
        """Begins a draft, in place of the last unfinished one of its series."""
        self._rejected[series] |= self._drafts[series]
        self._series, self._drafts[series] = series, set()

    def finish_task(self) -> None:
        """Counts the lines of the latest drafts as used."""
        for series, lines in self._drafts.items():
            self._last_task[series].update(dict.fromkeys(lines, self._tasks))
        self._drafts.clear()
        self._rejected.clear()
        self._tasks += 1

    def was_rejected(self, line: str) -> bool:
        """Returns whether a draft with this line was thrown away since the last finished task."""
        return line in self._rejected[self._series]

    def age(self, line: str) -> float:
        """Returns how many tasks ago a line was used, which is infinite if it never was."""
        if line in self._drafts[self._series]:
            return 0
        return self._tasks - self._last_task[self._series].get(line, -math.inf)

    def draw(self, lines: Sequence[str]) -> str:
        """Draws from the quarter of the lines that have waited longest.

        A line therefore returns only after about three quarters of the others have been used.
        """
        ages = [self.age(line) for line in lines]
        least = sorted(ages, reverse=True)[len(lines) // 4]
        line = self._rng.choice([x for x, age in zip(lines, ages, strict=True) if age >= least])
        self._drafts[self._series].add(line)
        return line


class Phrasebook:
    """Draws sentences and descriptions from the text in data/."""

    def __init__(self, rng: random.Random) -> None:
        self._rng, self.rotation = rng, Rotation(rng)
        self._chat, self._descriptions = texts.chat(), texts.descriptions()
        self._histories: dict[str, list[_History]] = defaultdict(list)
        for line in texts.lines("history-*.txt"):
            name, task, turns = texts.split(line, ";;")
            self._histories[name].append(_History(task, tuple(texts.split(turns, "//"))))

    def namesake(self, types: Sequence[str]) -> str:
        """Returns the name of a person who is called after one of these things."""
        word = spoken(self._rng.choice(types)).title().split()
        return f"{self._rng.choice(word)} {self.pick('surnames')}"

    def descriptions(self, thing: str) -> list[str]:
        """Returns vague descriptions of an object type, such as "fruit" for an apple."""
        return self._descriptions.get(thing) or self._descriptions.get(spoken(thing), [])

    def wrap_request(self, request: str) -> str:
        """Returns a whole turn around a bare imperative."""

        def maybe(section: str, share: float) -> str:
            return self.pick(section) if self._rng.random() < share else ""

        lead, tail = maybe("leads", 0.9), maybe("tails", 0.25).rstrip(".!?")
        mark = "?" if re.search(r"\b(could|can|would|will) you|may i", lead.lower()) else "."
        sentence = f"{lead} {request}{'' if tail.startswith(',') else ' '}{tail}".strip() + mark
        return " ".join(
            [maybe("reactions", 0.7), maybe("remarks", 0.3), sentence, maybe("closings", 0.3)]
        )

    def history(self, goal: Goal) -> list[str]:
        """Draws three turns that lead up to a goal, at least two of which name its target.

        They are written for this very target and task type if there is such a history that has not
        been used lately. Otherwise they are put together from general sentences.
        """
        available = {
            history.opening: history.turns
            for history in self._histories.get(goal.target, ())
            if history.fits(goal)
            and self.rotation.age(history.opening) >= MIN_TASKS_BEFORE_HISTORY_REUSE
            # The only one left may be one that can never pass the filter in this room.
            and not self.rotation.was_rejected(history.opening)
        }
        if not available:
            opening, reply, sequel = map(self.pick, ("openings", "replies", "sequels"))
            return [opening, f"{reply} {sequel}", self.reason(goal)]
        turns = list(available[self.rotation.draw(list(available))])
        if sum("<T>" in turn for turn in turns) < 2:
            turns[-1] += " " + self.pick("sequels")
        if goal.container and "<C>" not in "".join(turns):
            turns[-1] += " " + self.pick("containers")
        return turns

    def reason(self, goal: Goal) -> str:
        """Draws a sentence that names the target and says why such a task is wanted."""
        return self.pick(f"reasons {_subject(goal)}")

    def vague_description(self, role: str, referent: str) -> str:
        """Draws a description of the referent, or now and then a generic noun such as "item".

        Descriptions that are listed earlier are drawn more often.
        """
        phrases = self.descriptions(referent)
        if not phrases or self._rng.random() < 0.2:
            return self._rng.choice(_GENERIC_NOUNS[role])
        return self._rng.choices(phrases, [1 / (3 + rank) for rank in range(len(phrases))])[0]

    def pick(self, section: str) -> str:
        """Draws a line of chat.txt that has not been used lately."""
        return self.rotation.draw(self._chat[section])


def roles_by_span(
    transcript: Transcript, names: Sequence[str], goal: Goal
) -> dict[Span, tuple[str, str]]:
    """Returns the role and the referent of each expression in an instruction that names an object.

    `names` are the object types of the room. An object that is not in the goal has the role
    "other", and its referent is empty unless it is called by its name or a synonym.
    """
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
