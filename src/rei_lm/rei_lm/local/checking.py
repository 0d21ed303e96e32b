"""Finding the fastest passes that agree with a plain pass of the same model."""

import random
from typing import Any

import torch
from torch import Tensor

from rei_lm.local import kernels
from rei_lm.local.passes import Passes
from rei_lm.local.plain import PlainPasses, StepwisePasses
from rei_lm.local.search import Branch
from rei_lm.local.tree import TreePasses

_PROMPT_TOKENS = 12
_LONGEST_WINDOW = 256
"""A sliding window up to this size is tried too, with a prompt that is longer."""
_TOLERANCE, _HALF_PRECISION_TOLERANCE = 3e-4, 0.1
"""The error of a row of logits, as a share of their spread."""


@torch.inference_mode()
def fastest_passes(model: Any, concurrency: int = 1, speed_up: bool = False) -> Passes:
    """With `speed_up`, a model that takes the fast path is also given faster kernels, in place."""
    config = model.config.get_text_config()
    window = getattr(config, "sliding_window", None) or 0
    length = _PROMPT_TOKENS + (window if window <= _LONGEST_WINDOW else 0)
    *prompt, first, second, third = random.Random(0).choices(range(config.vocab_size), k=length + 3)
    plain = model(input_ids=torch.tensor([[*prompt, first, second, third]], device=model.device))
    expected = plain.logits[0, -4:].float()
    tolerance = _TOLERANCE if model.dtype == torch.float32 else _HALF_PRECISION_TOLERANCE

    def agrees(passes: Passes) -> bool:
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
    """It rules out layers whose faults may show only after a long prompt, such as GPT-Neo's."""
    layers = getattr(config, "layer_types", None) or getattr(config, "attention_layers", ())
    return set(layers) <= {"full_attention", "sliding_attention", "global"}


def _logits(passes: Passes, model: Any, prompt: list[int], *tokens: int) -> Tensor:
    """Returns the logits after the prompt and after each of three tokens.

    The first two are scored in a tree beside a decoy, and the last in a second call.
    """
    first, second, third = tokens
    root = Branch()
    decoy, branch = Branch(third, root), Branch(first, root)
    passes.begin(model, prompt, "")
    rows = passes.expand([root, decoy, branch, Branch(second, branch)])[[0, 2, 3]]
    passes.end()
    passes.begin(model, [*prompt, first], "")
    return torch.cat([rows, passes.extend([second, third], [])])
