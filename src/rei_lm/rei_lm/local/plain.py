"""Slower forward passes, for models that cannot use `TreePasses`.

They call a model only in the ways that transformers' own generation does.
"""

import copy
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from typing import Any

import torch
from torch import Tensor

from rei_lm.local.passes import cache_argument
from rei_lm.local.search import Branch

_KEPT_STATES = 24


class PlainPasses:
    """Each token takes a pass over the whole text, with no cache. It suits every causal model."""

    name = "plain"
    checks_drafts = False

    def begin(self, model: Any, tokens: list[int], key: str, owner: Hashable = None) -> int:
        self._model, self._prompt = model, tokens
        return 0

    def extend(self, generated: list[int], draft: list[int]) -> Tensor:
        return self._run(self._prompt + generated, use_cache=False).logits[0, -1:]  # type: ignore[no-any-return]

    def expand(self, batch: Sequence[Branch]) -> Tensor:
        return torch.cat([self.extend(list(_path(branch)), []) for branch in batch])

    def end(self) -> None:
        """There is nothing to keep."""

    def _run(self, tokens: Sequence[int], **arguments: Any) -> Any:
        ids = torch.tensor([tokens], device=self._model.device)
        return self._model(input_ids=ids, logits_to_keep=1, **arguments)


class StepwisePasses(PlainPasses):
    """The prompt takes one pass, and each later token a step on the model's own cache.

    A recurrent state cannot be rolled back, so each branch of a tree steps on a copy of it.
    """

    name = "stepwise"

    def begin(self, model: Any, tokens: list[int], key: str, owner: Hashable = None) -> int:
        super().begin(model, tokens, key)
        self._argument, self._steps = cache_argument(model), 0
        self._last = self._run(tokens, use_cache=True)
        self._branches: OrderedDict[tuple[int, ...], Any] = OrderedDict()
        return 0

    def extend(self, generated: list[int], draft: list[int]) -> Tensor:
        for token in generated[self._steps :]:
            self._last = self._step(self._last[self._argument], token)
        self._steps = len(generated)
        return self._last.logits[0, -1:]  # type: ignore[no-any-return]

    def expand(self, batch: Sequence[Branch]) -> Tensor:
        return torch.cat([self._after(_path(branch)).logits[0, -1:] for branch in batch])

    def end(self) -> None:
        self._last = None
        self._branches.clear()

    def _after(self, path: tuple[int, ...]) -> Any:
        if not path:
            return self._last
        if path not in self._branches:
            state = copy.deepcopy(self._after(path[:-1])[self._argument])
            self._branches[path] = self._step(state, path[-1])
            if len(self._branches) > _KEPT_STATES:
                self._branches.popitem(last=False)
        self._branches.move_to_end(path)
        return self._branches[path]

    def _step(self, state: Any, token: int) -> Any:
        return self._run([token], use_cache=True, **{self._argument: state})


def _path(branch: Branch) -> tuple[int, ...]:
    return tuple(step.token for step in branch.lineage() if step.parent is not None)[::-1]
