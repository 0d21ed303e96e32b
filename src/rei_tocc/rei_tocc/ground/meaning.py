"""The cues that come from meaning: how well each thing fits a phrase, its verb and the topic."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from rei_core import spoken
from rei_tocc import lang
from rei_tocc.ground.knowledge import Knowledge
from rei_tocc.lang import things
from rei_tocc.model import Model
from rei_tocc.parse.frames import Frame, Phrase
from rei_tocc.parse.tags import Array
from rei_tocc.parse.words import Word

_TOPIC_WORDS = 120
"""How many of the latest content words stand for the topic."""


def content_words(words: Iterable[Word]) -> list[str]:
    """Returns the words that mean something, without names of people and empty nouns."""
    empty = lang.word_class("empty_nouns")
    return [
        w.lower
        for w in words
        if lang.has_content(w.lower) and not w.proper and w.lower not in empty
    ]


@lru_cache(maxsize=4096)
def associated_words(name: str) -> tuple[str, ...]:
    """Returns the words of a name, and all that the lexicon links with it."""
    entry = things.look_up(name)
    texts = [
        spoken(name),
        *((*entry.synonyms, *entry.broader, *entry.associations) if entry else ()),
    ]
    return tuple(dict.fromkeys(" ".join(texts).split()))


class Meanings:
    """The vectors of some things, and what the talk as a whole says for each."""

    def __init__(
        self,
        names: Sequence[str],
        turns: Sequence[Sequence[Word]],
        model: Model,
        knowledge: Knowledge,
    ) -> None:
        self._names, self._turns, self._model, self._knowledge = names, turns, model, knowledge
        self._vectors = model.embed([spoken(name) for name in names])
        bags = [associated_words(name) for name in names]
        rows = {word: row for row, word in enumerate({word: 0 for bag in bags for word in bag})}
        self._bag_vectors = model.embed(list(rows))
        self._bag_rows = [rows[word] for bag in bags for word in bag]
        self._bag_starts = np.cumsum([0, *map(len, bags[:-1])])

        topic = [word for turn in turns for word in content_words(turn)][-_TOPIC_WORDS:]
        distinct, opening = list(dict.fromkeys(topic)), content_words(turns[0])[:_TOPIC_WORDS]
        likeness = np.sort(self._likeness(distinct), axis=1)
        # A word that goes with every thing tells nothing of any.
        links = np.maximum(self._association(distinct) - 0.6, 0)
        links /= links.sum(0) + 0.4
        subject = model.embed(topic).sum(0) / max(len(topic), 1) @ knowledge.topic_map
        self._topic = [
            *(_relative(4 * column) for column in (likeness[:, -1], likeness[:, -4:].mean(1))),
            _relative(16 * likeness.mean(1)),
            _relative(links.sum(1)),
            _relative(8 * self._vectors @ subject),
            _relative(knowledge.topics.lifts(names, map(lang.stem, distinct)) / 6),
            _relative(knowledge.topics.lifts(names, set(map(lang.stem, opening))) / 4),
            np.array([[knowledge.topics.knows(name)] for name in names], np.float32),
        ]

    def of(self, phrase: Phrase, frame: Frame) -> Array:
        """Returns a row of cues for each thing."""
        inside, turn = content_words(phrase.words), self._turns[phrase.turn]
        skipped = lang.word_class("determiners")
        text = " ".join(word.lower for word in phrase.words if word.lower not in skipped)
        verb = content_words(frame.verb)
        beside = [w for w in content_words(turn[frame.start : frame.end]) if w not in inside + verb]
        lately = [word for words in self._turns[-3:-1] for word in content_words(words)]
        lately = (lately + content_words(turn[: frame.start]))[-10:] + content_words(
            turn[frame.end :]
        )[:6]
        # A state such as "chilled" says what is to be done, more than which thing is meant.
        telling = [word for word in inside if word not in lang.word_class("states")] or inside
        linked, stems = self._association(telling), [lang.stem(word) for word in telling]
        names, knowledge = self._names, self._knowledge
        columns = (
            4 * self._likeness([text] if inside else [])[:, 0],
            4 * self._likeness(telling).max(1),
            *(3 * column for column in (linked.mean(1), linked.min(1), linked.max(1))),
            knowledge.names.lifts(names, stems[-1:]) / 3,
            knowledge.names.lifts(names, stems) / 3,
            knowledge.descriptions.lifts(names, stems) / 3,
            4 * self._likeness(verb).max(1),
            3 * self._association(verb).max(1),
            4 * self._likeness(beside).max(1),
            3 * self._association(beside).max(1),
            3 * np.sort(self._association(lately), axis=1)[:, -2:].mean(1),
        )
        absolute = np.stack([columns[0] - 1.5, columns[2] - 1.5], 1)
        return np.concatenate([absolute, *map(_relative, columns), *self._topic], 1)

    def _likeness(self, phrases: Sequence[str]) -> Array:
        """Returns the cosine of each name with each phrase, or one column of zeros for no
        phrase.
        """
        if not phrases:
            return np.zeros((len(self._names), 1), np.float32)
        return self._vectors @ self._model.embed(phrases).T

    def _association(self, words: Sequence[str]) -> Array:
        """Returns the same for the likest of each thing's associated words."""
        if not words:
            return np.zeros((len(self._names), 1), np.float32)
        likeness = self._bag_vectors @ self._model.embed(words).T
        return np.maximum.reduceat(likeness[self._bag_rows], self._bag_starts)


def _relative(column: Array) -> Array:
    """Returns each value beside the mean, and beside the best of its rivals."""
    ranked = np.sort(column)
    rival = np.where(column == ranked[-1], ranked[-2:][0], ranked[-1])
    both: Array = np.stack([column - column.mean(), column - rival], 1)
    return both.clip(-4, 4)
