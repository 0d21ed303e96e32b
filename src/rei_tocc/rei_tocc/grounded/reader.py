"""The reader: a fine-tuned copy of the encoder that reads a dialogue once.

It tells what the last turn is, marks the request and its expressions, and scores the things on
offer by what they mean and by pointing at their mentions. No weight belongs to any one thing, so
the vocabulary is open.
"""

import copy
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from rei_tocc.grounded.batch import MENTION_KINDS, TURN_AGES, Batch
from rei_tocc.grounded.case import ACTS, GOAL_ROLES, ROLES, TASKS
from rei_tocc.grounded.encoder import Encoder

OUTSIDE, BEGINS, INSIDE = range(3)
EXCLUDED = -1e4
_POINTER = 96
_SHARPNESS = 20.0


@dataclass(frozen=True)
class Reading:
    """Logits for each case of a batch and, from `request` on, for each of its words."""

    act: Tensor
    task: Tensor
    sliced: Tensor
    request: Tensor
    thing: Tensor
    boundary: Tensor
    role: Tensor
    vectors: Tensor


class Reader(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        # The word vectors stay the encoder's own, so they are neither copied nor shipped.
        shared = encoder.model.embeddings
        self.body = copy.deepcopy(
            encoder.model, {id(shared.word_embeddings): shared.word_embeddings}
        )
        self.body.encoder.requires_grad_(True)
        size = self.body.config.hidden_size
        self.turn = nn.Embedding(2 * TURN_AGES, size)
        self.mark = nn.Embedding(1 + MENTION_KINDS, size)
        self.pools = nn.Linear(size, 2 + len(GOAL_ROLES))
        self.act = nn.Linear(2 * size, len(ACTS))
        self.task = nn.Linear(2 * size, len(TASKS) + 1)
        self.tags = nn.Linear(size, 2 + 3 + len(ROLES))
        self.slot = nn.Embedding(1 + len(GOAL_ROLES), size)
        self.mix = nn.Sequential(nn.Linear(size, size), nn.GELU(), nn.Linear(size, size))
        self.name = nn.Sequential(nn.Linear(size, size), nn.GELU(), nn.Linear(size, size))
        self.query = nn.Linear(size, _POINTER)
        self.key = nn.Linear(size, _POINTER)
        self.kind = nn.Embedding(2 * MENTION_KINDS, 1)
        self.special = nn.Linear(size, 2)
        # Starting from zero, these leave the encoder's own sense of similarity as it is.
        for layer in (self.turn, self.mark, self.slot, self.kind, self.mix[2], self.name[2]):
            for parameter in layer.parameters():
                nn.init.zeros_(parameter)

    def forward(self, batch: Batch, half_precision: bool = False) -> Reading:
        ids, turns, marks = batch.pieces.unbind(-1)
        inputs = self.body.embeddings.word_embeddings(ids) + self.turn(turns) + self.mark(marks)
        with torch.autocast("cpu", enabled=half_precision):
            hidden = self.body(inputs_embeds=inputs, attention_mask=batch.has_piece)[0].float()
        words = hidden.gather(1, batch.words[..., None].expand(-1, -1, hidden.shape[-1]))
        pooled = self._attention(words, batch)[:, :2] @ words
        act, task = (torch.cat([hidden[:, 0], pooled[:, index]], -1) for index in range(2))
        task, sliced = self.task(task).float().split([len(TASKS), 1], -1)
        request, thing, boundary, role = self.tags(words).float().split([1, 1, 3, len(ROLES)], -1)
        act = self.act(act).float()
        return Reading(
            act, task, sliced[..., 0], request[..., 0], thing[..., 0], boundary, role, words
        )

    def score(self, batch: Batch, reading: Reading, spans: Tensor) -> Tensor:
        """Log-probabilities of each thing, `AS_SAID` and `UNKNOWN`.

        There is a row for each goal role, found by attention, and then for each mask in `spans`.
        """
        words, roles = reading.vectors, len(GOAL_ROLES)
        means = spans / spans.sum(-1, keepdim=True).clamp(min=1)
        weights = torch.cat([self._attention(words, batch)[:, 2:], means], 1)
        slots = weights @ words + self.slot(torch.arange(weights.shape[1]).clamp(max=roles))
        slots = slots + self.mix(slots)
        names = nn.functional.normalize(batch.names + self.name(batch.names), dim=-1)
        meaning = _SHARPNESS * nn.functional.normalize(slots, dim=-1) @ names.mT

        at, things, kinds = (
            part[:, None].expand(-1, len(slots[0]), -1) for part in batch.mentions.unbind(-1)
        )
        pointed = (self.query(slots) @ self.key(words).mT / _POINTER**0.5).gather(2, at)
        inside = weights.gather(2, at) / weights.amax(-1, keepdim=True).clamp(min=1e-6)
        bias = self.kind(kinds)[..., 0] + inside * (1 + self.kind(kinds + MENTION_KINDS)[..., 0])
        mass = (pointed + 3 * bias).clamp(max=30).exp() * batch.has_mention[:, None]
        mentioned = torch.zeros_like(meaning).scatter_add(2, things, mass).log1p()
        scores = (meaning + mentioned).masked_fill(~batch.has_name[:, None], EXCLUDED)
        return torch.cat([scores, self.special(slots) + _SHARPNESS / 5], -1).log_softmax(-1)

    def _attention(self, words: Tensor, batch: Batch) -> Tensor:
        logits: Tensor = self.pools(words).float().mT
        return logits.masked_fill(~batch.has_word[:, None], EXCLUDED).softmax(-1)
