"""Reads the sentences that people wrote for public corpora, and attaches their training labels.

The files in labels/ contain none of those sentences. Each turn there has a digest of its words,
followed by the markup of text/README.md with a `0` in place of each word.
"""

import csv
import hashlib
import json
import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rei_tocc.fitting import WORD
from rei_training.alfred import Task
from rei_training.markup import (
    LabelledDialogue,
    LabelledTurn,
    LabelledWord,
    content_lines,
    read_dialogue,
)

LABELS = Path(__file__).parent / "labels"


def words_of(text: str) -> list[str]:
    """Splits a text into words and punctuation marks."""
    return WORD.findall(text.replace("\u2019", "'"))


def digest(words: Iterable[str]) -> str:
    """Returns the key under which labels/ lists a sentence."""
    return hashlib.sha256(" ".join(words).lower().encode()).hexdigest()[:12]


def labelled(corpora: Path, tasks: Sequence[Task]) -> dict[str, list[LabelledDialogue]]:
    """Returns the dialogues and single turns of each file in labels/, with their words restored.

    A line is left out if one of its sentences is not among those that may be trained on.
    """
    sentences = [
        *_teach(corpora),
        *(text for text, _ in _nlu(corpora)),
        *re.findall("::snt (.*)", (corpora / "scout").read_text("utf-8")),
        *(text for task in tasks for text in task.instructions),
        *(step.text for task in tasks for step in task.steps),
    ]
    known = {digest(words): words for words in map(words_of, sentences)}
    found: dict[str, list[LabelledDialogue]] = {}
    for path in sorted(LABELS.glob("*.txt")):
        dialogues = (read_dialogue(line) for _, line in content_lines(path))
        found[path.stem] = [d for d in dialogues if all(t.words[0].text in known for t in d.turns)]
        for turn in (turn for dialogue in found[path.stem] for turn in dialogue.turns):
            words = known[turn.words.pop(0).text]
            for word, text in zip(turn.words, words, strict=True):
                word.text = text
    return found


def by_intent(corpora: Path) -> list[LabelledTurn]:
    """Returns sentences whose act follows from the intent that their corpus gives them."""
    rules = tomllib.loads((LABELS / "intents.toml").read_text("utf-8"))
    acts = {intent: act for act, intents in rules["acts"].items() for intent in intents.split()}
    clinc = json.loads((corpora / "clinc").read_bytes())["train"]
    turns = []
    for text, intent in [*clinc, *_nlu(corpora)]:
        if (act := acts.get(intent)) and re.search(rules["require"].get(act, ""), text):
            words = [LabelledWord(word, act.replace("none", "")) for word in words_of(text)]
            turns.append(LabelledTurn(words, phrases_known=False))
    return turns


def _teach(corpora: Path) -> Iterator[str]:
    with (corpora / "teach").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            yield from row["dialog"].split("<<TURN>>")


def _nlu(corpora: Path) -> list[tuple[str, str]]:
    """Returns the NLU corpus's sentences with their intents, except those in SLURP's test set."""

    def letters(text: str) -> str:
        return "".join(filter(str.isalnum, text.lower()))

    tests = (corpora / "slurp-test").read_text("utf-8").splitlines()
    held_back = {letters(json.loads(line)["sentence"]) for line in tests}
    rows = json.loads((corpora / "nlu").read_bytes())["rasa_nlu_data"]["common_examples"]
    return [(row["text"], row["intent"]) for row in rows if letters(row["text"]) not in held_back]
