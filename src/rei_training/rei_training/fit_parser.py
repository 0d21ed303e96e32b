"""Trains and calibrates the parser, and evaluates it on held-out turns."""

import random
import time
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from rei_tocc.fitting import (
    ACTS,
    FLAGS,
    ROLES,
    VERB_CLASSES,
    Act,
    Model,
    Parse,
    Role,
    Tags,
    Token,
    numbered,
    read_frames,
)
from rei_training.augment import clause_action
from rei_training.markup import UNKNOWN_ACTION, LabelledTurn, clause_spans
from rei_training.networks import MASKED, Parser

_BATCH_PIECES = 480
_POOL = 2000
"""This many turns are sampled at a time and sorted by length, so batches need little padding."""
_LEARNING_RATE = 2.4e-4
_LAYER_DECAY = 0.8
_UNKNOWN = -100
"""The target of a position that has no label, which the losses ignore."""


def gold_tags(turn: LabelledTurn) -> Tags:
    """Returns the tags that a perfect parser would give."""
    acts = np.eye(len(ACTS), dtype=np.float32)[[ACTS.index(Act(w.act)) for w in turn.words]]
    roles = np.eye(len(ROLES), dtype=np.float32)[[ROLES.index(Role(w.role)) for w in turn.words]]
    flags = np.array([[getattr(word, flag) for flag in FLAGS] for word in turn.words], np.float32)
    actions = np.zeros((len(turn.words), len(VERB_CLASSES)), np.float32)
    for start, end in clause_spans(turn.words):
        if (action := clause_action(turn.words[start:end])) != UNKNOWN_ACTION:
            actions[start:end, VERB_CLASSES.index(action)] = 1
    return Tags(acts, roles, flags, actions, acts.max(0))


def gold_parse(turn: LabelledTurn, turn_index: int = 0) -> Parse:
    """Returns the frames that a perfect parser would give.

    `turn_index` is the turn's position in its dialogue, which each of its words records.
    """
    words = numbered(
        [Token(word.text, not word.text[0].isalnum()) for word in turn.words], turn_index
    )
    return read_frames(words, gold_tags(turn))


class _Batch:
    """Padded inputs, and a target for each of the parser's five outputs.

    These are each word's act, role, flags and action, and the acts that occur anywhere in the turn.
    """

    def __init__(self, turns: Sequence[LabelledTurn], model: Model) -> None:
        pieces, acts, roles, flags, actions, turn_acts = [], [], [], [], [], []
        for turn in turns:
            ids, starts = model.pieces([word.text for word in turn.words])
            tags = gold_tags(turn)
            pieces.append(torch.from_numpy(model.embeddings(ids)))
            acts.append(torch.full((len(ids),), _UNKNOWN))
            roles.append(torch.full((len(ids),), _UNKNOWN))
            flags.append(torch.full((len(ids), len(FLAGS)), float(_UNKNOWN)))
            actions.append(torch.full((len(ids),), _UNKNOWN))
            turn_acts.append(torch.from_numpy(tags.turn))
            acts[-1][starts] = torch.from_numpy(tags.acts.argmax(1))
            if turn.phrases_known:
                roles[-1][starts] = torch.from_numpy(tags.roles.argmax(1))
                flags[-1][starts] = torch.from_numpy(tags.flags)
                known = np.where(tags.actions.any(1), tags.actions.argmax(1), _UNKNOWN)
                actions[-1][starts] = torch.from_numpy(known)
        self.pieces = pad_sequence(pieces, batch_first=True)
        self.bias = pad_sequence([torch.zeros(len(p)) for p in pieces], True, MASKED)
        self.targets = [
            pad_sequence(rows, True, _UNKNOWN) for rows in (acts, roles, flags, actions)
        ]
        self.targets.append(torch.stack(turn_acts))


