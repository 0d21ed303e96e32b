"""The forward passes that generating and choosing need, as a protocol.

tree.py and plain.py implement it, and checking.py picks one for a model.
"""

import inspect
from collections.abc import Hashable, Sequence
from typing import Any, Protocol

from torch import Tensor

from rei_lm.local.search import Branch


class ForwardPasses(Protocol):
    """Computes the logits of one call at a time, from `begin` to `end`."""

    name: str
    """What the run's manifest calls this implementation."""
    checks_drafts: bool
    """Whether `extend` may be given a draft."""

    def begin(self, model: Any, tokens: list[int], key: str, owner: Hashable = None) -> int:
        """Starts on a prompt, and returns how many of its tokens need not be computed again.

        Prompts with the same `key` start alike. Those with the same `owner` are steps of one plan.
        """

    def extend(self, generated: list[int], draft: list[int]) -> Tensor:
        """Returns the logits after the prompt plus `generated`, and after each drafted token."""

    def expand(self, batch: Sequence[Branch]) -> Tensor:
        """Returns the logits after each branch, where the root stands for the prompt."""

    def end(self) -> None:
        """Ends the call. It is not called after a failure, so that no broken cache is kept."""


def cache_argument(model: Any) -> str:
    """Returns the name under which the model takes its cache and gives it back."""
    taken = inspect.signature(model.forward).parameters
    return next((n for n in ("cache", "cache_params", "state") if n in taken), "past_key_values")
