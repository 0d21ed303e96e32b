"""Fitting the weigher of cues, and then the mixer on dialogues that neither scorer has seen."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor
from tqdm import tqdm

from rei_bench.training.example import Example
from rei_bench.training.fit_reader import shares
from rei_tocc.grounded.batch import padded
from rei_tocc.grounded.case import Expression
from rei_tocc.grounded.cues import Cues
from rei_tocc.grounded.parse import Parse
from rei_tocc.grounded.reader import EXCLUDED
from rei_tocc.grounded.weights import Weights

_EPOCHS = 12
_BATCH = 128


def fit_weigher(weights: Weights, examples: Sequence[Example]) -> None:
    rows = []
    for example in tqdm(examples, "cues", mininterval=30):
        if example.request and example.case.names:
            cues = Cues(example.case, example.request, weights.encoder, weights.priors)
            rows += [(cues.of(expression), things) for expression, things, _ in _slots(example)]
    weigher = weights.weigher.train()
    optimiser = torch.optim.AdamW(weigher.parameters(), weight_decay=0.05)
    steps = _EPOCHS * -(-len(rows) // _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, steps)
    for _ in range(_EPOCHS):
        for chosen in torch.randperm(len(rows)).split(_BATCH):
            tables, referents = zip(*(rows[index] for index in chosen.tolist()), strict=True)
            scores = weigher(*padded(tables))
            optimiser.zero_grad()
            (-(shares(referents, scores.shape[-1]) * scores).sum(-1).mean()).backward()
            optimiser.step()
            schedule.step()
    weigher.eval()


def fit_mixer(weights: Weights, examples: Sequence[Example]) -> None:
    rows: list[tuple[Tensor, Tensor, Tensor]] = []
    in_goal = []
    with torch.no_grad():
        for example in examples:
            if example.request and example.case.names:
                parse = Parse(example.case, weights, example.request)
                for expression, things, goal_role in _slots(example):
                    read, weighed = parse.scores(expression, goal_role)
                    rows.append((read, weighed, shares([things], len(read))[0]))
                    in_goal.append(goal_role)
    read, weighed, wanted = (
        padded(column, value)[0]
        for column, value in zip(zip(*rows, strict=True), (EXCLUDED, EXCLUDED, 0), strict=True)
    )
    optimiser = torch.optim.Adam(weights.mixer.parameters(), 0.01)
    for _ in range(200):
        optimiser.zero_grad()
        (-(wanted * weights.mixer(read, weighed, torch.tensor(in_goal))).sum(-1).mean()).backward()
        optimiser.step()


def _slots(example: Example) -> Iterator[tuple[Expression, list[int], bool]]:
    """What is scored in use: each role of the task, and the expressions that have no such role."""
    for role, things in example.roles.items():
        yield example.case.speaks_for(role, list(example.expressions)), things, True
    for expression, things in example.expressions.items():
        if things and expression.role not in example.roles:
            yield expression, things, False
