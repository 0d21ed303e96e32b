"""The two sources of a dialogue's sentences: a draw from prepared text, or a language model."""

import random
import re
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from rei_core import Goal, Speaker, TaskType, Turn, spoken
from rei_core.mentions import Transcript, tidy
from rei_data.generate.phrasebook import SLOT, SLOTS, Phrasebook, roles_by_span
from rei_data.generate.seeds import Seed
from rei_lm import LanguageModel, Message, Prompt

_LETTERS = {role: letter for letter, role in SLOTS.items()}
_TAKES_IN = re.compile(
    "sink|tub|fridge|microwave|oven|cabinet|cupboard|drawer|safe|box|bag|basket|bin|can|case|"
    "wardrobe|bowl|cup|mug|pot|pan|jar|tin|machine|washer|shed|garage"
)
"""The destinations that things are put "in". They are put "on" any other."""
_TREATMENTS = {
    TaskType.HEAT: re.compile("heat|hot|warm|cook|microwav|bak"),
    TaskType.COOL: re.compile("cool|cold|chill|refrigerat|fr[eo]+z"),
    TaskType.CLEAN: re.compile("clean|wash|rins|wet"),
}
_NO_VERB_FIRST = re.compile(r"<|(an?|the|(?!bring|ring|sling|fling|swing|string|wring)\w+ing) ")
_SLICING = re.compile("slic|cut|piece|chop")


@cache
def wordings(name: str = "wordings") -> dict[str, Any]:
    """Returns the contents of a TOML file in data/."""
    return tomllib.loads((files("rei_data.generate") / f"data/{name}.toml").read_text("utf-8"))


class Writer:
    """Draws sentences from prepared, model-written text, and needs no language model.

    The sentences have slots, such as `<T>` for the target, which `stages.fill_slots` fills.
    """

    tries = 30
    """How many drafts a seed gets before it is left out."""
    note = "Its words come from model-written text."
    """What the generated file says about who wrote it."""

    def __init__(self) -> None:
        self.rng = random.Random()
        self.phrasebook = Phrasebook(self.rng)

    def history(self, goal: Goal) -> list[str]:
        """Returns the turns that lead up to the task."""
        return self.phrasebook.history(goal)

    def reason(self, goal: Goal) -> str:
        """Returns one turn about the target, which needs no other before it."""
        return self.phrasebook.reason(goal)

    def request(self, seed: Seed) -> str:
        """Returns the last turn. It uses one of the seed's instructions if any is suitable."""
        goal = seed.task.goal
        own = [
            text for instruction in seed.instructions if (text := _with_slots(instruction, seed))
        ]
        if own:
            text = self.rng.choice(own)
        else:
            text = self.phrasebook.rotation.draw(wordings()["tasks"][goal.task_type.name.lower()])
            text = text.replace(
                "<in>", "in" if _TAKES_IN.search(spoken(goal.destination)) else "on"
            )
            text = text.replace("the <T>", "a slice of the <T>", goal.sliced)
        return tidy(self.phrasebook.wrap_request(text))

    def aside(self, person: str) -> str:
        """Returns a remark about a person, which has nothing to do with the task."""
        return self.phrasebook.pick("asides").replace("<N>", person)

    def description(self, role: str, thing: str, own: Sequence[str]) -> str:
        """Returns a vague description of an object type. The user's `own` ones take precedence."""
        return self.rng.choice(own) if own else self.phrasebook.vague_description(role, thing)


class ModelWriter(Writer):
    """Has a language model write the earlier turns, the asides and the descriptions."""

    tries = 4

    def __init__(self, model: LanguageModel, name: str) -> None:
        super().__init__()
        self._model, self._prompts = model, wordings("prompts")
        self._described: dict[str, str] = {}
        self.note = f"Its dialogues were written by {name}, around requests in model-written chat."

    def history(self, goal: Goal) -> list[str]:
        return self._turns(goal, 3)

    def reason(self, goal: Goal) -> str:
        return self._turns(goal, 1)[0]

    def _turns(self, goal: Goal, count: int) -> list[str]:
        thing, turns = spoken(goal.target), list[str]()
        topics, starts = (
            self.rng.sample(self._prompts[key], count) for key in ("topics", "starts")
        )
        for topic, start in zip(topics, starts, strict=True):
            earlier = self._prompts["earlier"] + " ".join(turns) if turns else ""
            task = self._prompts["turn"].format(
                task=goal.sentence, topic=topic.format(thing=thing), earlier=earlier
            )
            # The sentence is begun for the model, since a small one forgets to name the object.
            turns.append(self._complete_sentence(task, start.format(thing=thing)))
        names = {spoken(getattr(goal, role)): _LETTERS[role] for role in goal.task_type.roles}
        named = re.compile(
            rf"\b({'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))})\b"
        )
        return [named.sub(lambda match: f"<{names[match[0]]}>", turn) for turn in turns]

    def aside(self, person: str) -> str:
        topic = self.rng.choice(self._prompts["aside_topics"])
        return self._complete_sentence(
            self._prompts["aside"].format(name=person, topic=topic), person
        )

    def description(self, role: str, thing: str, own: Sequence[str]) -> str:
        if not own and thing not in self._described:
            question = Message("user", self._prompts["description"].format(thing=spoken(thing)))
            text = self._model.generate(Prompt((question,), "", "describe"), 12, ["\n"]).text
            words = re.findall(r"[a-z]+", text.lower().rpartition(":")[2])
            words = [word for word in words if word not in ("a", "an", "the")]
            self._described[thing] = (
                " ".join(words)
                if len(words) <= 3 and set(words).isdisjoint(spoken(thing).split())
                else ""
            )
        written = [self._described[thing]] if self._described.get(thing) else []
        return super().description(role, thing, own or written)

    def _complete_sentence(self, task: str, start: str) -> str:
        prompt = Prompt((Message("user", task),), start, "generate")
        rest = self._model.generate(prompt, 32, [".", "!", "?", "\n"]).text
        return tidy(re.sub(r'[<>"]', "", start + rest)).rstrip(",;: ") + "."


def _with_slots(instruction: str, seed: Seed) -> str:
    """Returns an instruction with slots for its objects, or an empty string if it is unsuitable.

    It must be one sentence that starts with a verb, states the whole task, and names no place
    twice.
    """
    goal, text = seed.task.goal, tidy(re.sub("[<>]", " ", instruction)).rstrip(".!?, ")
    text = re.sub(r"^(to|please) ", "", text, flags=re.IGNORECASE)
    if not text or re.search(r"[.!?] ", text):
        return ""
    transcript = Transcript([Turn(Speaker.HUMAN, text[0].lower() + text[1:])])
    roles = roles_by_span(transcript, seed.task.scene.types, goal)
    text, words = transcript.texts[0], transcript.words
    for span, (role, _) in sorted(roles.items(), reverse=True):
        if role != "other" and transcript.text(span) not in ("it", "them"):
            text = (
                f"{text[: words[span[0]].start]}<{_LETTERS[role]}>{text[words[span[1] - 1].end :]}"
            )
    # In "the light of the lamp", both are words for a lamp.
    text = re.sub(r"<L>(?= (of|from) .*<L>)", "light", text)
    if len(re.findall("<[DL]>", text)) > 1 or _NO_VERB_FIRST.match(text):
        return ""
    needed = [_TREATMENTS.get(goal.task_type), _SLICING if goal.sliced else None]
    whole = {SLOTS[match[2]] for match in SLOT.finditer(text)} == set(goal.task_type.roles)
    return text if whole and all(words.search(text.lower()) for words in needed if words) else ""
