"""What generating and choosing need of a model's forward passes."""

import inspect
from collections.abc import Hashable, Sequence
from typing import Any, Protocol

from torch import Tensor

from rei_lm.local.search import Branch


class Passes(Protocol):
    """Computes the logits of one call at a time, from `begin` to `end`."""

    name: str
    checks_drafts: bool

    def begin(self, model: Any, tokens: list[int], key: str, owner: Hashable = None) -> int:
        """Starts on a prompt, and returns how many of its tokens need not be computed again.

        Prompts with one `key` start alike. Those with one `owner` are steps of the same plan.
        """

    def extend(self, made: list[int], draft: list[int]) -> Tensor:
        """Returns the logits after the prompt and `made`, and after each token of the draft."""

    def expand(self, batch: Sequence[Branch]) -> Tensor:
        """Returns the logits after each branch, where the root stands for the prompt."""

    def end(self) -> None:
        """Ends the call. It is left out after a failure, so nothing broken is kept."""


def cache_argument(model: Any) -> str:
    """Returns the name under which the model takes its cache and gives it back."""
    taken = inspect.signature(model.forward).parameters
    return next((n for n in ("cache", "cache_params", "state") if n in taken), "past_key_values")