def fit_parser(
    draw: Callable[[int], list[LabelledTurn]], model: Model, steps: int, rng: random.Random
) -> Parser:
    """Trains a parser for `steps` batches. `draw(n)` must return n newly augmented turns."""
    parser = Parser().train()
    layers = list(parser.body.layers)
    for frozen in (parser.body.norm, layers.pop(0)):
        frozen.requires_grad_(False)
    heads = nn.ModuleList([parser.words, parser.attention, parser.evidence])
    rates = [(heads, 10 * _LEARNING_RATE)]
    rates += [(layer, _LEARNING_RATE * _LAYER_DECAY**n) for n, layer in enumerate(reversed(layers))]
    groups = [{"params": part.parameters(), "lr": rate} for part, rate in rates]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (0.04 * steps), (steps - step) / (0.96 * steps))
    )
    began, recent = time.monotonic(), []
    for step, turns in zip(range(1, steps + 1), _batches(draw, rng), strict=False):
        batch = _Batch(turns, model)
        acts, roles, flags, actions, turn_acts = _losses(
            parser.logits(batch.pieces, batch.bias), batch.targets
        )
        loss = (2 * acts + roles + flags + actions / 2 + 4 * turn_acts) / _BATCH_PIECES
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(parser.parameters(), 2.0)
        optimiser.step()
        schedule.step()
        recent.append(loss.item())
        if step % 250 == 0:
            minutes = (time.monotonic() - began) / 60
            print(
                f"step {step} of {steps}: loss {np.mean(recent):.3f}, {minutes:.1f} min", flush=True
            )
            recent.clear()
    return parser.eval()


@torch.no_grad()
def calibrate_parser(parser: Parser, turns: Sequence[LabelledTurn], model: Model) -> None:
    """Sets the temperature of each output to the one that best predicts these turns."""
    choices = torch.arange(0.7, 3, 0.05)
    totals = torch.zeros(len(choices), len(parser.temperatures))
    for group in _by_length(turns):
        batch = _Batch(group, model)
        logits = parser.logits(batch.pieces, batch.bias)
        for row, temperature in enumerate(choices):
            totals[row] += torch.stack(_losses([x / temperature for x in logits], batch.targets))
    parser.temperatures.copy_(choices[totals.argmin(0)])


def report_parser(sources: Mapping[str, Sequence[LabelledTurn]], model: Model) -> list[str]:
    """Returns the rows of a Markdown table of the exported parser's accuracy on each source."""
    rows = [
        "| held-out turns | count | acts right | phrases right too | false order | actions right |",
        "| --- " * 6 + "|",
    ]
    for name, turns in sources.items():
        counts, actions = np.zeros(3), []
        for turn in turns:
            gold = gold_parse(turn)
            found = read_frames(gold.words, model.tags(tuple(word.lower for word in gold.words)))
            acts, gold_acts = (_deciding_acts(parse) for parse in (found, gold))
            same = acts == gold_acts
            phrases = not turn.phrases_known or _request_phrases(found) == _request_phrases(gold)
            counts += same, same and phrases, Act.REQUEST in acts and Act.REQUEST not in gold_acts
            known = gold.tags.actions.any(1) & (gold.tags.flag("verb") > 0.5)
            actions += list((found.tags.actions.argmax(1) == gold.tags.actions.argmax(1))[known])
        shares = " | ".join(f"{count / max(len(turns), 1):.1%}" for count in counts)
        of_verbs = f"{np.mean(actions):.1%}" if actions else ""
        rows.append(f"| {name} | {len(turns)} | {shares} | {of_verbs} |")
    return rows


def _deciding_acts(parse: Parse) -> list[Act]:
    idle = (Act.STATEMENT, Act.QUESTION, Act.YES, Act.NO)
    acts = [Act.REQUEST if f.act is Act.REPLACEMENT else f.act for f in parse.frames]
    return sorted({act for act in acts if act not in idle})


def _request_phrases(parse: Parse) -> list[tuple[int, int, Role]]:
    return [(p.start, p.end, p.role) for p in parse.phrases if p.role is not Role.OTHER]


def _losses(logits: Sequence[Tensor], targets: Sequence[Tensor]) -> list[Tensor]:
    """Returns each output's summed loss. A target is a class's index, or a row of flags."""
    return [
        nn.functional.binary_cross_entropy_with_logits(x[y >= 0], y[y >= 0], reduction="sum")
        if y.is_floating_point()
        else nn.functional.cross_entropy(x.mT, y, reduction="sum", label_smoothing=0.005)
        for x, y in zip(logits, targets, strict=True)
    ]


def _batches(
    draw: Callable[[int], list[LabelledTurn]], rng: random.Random
) -> Iterator[list[LabelledTurn]]:
    while True:
        groups = list(_by_length(draw(_POOL)))
        rng.shuffle(groups)
        yield from groups


def _by_length(turns: Sequence[LabelledTurn]) -> Iterator[list[LabelledTurn]]:
    def pieces(turn: LabelledTurn) -> int:
        return 2 + sum(1 + 2 * ("'" in word.text) + (len(word.text) > 8) for word in turn.words)

    group: list[LabelledTurn] = []
    for turn in sorted(turns, key=pieces):
        if (len(group) + 1) * pieces(turn) > _BATCH_PIECES and group:
            yield group
            group = []
        group.append(turn)
    yield group
