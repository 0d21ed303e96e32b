"""Computes the ranker's input features, called cues: one row of numbers for each candidate.

The cues cover the whole dialogue, however long, at a cost that is linear in words and in
candidates. The ranker was trained on exactly these columns, so any change to their order or scale
needs a new model.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from rei_core import spoken
from rei_tocc import lang
from rei_tocc.ground.discourse import Discourse, Use
from rei_tocc.ground.knowledge import Knowledge
from rei_tocc.ground.meaning import Meanings, content_words
from rei_tocc.ground.mentions import Match, Mention
from rei_tocc.ground.salience import salience_cues
from rei_tocc.ground.topics import Topics, follows
from rei_tocc.lang import things
from rei_tocc.model import Model
from rei_tocc.parse.frames import Frame, Phrase
from rei_tocc.parse.tags import VERB_CLASSES, Act, Array, Role

_KINDS = ("item", "in", "on", "fixed", "room", "animal")
_ROLES = (Role.TARGET, Role.DESTINATION, Role.SOURCE, Role.TOOL, Role.LANDMARK, Role.CONTENTS)
_PHRASE_CLASSES = (
    "plurals",
    "pro_forms",
    "place_adverbs",
    "indefinites",
    "backward",
    "contrast",
    "empty_nouns",
)
_ORDERING = (Act.REQUEST, Act.REPLACEMENT, Act.CORRECTION, Act.ADDITION, Act.ANSWER, Act.OFFER)
_CONTEXT_WORDS = 9
"""This many words on each side of a mention count as its context."""


class Cues:
    """Computes the cues of any phrase in the last turn of one discourse."""

    def __init__(self, discourse: Discourse, model: Model, knowledge: Knowledge) -> None:
        self._discourse, self._model, self._knowledge = discourse, model, knowledge
        self._turns, self._names = discourse.turns, discourse.candidates
        self._by_thing: dict[str, list[Mention]] = defaultdict(list)
        for mention in discourse.mentions:
            self._by_thing[mention.thing].append(mention)
        # Keep only reliable mentions. If the scene has a "table", that word does not also count as
        # a mention of its coffee table.
        named = {m.place for m in discourse.mentions if m.match >= Match.SYNONYM}
        self._reliable = [
            m
            for m in discourse.mentions
            if not m.proper and m.match >= (Match.SYNONYM if m.place in named else Match.HEAD)
        ]

    @cached_property
    def _meanings(self) -> Meanings:
        return Meanings(self._names, self._turns, self._model, self._knowledge)

    @cached_property
    def _topics(self) -> Topics:
        return Topics(self._turns, self._reliable)

    def of(self, phrase: Phrase, frame: Frame) -> Array:
        """Returns a matrix with a row for each of the discourse's candidates, in their order."""
        place = (phrase.turn, phrase.start)
        earlier = [m for m in self._reliable if m.place < place]
        uses = sorted((u for u in self._discourse.uses if u.place < place), key=lambda u: u.place)
        phrase_vectors = self._model.embed(content_words(phrase.words) or content_words(frame.verb))
        reliable = set(self._reliable)
        unmentioned = self._of_mentions([], reliable, [], phrase, frame, phrase_vectors)
        mentioned = np.tile(np.array(unmentioned, np.float32), (len(self._names), 1))
        for row, name in enumerate(self._names):
            own = [use for use in uses if use.thing == name]
            if own or self._by_thing.get(name):
                mentioned[row] = self._of_mentions(
                    self._by_thing[name], reliable, own, phrase, frame, phrase_vectors
                )
        shared = self._of_phrase(phrase, frame, len({m.thing for m in earlier}))
        columns = [
            self._of_things(phrase),
            self._meanings.of(phrase, frame),
            self._ranks(phrase, earlier, uses),
            mentioned,
            self._of_remarks(phrase, frame),
            salience_cues(self._discourse, phrase, frame, earlier, uses),
            np.tile(np.array(shared, np.float32), (len(self._names), 1)),
        ]
        return np.concatenate(columns, 1, dtype=np.float32)

    def _of_things(self, phrase: Phrase) -> Array:
        """Returns the cues about each candidate itself, such as its lexicon kind and usual role."""
        priors = self._knowledge.priors
        role = "destination" if phrase.role is Role.DESTINATION else "target"
        rows = [
            [
                *(things.kind_of(name) == kind for kind in _KINDS),
                name in self._discourse.listed or not self._discourse.listed,
                lang.is_plural(spoken(name)),
                priors.of_role(role, name) / 4,
                priors.of_role("container", name) / 4,
            ]
            for name in self._names
        ]
        return np.array(rows, np.float32)

    def _ranks(self, phrase: Phrase, earlier: Sequence[Mention], uses: Sequence[Use]) -> Array:
        """Marks which candidates come first, second and third in each of several orderings.

        Examples are the order of first mention, of latest mention, and of latest use as a target.
        """
        latest = uses[::-1]
        ordered = [use for use in latest if use.act in _ORDERING]
        first_named = _distinct(earlier)
        ordinals = lang.table("words")["ordinals"]
        counted = [ordinals[word.lower] for word in phrase.core if word.lower in ordinals]
        in_one_turn = _distinct(m for m in earlier if m.turn == earlier[-1].turn)
        topics = [m for m in self._topics.subjects if m.place < (phrase.turn, phrase.start)]
        raised = _distinct(m for m in topics if self._discourse.human[m.turn])
        # In "put the pan back there", the place is likely one that was named while the pan was the
        # topic.
        handled = _distinct(
            use for use in latest if use.turn == phrase.turn and use.role is Role.TARGET
        )
        places = [
            m for name in handled[:1] for m in self._topics.places[name] if m.turn < phrase.turn
        ]
        orders = (
            raised,
            raised[::-1],
            _distinct(topics[::-1]),
            _distinct(m for m in topics[::-1] if m.turn < phrase.turn),
            _distinct(places),
            _distinct(places[::-1]),
            first_named,
            _distinct(earlier[::-1]),
            in_one_turn,
            _distinct(m for m in earlier[::-1] if self._discourse.human[m.turn]),
            _distinct(m for m in earlier[::-1] if not self._follows(m, "prepositions")),
            _distinct(m for m in self._reliable if m.place >= (phrase.turn, phrase.end)),
            _distinct(use for use in ordered if use.role is Role.TARGET),
            _distinct(use for use in ordered if use.role is Role.DESTINATION),
            _distinct(use for use in latest if use.turn == phrase.turn),
            [
                names[n]
                for n in counted
                for names in (in_one_turn, first_named, raised)
                if names and n < len(names)
            ],
        )
        rows = {name: row for row, name in enumerate(self._names)}
        table = np.zeros((len(rows), len(orders), 3), np.float32)
        for column, order in enumerate(orders):
            for rank, name in enumerate(order[:3]):
                if name in rows:
                    table[rows[name], column, rank] = 1
        return table.reshape(len(rows), -1)

    def _of_remarks(self, phrase: Phrase, frame: Frame) -> Array:
        """Compares the phrase and its verb with the words that were said about each candidate."""
        table = np.zeros((len(self._names), 6), np.float32)
        asked = content_words(phrase.words)
        vectors = [self._model.embed(words) for words in (asked, content_words(frame.verb))]
        stems = set(map(lang.stem, asked))
        for row, name in enumerate(self._names):
            remarks = [
                r
                for r in self._topics.remarks.get(name, ())
                if r.place < (phrase.turn, frame.start)
            ][-30:]
            if not remarks:
                continue
            remark_vectors, denied = (
                self._model.embed([r.word for r in remarks]),
                np.array([r.denied for r in remarks]),
            )
            by_phrase, by_verb = (remark_vectors @ vector.T for vector in vectors)
            held = by_phrase[~denied].max(0, initial=0)
            table[row] = (
                3 * held.max(initial=0),
                3 * held.sum() / max(len(held), 1),
                3 * by_phrase[denied].max(initial=0),
                3 * by_verb[~denied].max(initial=0),
                2 * any(lang.stem(r.word) in stems and not r.denied for r in remarks),
                denied[-1],
            )
        return np.concatenate([table, table[:, :4] - table[:, :4].max(0)], 1)

    def _of_mentions(
        self,
        mentions: Sequence[Mention],
        reliable: set[Mention],
        uses: Sequence[Use],
        phrase: Phrase,
        frame: Frame,
        phrase_vectors: Array,
    ) -> list[float]:
        """Describes where, how often, in which role and among which words a candidate was named."""
        human, here = self._discourse.human, phrase.turn
        now = [m for m in mentions if m.turn == here]
        inside = [m for m in now if phrase.start <= m.start < phrase.end]
        head = [m.match for m in inside if m.end == phrase.core[-1].index + 1]
        earlier = [m for m in mentions if m.place < (here, phrase.start)]
        before = [m for m in earlier if m in reliable]
        turns = {m.turn for m in before}
        humans = sum(human[turn] for turn in turns)
        placed = [self._follows(m, "prepositions") for m in before]
        loose = {
            self._turns[m.turn][m.end - 1].lower
            for m in earlier
            if m not in reliable and not m.proper
        }
        last, sentence = uses[-1:], self._turns[here][frame.start].sentence
        gap = (
            sum(map(len, self._turns[before[-1].turn : here])) + phrase.start - before[-1].end
            if before
            else 0
        )
        return [
            *(max(head, default=-1) == match for match in Match),
            any(m in reliable for m in inside) and not head,
            max((m.match + 1 for m in earlier if not m.proper), default=0) / 4,
            math.log1p(len(loose)),
            any(m.proper for m in mentions),
            bool(before),
            math.log1p(humans),
            math.log1p(len(turns) - humans),
            humans / sum(human[: here + 1]) if humans else 0,
            0 in turns,
            here in turns,
            1 / (1 + here - max(turns)) if turns else 0,
            1 / math.log(2 + max(gap, 0)) if before else 0,
            any(placed[-1:]),
            any(placed[:1]),
            bool(placed) and all(placed),
            any(self._follows(m, "determiners", 2) for m in before),
            any(self._follows(m, "negations", 4) for m in before[-1:]),
            any(lang.is_plural(self._turns[m.turn][m.end - 1].lower) for m in before[-1:]),
            any(
                frame.start <= m.start < frame.end and m not in inside for m in now if m in reliable
            ),
            any(m.start >= frame.end for m in now if m in reliable),
            *(any(use.role is role for use in last) for role in _ROLES),
            *(
                any(use.act is act for use in last)
                for act in (Act.QUESTION, Act.PROHIBITION, Act.CONDITION, Act.STATEMENT)
            ),
            any(use.role is Role.EXCLUDED for use in last),
            any(use.turn == here and use.start >= frame.start for use in last),
            any(
                u.turn == here and self._turns[here][u.start - 1].sentence == sentence for u in last
            ),
            1 / (1 + here - last[0].turn) if last else 0,
            *self._context_similarity(before[-3:], phrase_vectors, phrase, frame),
        ]

    def _context_similarity(
        self, mentions: Sequence[Mention], phrase_vectors: Array, phrase: Phrase, frame: Frame
    ) -> list[float]:
        """Measures how similar the words near the mentions are to the phrase.

        For example, "gravy" near a mention of the shirt supports the shirt for "the stained one".
        """
        best = [0.0] * 4
        stems = {lang.stem(word) for word in content_words(phrase.words)}
        for mention in mentions if len(phrase_vectors) else ():
            words = self._turns[mention.turn][
                : frame.start if mention.turn == phrase.turn else None
            ]
            words = words[max(mention.start - _CONTEXT_WORDS, 0) : mention.end + _CONTEXT_WORDS]
            near = [
                w
                for w in words
                if content_words([w]) and not mention.start <= w.index < mention.end
            ]
            similarity = (self._model.embed([w.lower for w in near]) @ phrase_vectors.T).max(
                1, initial=0
            )
            rivals = [
                m.start
                for m in self._reliable
                if m.turn == mention.turn and m.start != mention.start
            ]
            for word, cosine in zip(near, similarity.tolist(), strict=True):
                apart = abs(word.index - mention.start)
                nearest = all(abs(word.index - start) >= apart for start in rivals)
                same = word.sentence == self._turns[mention.turn][mention.start].sentence
                exact = lang.stem(word.lower) in stems
                found = (
                    cosine * same,
                    cosine * (1 - apart / (2 * _CONTEXT_WORDS)),
                    cosine * nearest,
                    exact / (2 - nearest),
                )
                best = [max(pair) for pair in zip(best, found, strict=True)]
        return [2 * value for value in best]

    def _of_phrase(self, phrase: Phrase, frame: Frame, named: int) -> list[float]:
        """Returns the cues about the phrase and the dialogue, which all candidates share."""
        texts, human = {word.lower for word in phrase.words}, self._discourse.human
        before = self._turns[phrase.turn][phrase.start - 1].lower if phrase.start else ""
        return [
            *(phrase.role is role for role in _ROLES),
            *(not texts.isdisjoint(lang.word_class(name)) for name in _PHRASE_CLASSES),
            *(frame.action == name for name in VERB_CLASSES),
            not texts,
            any(
                w.lower in lang.word_class("backward")
                for w in self._turns[phrase.turn][: phrase.start]
            ),
            bool(texts) and texts <= lang.word_class("pronouns"),
            bool(texts) and texts <= lang.word_class("demonstratives"),
            bool(phrase.core) and lang.is_plural(phrase.core[-1].lower),
            bool(phrase.relative),
            before in lang.word_class("in"),
            before in lang.word_class("on"),
            any(other.role is Role.DESTINATION for other in frame.phrases),
            frame.act is Act.CONDITION,
            math.log1p(len(content_words(phrase.words))),
            not all(human),
            math.log(sum(map(len, self._turns)) / len(self._turns)) / 2,
            math.log(min(len(self._turns), 6)),
            math.log1p(min(named, 8)),
        ]

    def _follows(self, mention: Mention, word_class: str, reach: int = 3) -> bool:
        return follows(self._turns[mention.turn], mention, word_class, reach)


def _distinct(found: Iterable[Mention | Use]) -> list[str]:
    return list(dict.fromkeys(one.thing for one in found))
