"""Fits how well each thing suits each request, from the requests that name their target."""

from collections.abc import Iterable, Iterator

import numpy as np
import torch
from torch import nn

from rei_tocc.fitting import Affordances, Array, Model, Role, request_vector, things
from rei_training.fit_parser import gold_parse
from rei_training.markup import LabelledTurn

_RANK = 32
_EPOCHS = 12
_BATCH = 256


def fit_affordances(turns: Iterable[LabelledTurn], model: Model) -> Affordances:
    """Learns to pick each request's own target from among those of the others in its batch."""
    vectors, names = zip(*_named_targets(turns, model), strict=True)
    requests, targets = torch.from_numpy(np.stack(vectors)), torch.from_numpy(model.embed(names))
    # With the mean taken out of the things' projection, an average thing scores 0 for any request.
    mean = nn.functional.normalize(targets.mean(0), dim=0)
    centring = torch.eye(len(mean)) - mean[:, None] * mean
    left, right = (nn.Parameter(0.1 * torch.randn(x.shape[1], _RANK)) for x in (requests, targets))
    optimiser = torch.optim.AdamW([left, right], 1e-2, weight_decay=0.3)
    for _ in range(_EPOCHS):
        for rows in torch.randperm(len(names)).split(_BATCH):
            scores = requests[rows] @ left @ (targets[rows] @ (centring @ right)).T
            optimiser.zero_grad()
            nn.functional.cross_entropy(scores, torch.arange(len(rows))).backward()
            optimiser.step()
    return Affordances(left.detach().numpy(), (centring @ right).detach().numpy())


def _named_targets(turns: Iterable[LabelledTurn], model: Model) -> Iterator[tuple[Array, str]]:
    """Yields a request's vector with its target's name, for each target that the lexicon has."""
    for turn in turns:
        if not any(word.verb for word in turn.words):
            continue
        for frame in gold_parse(turn).frames:
            for phrase in frame.phrases if frame.verb else ():
                entry = things.look_up(" ".join(word.lower for word in phrase.core))
                if entry and phrase.role is Role.TARGET and not phrase.vagueness:
                    yield request_vector(phrase, frame, model), entry.name
