"""One dialogue as the reader and the weigher understand it."""

import math
from functools import cached_property

import torch
from torch import Tensor

from rei_tocc.grounded.batch import Batch, encode
from rei_tocc.grounded.case import ACTS, GOAL_ROLES, ROLES, TASKS, Case, Expression
from rei_tocc.grounded.cues import Cues
from rei_tocc.grounded.reader import BEGINS, OUTSIDE
from rei_tocc.grounded.weights import Weights
from rei_tocc.grounded.words import Span

_FLOOR = math.log(1e-5)
"""Neither scorer can rule a thing out alone."""


class Parse:
    """`request` takes the place of the reader's own, for training."""

    def __init__(self, case: Case, weights: Weights, request: Span | None = None) -> None:
        self.case, self._weights, self.priors = case, weights, weights.priors
        self._encoded = encode(case, weights.encoder)
        self._batch = Batch([self._encoded], weights.encoder)
        self._reading = reading = weights.reader(self._batch)
        self.acts = dict(zip(ACTS, reading.act[0].softmax(-1).tolist(), strict=True))
        self.tasks = dict(zip(TASKS, reading.task[0].softmax(-1).tolist(), strict=True))
        self.sliced = bool(reading.sliced[0] > 0)
        self.request = request or self._best_run(reading.request[0].tolist())

    @cached_property
    def request_confidence(self) -> float:
        chances = self._reading.request[0].sigmoid()[self._encoded.mask(self.request).bool()]
        return float(chances.topk((len(chances) + 1) // 2).values.mean())

    @cached_property
    def expressions(self) -> list[Expression]:
        first, spans = self._encoded.first, list[list[int]]()
        boundaries = self._reading.boundary[0].argmax(-1).tolist()
        # A name is never split between two expressions.
        joined = {
            i for m in self.case.mentions_in(self.request) for i in range(m.span[0] + 1, m.span[1])
        }
        for index in range(*self.request):
            follows = bool(spans) and spans[-1][1] == index
            tag = boundaries[index - first]
            if follows and (index in joined or tag not in (OUTSIDE, BEGINS)):
                spans[-1][1] += 1
            elif tag != OUTSIDE:
                start = index
                while start in joined:
                    start -= 1
                spans.append([start, index + 1])
        roles = self._reading.role[0]
        return [
            Expression((start, end), ROLES[int(roles[start - first : end - first].sum(0).argmax())])
            for start, end in spans
        ]

    @cached_property
    def things_named(self) -> list[str]:
        """The runs of words that look like the name of a thing."""
        transcript, runs = self.case.transcript, list[list[int]]()
        for index, logit in enumerate(self._reading.thing[0].tolist(), start=self._encoded.first):
            word = transcript.words[index]
            if logit > 0 and word.has_content:
                if runs and runs[-1][1] == index and transcript.words[index - 1].turn == word.turn:
                    runs[-1][1] += 1
                else:
                    runs.append([index, index + 1])
        return [transcript.text((start, end)).lower() for start, end in runs]

    def scores(self, expression: Expression, in_goal: bool) -> tuple[Tensor, Tensor]:
        """The reader's and the weigher's log-probabilities. For a goal, the role is read too."""
        span = self._encoded.mask(expression.span)[None, None]
        rows = self._weights.reader.score(self._batch, self._reading, span)[0]
        chosen = [-1] * (expression.span is not None)
        if in_goal:
            chosen.append(GOAL_ROLES.index(expression.role))
        cues = self._cues.of(expression)[None]
        weighed = self._weights.weigher(cues, torch.ones(cues.shape[:2], dtype=torch.bool))[0]
        return rows[chosen].mean(0).clamp(min=_FLOOR), weighed.clamp(min=_FLOOR)

    def log_probabilities(self, expression: Expression, in_goal: bool) -> Tensor:
        """Of each thing, `AS_SAID` and `UNKNOWN`."""
        mixed: Tensor = self._weights.mixer(
            *self.scores(expression, in_goal), torch.tensor(in_goal)
        )
        return mixed

    def kinship(self, span: Span) -> list[float]:
        """How like these words are to each thing's name, up to 1."""
        words = (word.text for word in self.case.transcript.words[slice(*span)] if word.has_content)
        likeness = self._batch.names[0] @ self._weights.encoder.embed([" ".join(words)]).T
        return likeness.flatten().tolist()[: len(self.case.names)]

    @cached_property
    def _cues(self) -> Cues:
        return Cues(self.case, self.request, self._weights.encoder, self._weights.priors)

    def _best_run(self, logits: list[float]) -> Span:
        """The run of words within one turn whose logits have the greatest sum."""
        words, first = self.case.transcript.words, self._encoded.first
        best, start, total = (-math.inf, (0, 0)), first, 0.0
        for index, logit in enumerate(logits, start=first):
            if total <= 0 or words[index].turn != words[start].turn:
                start, total = index, 0.0
            total += logit
            best = max(best, (total, (start, index + 1)))
        return best[1]
