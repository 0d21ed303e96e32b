"""Fine-tuning the reader."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from rei_bench.training.example import Example
from rei_tocc.grounded.batch import Batch, Encoded, encode, padded
from rei_tocc.grounded.case import ACTS, GOAL_ROLES, ROLES, TASKS
from rei_tocc.grounded.mentions import Match
from rei_tocc.grounded.reader import BEGINS, INSIDE, OUTSIDE
from rei_tocc.grounded.weights import Weights

_PIECES_IN_A_BATCH = 640
_BATCHES_IN_A_STEP = 2
"""Batches are of one length, and so of one sort of dialogue. A step should see more than one."""
_RATES = (1.5e-4, 1.5e-3)
"""For the pretrained layers, and for the new ones."""
_UNMARKED = 0.15
"""So many examples hide which words name things, as a dialogue with no scene does."""
_IGNORED = -100


@dataclass(frozen=True)
class _Item:
    encoded: Encoded
    labels: Tensor
    """Act, task and sliced."""
    tags: Tensor
    """For each word: request, thing, boundary and role."""
    spans: Tensor
    referents: list[list[int]]
    """For each goal role, and then each span."""


def fit_reader(
    weights: Weights, examples: Sequence[Example], chance: random.Random, pace: float = 1.0
) -> None:
    """`pace` multiplies the learning rates."""
    # It stays in eval mode: on a CPU dropout is slow, and no two examples are quite the same.
    reader = weights.reader
    reader.body.set_attn_implementation("eager")  # Its backward pass is several times faster.
    batches = _batches([_item(example, weights, chance) for example in examples], chance)
    body = {id(parameter) for parameter in reader.body.parameters()}
    groups = [
        {"params": [p for p in reader.parameters() if p.requires_grad and (id(p) in body) == old]}
        for old in (True, False)
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
    steps = len(batches) // _BATCHES_IN_A_STEP
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser,
        [pace * rate for rate in _RATES],
        steps + 1,
        pct_start=0.08,
        anneal_strategy="linear",
        cycle_momentum=False,
    )
    bar, mean = tqdm(batches, "reader", mininterval=30), torch.zeros(8)
    for number, items in enumerate(bar, start=1):
        losses = _losses(weights, items)
        losses.sum().backward()
        mean += 0.01 * (losses.detach() - mean)
        bar.set_postfix_str(" ".join(f"{loss:.2f}" for loss in mean), refresh=False)
        if number % _BATCHES_IN_A_STEP == 0:
            torch.nn.utils.clip_grad_norm_(reader.parameters(), 2.0, foreach=True)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
    reader.body.set_attn_implementation("sdpa")


def shares(referents: Sequence[Sequence[int]], size: int) -> Tensor:
    """A row for each list of referents, spread evenly over them."""
    table = torch.zeros(len(referents), size)
    for row, things in zip(table, referents, strict=True):
        row[list(things)] = 1 / max(len(things), 1)
    return table


def _item(example: Example, weights: Weights, chance: random.Random) -> _Item:
    encoded = encode(example.case, weights.encoder)
    if chance.random() < _UNMARKED:
        encoded.pieces[:, 2] = 0
    request = encoded.mask(example.request).long()
    tags = torch.full((len(request), 4), _IGNORED)
    if example.request:
        tags[:, 0] = request
    tags[:, 1] = 0
    for mention in example.case.mentions:
        if mention.match > Match.MODIFIER and not mention.proper:
            tags[encoded.mask(mention.span).bool(), 1] = 1
    if example.fully_marked:
        tags[request.bool(), 2] = OUTSIDE
    spans = [encoded.mask(expression.span) for expression in example.expressions]
    for expression, mask in zip(example.expressions, spans, strict=True):
        inside = mask.nonzero()[:, 0]
        tags[inside, 2], tags[inside, 3] = INSIDE, ROLES.index(expression.role)
        tags[inside[:1], 2] = BEGINS
    task = (TASKS.index(example.task), example.sliced) if example.request else (_IGNORED,) * 2
    return _Item(
        encoded,
        torch.tensor([ACTS.index(example.act), *task]),
        tags,
        torch.stack(spans, 1) if spans else torch.zeros(len(request), 0),
        [*(example.roles.get(role, []) for role in GOAL_ROLES), *example.expressions.values()],
    )


def _batches(items: list[_Item], chance: random.Random) -> list[list[_Item]]:
    items.sort(key=lambda item: len(item.encoded.pieces) * chance.uniform(0.93, 1.07))
    batches: list[list[_Item]] = [[]]
    for item in items:
        if (len(batches[-1]) + 1) * len(item.encoded.pieces) > _PIECES_IN_A_BATCH:
            batches.append([])
        batches[-1].append(item)
    chance.shuffle(batches)
    return batches


def _losses(weights: Weights, items: Sequence[_Item]) -> Tensor:
    batch = Batch([item.encoded for item in items], weights.encoder)
    reading = weights.reader(batch, half_precision=torch.cpu._is_avx512_bf16_supported())
    most = max(item.spans.shape[1] for item in items)
    spans = [functional.pad(item.spans, (0, most - item.spans.shape[1])) for item in items]
    scores = weights.reader.score(batch, reading, padded(spans)[0].mT)
    wanted = padded([shares(item.referents, scores.shape[-1]) for item in items])[0]
    act, task, sliced = torch.stack([item.labels for item in items]).unbind(-1)
    request, thing, boundary, role = padded([item.tags for item in items], _IGNORED)[0].unbind(-1)

    def among(logits: Tensor, labels: Tensor) -> Tensor:
        if logits.dim() == labels.dim():
            logits = torch.stack([torch.zeros_like(logits), logits], -1)
        return functional.cross_entropy(
            logits.flatten(0, -2), labels.flatten(), reduction="sum", label_smoothing=0.01
        )

    # Sums, so that an example counts the same in a batch of many short ones as of a few long ones.
    summed = [
        among(reading.act, act),
        among(reading.task, task),
        0.5 * among(reading.sliced, sliced),
        0.15 * among(reading.request, request),
        0.05 * among(reading.thing, thing),
        0.2 * among(reading.boundary, boundary),
        0.2 * among(reading.role, role),
        -0.6 * (wanted * scores).sum(),
    ]
    return torch.stack(summed) / 12
