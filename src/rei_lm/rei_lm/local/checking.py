"""Picks the fastest way to run a model that gives the same logits as a plain forward pass."""

import random
from typing import Any

import torch
from torch import Tensor

from rei_lm.local import kernels
from rei_lm.local.passes import ForwardPasses
from rei_lm.local.plain import PlainPasses, StepwisePasses
from rei_lm.local.search import Branch
from rei_lm.local.tree import TreePasses

_PROMPT_TOKENS = 12
_LONGEST_WINDOW = 256
"""If the model's sliding window is at most this long, the test prompt is made to exceed it."""
_TOLERANCE, _HALF_PRECISION_TOLERANCE = 3e-4, 0.1
"""The allowed error in a row of logits, as a share of the row's standard deviation."""


@torch.inference_mode()
def fastest_passes(model: Any, concurrency: int = 1, speed_up: bool = False) -> ForwardPasses:
    """Returns the first of `TreePasses`, `StepwisePasses` and `PlainPasses` that is correct.

    The first two are tested on random tokens against one plain pass. With `speed_up`, a model that
    can use `TreePasses` is also given faster kernels, in place, if it still passes with them.
    """
    config = model.config.get_text_config()
    window = getattr(config, "sliding_window", None) or 0
    length = _PROMPT_TOKENS + (window if window <= _LONGEST_WINDOW else 0)
    *prompt, first, second, third = random.Random(0).choices(range(config.vocab_size), k=length + 3)
    plain = model(input_ids=torch.tensor([[*prompt, first, second, third]], device=model.device))
    expected = plain.logits[0, -4:].float()
    tolerance = _TOLERANCE if model.dtype == torch.float32 else _HALF_PRECISION_TOLERANCE

    def agrees(passes: ForwardPasses) -> bool:
        try:
            found = _logits(passes, model, prompt, first, second, third).float()
            errors = (found - expected).std(-1) / expected.std(-1)
        except Exception:  # An architecture that does not suit them can fail in any way.
            return False
        return bool((errors <= tolerance).all())

    if _has_only_attention(config):
        if speed_up:
            undo = kernels.speed_up(model)
            if agrees(TreePasses()):
                return TreePasses(concurrency)
            undo()
        if agrees(TreePasses()):
            return TreePasses(concurrency)
    return StepwisePasses() if agrees(StepwisePasses()) else PlainPasses()


def _has_only_attention(config: Any) -> bool:
    """Returns whether every layer is full or sliding-window attention.

    Other layers, such as GPT-Neo's local ones, may go wrong only after a longer prompt than the
    test uses.
    """
    layers = getattr(config, "layer_types", None) or getattr(config, "attention_layers", ())
    return set(layers) <= {"full_attention", "sliding_attention", "global"}


def _logits(passes: ForwardPasses, model: Any, prompt: list[int], *tokens: int) -> Tensor:
    """Returns the logits after the prompt and after each of three tokens.

    The first two are scored in a tree, beside a branch that must not affect them. The last is
    scored in a second call, which tests the reuse of the cache.
    """
    first, second, third = tokens
    root = Branch()
    sibling, branch = Branch(third, root), Branch(first, root)
    passes.begin(model, prompt, "")
    rows = passes.expand([root, sibling, branch, Branch(second, branch)])[[0, 2, 3]]
    passes.end()
    passes.begin(model, [*prompt, first], "")
    return torch.cat([rows, passes.extend([second, third], [])])
