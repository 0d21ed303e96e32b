"""The cues that bear on what an expression means, as numbers. A small network weighs them.

They cover the whole dialogue, however long, at a cost that is linear in words and in things.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from rei_core import canonical_type, known_types, spoken
from rei_tocc.grounded.case import ROLES, Case, Expression
from rei_tocc.grounded.encoder import Encoder
from rei_tocc.grounded.mentions import Match, Mention
from rei_tocc.grounded.priors import Priors
from rei_tocc.grounded.reader import EXCLUDED
from rei_tocc.grounded.words import (
    DETERMINERS,
    NEGATIONS,
    ORDINALS,
    PLURALS,
    PREPOSITIONS,
    PRONOUNS,
    Span,
)

Array = NDArray[np.float32]

_TOPIC_WORDS = 120
"""How many of the latest content words stand for the topic."""
_NEAR = 9
_BACKWARD = frozenset(("other", "before", "earlier", "previous", "originally", "original", "asked"))
_OF_THING, _OF_MENTIONS, _OF_EXPRESSION = 13, 43, 20
SIZE = _OF_THING + _OF_MENTIONS + _OF_EXPRESSION


class Weigher(nn.Module):
    """From cues to log-probabilities of each thing, `AS_SAID` and `UNKNOWN`."""

    def __init__(self, width: int = 64) -> None:
        super().__init__()
        self.alone = nn.Sequential(nn.Linear(SIZE, width), nn.GELU(), nn.Dropout(0.15))
        self.among = nn.Sequential(nn.Linear(2 * width, width), nn.GELU(), nn.Linear(width, 1))
        self.special = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, 2))

    def forward(self, cues: Tensor, has_name: Tensor) -> Tensor:
        alone = self.alone(cues)
        rivals = alone.masked_fill(~has_name[..., None], EXCLUDED).amax(1)
        scores = self.among(torch.cat([alone, rivals[:, None].expand_as(alone)], -1))[..., 0]
        scores = scores.masked_fill(~has_name, EXCLUDED)
        return torch.cat([scores, self.special(rivals)], -1).log_softmax(-1)


class Cues:
    """The cues of one case and request, for any of its expressions."""

    def __init__(self, case: Case, request: Span, encoder: Encoder, priors: Priors) -> None:
        self._case, self._request, self._encoder, self._priors = case, request, encoder, priors
        self._words = case.transcript.words
        self._names = self._embed([spoken(name) for name in case.names])
        self._by_thing: dict[int, list[Mention]] = defaultdict(list)
        for mention in case.mentions:
            self._by_thing[mention.thing].append(mention)
        # A word such as "table" tells less of each table, the more tables there are.
        named = {mention.span for mention in case.mentions if mention.match >= Match.SYNONYM}
        self._solid = [
            mention
            for mention in case.mentions
            if not mention.proper
            and mention.match >= (Match.SYNONYM if mention.span in named else Match.HEAD)
        ]
        self._telling = [i for i, word in enumerate(self._words) if word.has_content]
        self._vectors = encoder.embed([self._words[index].text for index in self._telling])
        topic = self._content(0, len(self._words))[-_TOPIC_WORDS:]
        likeness = np.sort(self._likeness(list(dict.fromkeys(topic))), axis=1)
        self._topic = [likeness[:, -1], likeness[:, -4:].mean(1), likeness.mean(1)]

    def of(self, expression: Expression) -> Tensor:
        """A row of cues for each thing."""
        span = expression.span or (self._request[1], self._request[1])
        table = np.zeros((len(self._names), SIZE), np.float32)
        table[:, :_OF_THING] = np.stack(self._of_things(expression, span), 1)
        earlier = [m.thing for m in self._solid if m.span[1] <= span[0]]
        orders = (
            list(dict.fromkeys(earlier)),
            list(dict.fromkeys(reversed(earlier))),
            list(dict.fromkeys(m.thing for m in reversed(self._solid) if m.span[0] >= span[1])),
            self._options(),
        )
        ranks = [{thing: rank for rank, thing in enumerate(order)} for order in orders]
        counted = self._counted(span, orders[0], orders[3])
        solid = set(self._solid)
        said = self._echoes(self._content(*span) or self._content(*self._request)[:1])
        for thing, mentions in self._by_thing.items():
            row = [float(order.get(thing) == rank) for order in ranks for rank in range(3)]
            row += [float(thing == counted), *self._of_mentions(mentions, solid, span, said)]
            table[thing, _OF_THING:-_OF_EXPRESSION] = row
        table[:, -_OF_EXPRESSION:] = self._of_expression(expression, span, len(orders[0]))
        return torch.from_numpy(table)

    def _of_things(self, expression: Expression, span: Span) -> list[Array]:
        """What a thing's name means, beside the expression, the request and the topic."""
        inside = self._content(*span)
        phrase = " ".join(w for w in self._case.transcript.lower(span) if w not in DETERMINERS)
        whole = self._likeness([phrase] if inside else [])[:, 0]
        around = self._content(self._request[0], span[0]) + self._content(span[1], self._request[1])
        names = self._case.names
        flags = [known_types().get(canonical_type(name)) for name in names]
        plain = [
            [self._priors.of_role(expression.role, name) / 4 for name in names],
            [0 if f is None else 2 * ("pickupable" in f) - 1 for f in flags],
            [0 if f is None else 2 * ("receptacle" in f) - 1 for f in flags],
            [name.lower().endswith("s") and not name.lower().endswith("ss") for name in names],
        ]
        similar = [whole, self._likeness(inside).max(1), *self._topic]
        return [
            *(np.asarray(column, np.float32) for column in plain),
            *(4 * (column - np.median(column)) for column in similar),
            *(4 * (column - column.max()) for column in similar[:2]),
            4 * self._likeness(around[:1])[:, 0],
            4 * self._likeness(around).max(1),
        ]

    def _of_mentions(
        self, mentions: Sequence[Mention], solid: set[Mention], span: Span, said: Array
    ) -> list[float]:
        """Where, how often and in which company a thing is named."""
        transcript, words = self._case.transcript, self._words
        here, last = words[span[1] - 1].turn, len(transcript.turns) - 1
        inside = [m.match for m in mentions if m.within(span)]
        earlier = [m for m in mentions if m.span[1] <= span[0]]
        before = [m for m in earlier if m in solid]
        after = [m for m in mentions if m.span[0] >= self._request[1] and not m.proper]
        turns = {words[m.span[0]].turn for m in before}
        humans = sum(transcript.human[turn] for turn in turns)
        placed = [self._follows(m, PREPOSITIONS) for m in before]
        answer = [m for m in after if words[m.span[0]].turn == last]
        return [
            *(float(max(inside, default=-1) == match) for match in Match),
            max((m.match + 1 for m in earlier if not m.proper), default=0) / 4,
            float(any(m.proper for m in mentions)),
            float(bool(before)),
            math.log1p(humans),
            math.log1p(len(turns) - humans),
            humans / sum(transcript.human[: here + 1]) if humans else 0.0,
            float(0 in turns),
            float(here in turns),
            1 / (1 + here - max(turns)) if turns else 0.0,
            1 / math.log(2 + span[0] - before[-1].span[1]) if before else 0.0,
            float(any(placed[-1:])),
            float(any(placed[:1])),
            float(bool(placed) and all(placed)),
            float(any(self._follows(m, DETERMINERS, 2) for m in before)),
            float(any(self._negated(m) for m in before[-1:])),
            float(
                any(m.within(self._request) and not m.within(span) for m in mentions if m in solid)
            ),
            float(any(words[m.span[1] - 1].text.endswith("s") for m in before)),
            *self._company(before[-3:], said),
            max((m.match + 1 for m in after), default=0) / 4,
            max((m.match + 1 for m in answer), default=0) / 4,
            float(any(self._negated(m) for m in after[-1:])),
            float(any(self._negated(m) for m in answer)),
            float(any(self._follows(m, PREPOSITIONS) for m in after[-1:])),
            float(any(transcript.human[words[m.span[0]].turn] for m in after)),
            float(any(not transcript.human[words[m.span[0]].turn] for m in after)),
        ]

    def _echoes(self, said: Sequence[str]) -> Array:
        """For each word of the dialogue, how like it is to the likest of these."""
        echoes = np.zeros(len(self._words), np.float32)
        if said:
            echoes[self._telling] = (self._vectors @ self._encoder.embed(said).T).amax(1).numpy()
        return echoes

    def _company(self, mentions: Sequence[Mention], said: Array) -> list[float]:
        """How like the expression's words are those near a mention: "stained" and "gravy"."""
        best = [0.0, 0.0]
        for mention in mentions:
            start, end = mention.span
            sentence = self._words[start].sentence
            for index in range(max(start - _NEAR, 0), min(end + _NEAR, self._request[0])):
                if not start <= index < end:
                    like = float(said[index])
                    apart = start - index if index < start else index + 1 - end
                    best[0] = max(best[0], like * (self._words[index].sentence == sentence))
                    best[1] = max(best[1], like * (1 - apart / (2 * _NEAR)))
        return [2 * value for value in best]

    def _of_expression(self, expression: Expression, span: Span, named: int) -> list[float]:
        transcript = self._case.transcript
        said, pending = set(transcript.lower(span)), set(transcript.lower(transcript.turns[-1]))
        revised = self._request[1] <= transcript.turns[-1][0]
        return [
            *(float(expression.role == role) for role in ROLES),
            float(expression.span is None),
            float(bool(said) and said <= PRONOUNS),
            float(bool(said & PLURALS)),
            float(bool(said & {"one", "ones"})),
            float(bool(said & {"there", "where"})),
            float(bool((pending if revised else said) & ORDINALS.keys())),
            float(bool(pending & _BACKWARD)),
            math.log1p(len(self._content(*span))),
            float(revised),
            float(revised and bool(pending & NEGATIONS)),
            float(not transcript.human[self._words[self._request[0]].turn]),
            float(not all(transcript.human)),
            math.log(len(self._words) / len(transcript.turns)) / 2,
            math.log(min(len(transcript.turns), 10)),
            math.log1p(min(named, 8)),
        ]

    def _options(self) -> list[int]:
        """The things in the robot's latest turn, if that came after the request."""
        transcript = self._case.transcript
        for turn in reversed(range(self._words[self._request[0]].turn + 1, len(transcript.turns))):
            if not transcript.human[turn]:
                span = transcript.turns[turn]
                return list(dict.fromkeys(m.thing for m in self._solid if m.within(span)))
        return []

    def _counted(self, span: Span, earlier: Sequence[int], options: Sequence[int]) -> int | None:
        """The thing that "the second" or "the former" would pick out."""
        transcript = self._case.transcript
        listed, said = (options, transcript.turns[-1]) if options else (earlier, span)
        places = (ORDINALS[word] for word in transcript.lower(said) if word in ORDINALS)
        return next((listed[place] for place in places if listed and place < len(listed)), None)

    def _follows(self, mention: Mention, kind: frozenset[str], reach: int = 3) -> bool:
        """Whether a word of this kind leads into the mention's noun phrase."""
        start = mention.span[0]
        for word in reversed(self._words[max(start - reach, 0) : start]):
            if word.sentence != self._words[start].sentence or word.text == ",":
                break
            if word.text in kind:
                return True
        return False

    def _negated(self, mention: Mention) -> bool:
        return self._follows(mention, NEGATIONS - {"no"}, 4)

    def _content(self, start: int, end: int) -> list[str]:
        return [
            word.text for word in self._words[start:end] if word.has_content and not word.proper
        ]

    def _embed(self, phrases: Sequence[str]) -> Array:
        return self._encoder.embed(phrases).numpy()

    def _likeness(self, phrases: Sequence[str]) -> Array:
        """Each thing by each phrase. With no phrase, one column of zeros."""
        if not phrases:
            return np.zeros((len(self._names), 1), np.float32)
        return (torch.from_numpy(self._names) @ self._encoder.embed(phrases).T).numpy()
