"""The labelled everyday dialogues, varied so that their things and spelling are not learnt."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

from rei_bench.training import texts
from rei_bench.training.example import Example, from_markup
from rei_core import Speaker, TaskType, Turn
from rei_tocc.grounded.case import Case

_SPEAKERS = {"H": Speaker.HUMAN, "R": Speaker.ROBOT}
_TASKS = {
    "place": TaskType.PLACE,
    "heat": TaskType.HEAT,
    "cool": TaskType.COOL,
    "clean": TaskType.CLEAN,
}
_EXPRESSION = re.compile(r"\[([^|\]]+)\|(\w)\|([^\]]*)\]")
# In these, what a thing is matters less than where it is named, so things can be swapped.
_STRUCTURAL = ("talk-pronouns", "talk-repairs", "talk-acts")


@dataclass(frozen=True)
class Talk:
    source: str
    label: str
    names: tuple[str, ...]
    turns: tuple[Turn, ...]

    def example(self, turns: Sequence[Turn] = (), names: Sequence[str] | None = None) -> Example:
        act = self.label if self.label in ("none", "stop", "alert") else "request"
        names = self.names if names is None else names
        return from_markup(turns or self.turns, names, act, _TASKS.get(self.label))

    @property
    def text(self) -> str:
        return " ".join(turn.text for turn in self.turns)


def read_talks() -> list[Talk]:
    talks = []
    for source, line in texts.lines("talk-*.txt"):
        label, names, dialogue = (part.strip() for part in line.split(";;"))
        said = (turn.partition(":") for turn in texts.split(dialogue, "//"))
        turns = tuple(Turn(_SPEAKERS[speaker], text.strip()) for speaker, _, text in said)
        talks.append(Talk(source, label, tuple(dict.fromkeys(texts.split(names, ","))), turns))
    return talks


class TalkVarier:
    def __init__(self, talks: Sequence[Talk], chance: random.Random) -> None:
        self._chance = chance
        self._names = sorted({name for talk in talks for name in talk.names})
        marked = [match for talk in talks for match in _EXPRESSION.finditer(talk.text)]
        listed = set(self._names)
        self.places = sorted({m[3] for m in marked if m[2] == "d"} & listed)
        self.things = sorted({m[3] for m in marked if m[2] == "t"} & listed)
        self._small_talk = [talk for talk in talks if talk.label == "none" and len(talk.turns) > 1]
        self._requests = [talk for talk in talks if "{" in talk.text]
        self._described = {n: d for n, d in texts.descriptions().items() if n.islower()}
        self._plain = [
            talk
            for talk in talks
            if talk.source.startswith(_STRUCTURAL)
            and "{" in talk.turns[-1].text
            and len(found := [m for m in _EXPRESSION.finditer(talk.text) if m[2] == "t"]) == 1
            and found[0][3] in found[0][1]
            and talk.text.count(found[0][3]) == 2
        ]

    def vary(self, talk: Talk) -> Example:
        chance, turns, names = self._chance, list(talk.turns), list(talk.names)
        if talk.source.startswith(_STRUCTURAL) and chance.random() < 0.4:
            self._swap(turns, names)
        if (
            talk.source.startswith(_STRUCTURAL)
            and "|?]" not in talk.text
            and chance.random() < 0.12
        ):
            turns, names = _after(chance.choice(self._small_talk), turns, names)
        elif "{" not in talk.text and chance.random() < 0.25:
            # A request that was made earlier must not be heard again in whatever is said next.
            alone = talk.label != "none" and chance.random() < 0.5
            turns, names = _after(
                chance.choice(self._requests), turns[-1:] if alone else turns, names
            )
        if chance.random() < 0.2:
            turns = [Turn(turn.speaker, _as_heard(turn.text)) for turn in turns]
        if chance.random() < 0.06:
            # A thing that is named outright but is not on offer must be left as it was said.
            named = [m[3] for m in _EXPRESSION.finditer(turns[-1].text) if m[3] in m[1]]
            names = [name for name in names if name not in named[:1]]
        names += self._bystanders(turns, names)
        return talk.example(turns, names)

    def described(self) -> Example:
        """A clear request whose thing is swapped for a description of another."""
        talk, name = self._chance.choice(self._plain), self._chance.choice(sorted(self._described))
        mark = f"[the {self._chance.choice(self._described[name])}|t|{name}]"
        text = _EXPRESSION.sub(lambda m: mark if m[2] == "t" else m[0], talk.turns[-1].text)
        turns = [*talk.turns[:-1], Turn(Speaker.HUMAN, text)]
        names = list(dict.fromkeys([*talk.names, name]))
        return talk.example(turns, names + self._bystanders(turns, names))

    def _swap(self, turns: list[Turn], names: list[str]) -> None:
        text = " ".join(turn.text for turn in turns)
        case = Case([Turn(Speaker.HUMAN, _EXPRESSION.sub(r"\1", text))], names)
        for index, old in enumerate(names):
            said = [case.transcript.text(m.span).lower() for m in case.mentions if m.thing == index]
            pool = self.places if f"|d|{old}" in text else self.things
            new = self._chance.choice(pool)
            clash = (
                any(old in name and old != name for name in names) or new in text or new in names
            )
            if set(said) == {old} and not clash and new.endswith("s") == old.endswith("s"):
                pattern = re.compile(rf"\b{re.escape(old)}\b", re.IGNORECASE)
                turns[:] = [Turn(turn.speaker, pattern.sub(new, turn.text)) for turn in turns]
                names[index] = new

    def _bystanders(self, turns: Sequence[Turn], names: Sequence[str]) -> list[str]:
        """More things for the room, none of which the dialogue could be naming."""
        taken = set(re.findall(r"\w+", " ".join([*names, *(t.text for t in turns)]).lower()))
        drawn = self._chance.sample(self._names, self._chance.randint(2, 20))
        return [
            name for name in drawn if taken.isdisjoint(name.split()) and name + "s" not in taken
        ]


def _after(earlier: Talk, turns: list[Turn], names: list[str]) -> tuple[list[Turn], list[str]]:
    plain = (
        Turn(t.speaker, re.sub("[{}]", "", _EXPRESSION.sub(r"\1", t.text))) for t in earlier.turns
    )
    return [*plain, *turns], list(dict.fromkeys([*names, *earlier.names]))


def _as_heard(text: str) -> str:
    """As a speech recogniser gives it. Marks keep their referents' spelling."""
    parts = re.split(r"(\|\w\|[^\]]*\])", text)
    parts[::2] = [re.sub(r"[.,!?;:\"']", "", part.lower()) for part in parts[::2]]
    return "".join(parts) if any(c.isalnum() for c in "".join(parts)) else text
