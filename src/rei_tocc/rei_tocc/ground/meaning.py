"""Computes the semantic cues: how well each candidate fits a phrase, its verb and the topic."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from rei_core import spoken
from rei_tocc import lang
from rei_tocc.ground.affordances import request_vector
from rei_tocc.ground.knowledge import Knowledge
from rei_tocc.lang import things
from rei_tocc.model import Model
from rei_tocc.parse.frames import Frame, Phrase
from rei_tocc.parse.tags import Array, Role
from rei_tocc.parse.words import Word

_TOPIC_WORDS = 120
"""The topic is represented by this many of the latest content words."""


def content_words(words: Iterable[Word]) -> list[str]:
    """Returns the content words, without proper names and empty nouns such as "thing"."""
    empty = lang.word_class("empty_nouns")
    return [
        w.lower
        for w in words
        if lang.has_content(w.lower) and not w.proper and w.lower not in empty
    ]


@lru_cache(maxsize=4096)
def associated_words(name: str) -> tuple[str, ...]:
    """Returns the words of a name, and of its synonyms, broader terms and associations."""
    entry = things.look_up(name)
    texts = [
        spoken(name),
        *((*entry.synonyms, *entry.broader, *entry.associations) if entry else ()),
    ]
    return tuple(dict.fromkeys(" ".join(texts).split()))


class Meanings:
    """Holds the candidates' embeddings, and how well each fits the dialogue as a whole."""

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
        similarity = np.sort(self._similarity(distinct), axis=1)
        # A word that is associated with every candidate is no evidence for any.
        links = np.maximum(self._association(distinct) - 0.6, 0)
        links /= links.sum(0) + 0.4
        subject = model.embed(topic).sum(0) / max(len(topic), 1) @ knowledge.topic_map
        self._topic = [
            *(_relative(4 * column) for column in (similarity[:, -1], similarity[:, -4:].mean(1))),
            _relative(16 * similarity.mean(1)),
            _relative(links.sum(1)),
            _relative(8 * self._vectors @ subject),
            _relative(knowledge.topics.lifts(names, map(lang.stem, distinct)) / 6),
            _relative(knowledge.topics.lifts(names, set(map(lang.stem, opening))) / 4),
            np.array([[knowledge.topics.knows(name)] for name in names], np.float32),
        ]

    def of(self, phrase: Phrase, frame: Frame) -> Array:
        """Returns a row of semantic cues for each candidate."""
        inside, turn = content_words(phrase.words), self._turns[phrase.turn]
        skipped = lang.word_class("determiners")
        text = " ".join(word.lower for word in phrase.words if word.lower not in skipped)
        verb = content_words(frame.verb)
        beside = [w for w in content_words(turn[frame.start : frame.end]) if w not in inside + verb]
        nearby = [word for words in self._turns[-3:-1] for word in content_words(words)]
        nearby = (nearby + content_words(turn[: frame.start]))[-10:] + content_words(
            turn[frame.end :]
        )[:6]
        # A state such as "chilled" says what is to be done, more than which thing is meant.
        informative = [word for word in inside if word not in lang.word_class("states")] or inside
        linked, stems = self._association(informative), [lang.stem(word) for word in informative]
        names, knowledge = self._names, self._knowledge
        columns = (
            4 * self._similarity([text] if inside else [])[:, 0],
            4 * self._similarity(informative).max(1),
            *(3 * column for column in (linked.mean(1), linked.min(1), linked.max(1))),
            knowledge.names.lifts(names, stems[-1:]) / 3,
            knowledge.names.lifts(names, stems) / 3,
            knowledge.descriptions.lifts(names, stems) / 3,
            4 * self._similarity(verb).max(1),
            3 * self._association(verb).max(1),
            4 * self._similarity(beside).max(1),
            3 * self._association(beside).max(1),
            3 * np.sort(self._association(nearby), axis=1)[:, -2:].mean(1),
        )
        suits = knowledge.affordances.scores(
            request_vector(phrase, frame, self._model), self._vectors
        )
        suits = (suits / 2).clip(-2, 2) * (phrase.role is Role.TARGET)
        absolute = np.stack([columns[0] - 1.5, columns[2] - 1.5, suits], 1)
        return np.concatenate([absolute, *map(_relative, (*columns, suits)), *self._topic], 1)

    def _similarity(self, phrases: Sequence[str]) -> Array:
        """Returns the cosine of each name with each phrase, or a column of zeros for none."""
        if not phrases:
            return np.zeros((len(self._names), 1), np.float32)
        return self._vectors @ self._model.embed(phrases).T

    def _association(self, words: Sequence[str]) -> Array:
        """Returns the best cosine of each candidate's associated words with each of `words`."""
        if not words:
            return np.zeros((len(self._names), 1), np.float32)
        similarity = self._bag_vectors @ self._model.embed(words).T
        return np.maximum.reduceat(similarity[self._bag_rows], self._bag_starts)


def _relative(column: Array) -> Array:
    """Returns two columns: each value minus the mean, and minus the best of the other values."""
    ranked = np.sort(column)
    rival = np.where(column == ranked[-1], ranked[-2:][0], ranked[-1])
    both: Array = np.stack([column - column.mean(), column - rival], 1)
    return both.clip(-4, 4)
