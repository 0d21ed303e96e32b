"""The fastest forward passes, which keep key-value caches and score a tree of options at once."""

import copy
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch

from rei_lm.local.kernels import new_cache
from rei_lm.local.passes import cache_argument
from rei_lm.local.search import Branch

_MAX_IDLE_CACHES = 12
_MAX_PLANS = 16
"""The most plans that can each have a cache of their own at once."""
_PREFILL_TOKENS = 512
"""A long prompt goes through in pieces of this size, which bounds the attention's memory."""


@dataclass(eq=False)
class _Cache:
    """Keys and values for `tokens`. During a choice, those of the options' tree follow them."""

    key: str = ""
    owner: Hashable = None
    tokens: list[int] = field(default_factory=list)
    states: Any = field(default_factory=new_cache)

    def keep(self, wanted: Sequence[int]) -> int:
        """Keeps what it shares with the start of these tokens, and returns how much that is."""
        pairs = enumerate(zip(self.tokens, wanted, strict=False))
        both = min(len(self.tokens), len(wanted))
        count = next((place for place, (old, new) in pairs if old != new), both)
        del self.tokens[count:]
        if surplus := self.states.get_seq_length() - count:
            self.states.crop(-surplus)
        return count


class TreePasses:
    """Forward passes for a model whose layers are all attention that obeys a mask and positions.

    If `concurrency` plans take turns, each gets a cache, so that none overwrites another's.
    """

    name = "tree"
    checks_drafts = True

    def __init__(self, concurrency: int = 1) -> None:
        self._plans = min(concurrency, _MAX_PLANS)
        self._idle: list[_Cache] = []  # The one that was used last comes last.

    def begin(self, model: Any, tokens: list[int], key: str, owner: Hashable = None) -> int:
        self._model, self._prompt, self._tree = model, tokens, list[Branch]()
        self._cache = self._take(key, owner)
        shared = self._cache.keep(tokens[:-1])
        while len(tokens) - (done := len(self._cache.tokens)) > _PREFILL_TOKENS:
            self._forward(tokens[done : done + _PREFILL_TOKENS])
        return shared

    def extend(self, generated: list[int], draft: list[int]) -> torch.Tensor:
        known = self._prompt + generated
        return self._forward(known[self._cache.keep(known[:-1]) :] + draft, rows=1 + len(draft))

    def expand(self, batch: Sequence[Branch]) -> torch.Tensor:
        branches = [branch for branch in batch if branch.parent is not None]
        self._tree.extend(branches)
        return self._forward(self._prompt[len(self._cache.tokens) :], self._tree, len(branches))

    def end(self) -> None:
        self._idle.append(self._cache)
        del self._idle[: -(_MAX_IDLE_CACHES + 2 * (self._plans - 1))]

    def _take(self, key: str, owner: Hashable) -> _Cache:
        """Takes the idle cache of this plan, or else copies or reuses another with the same key."""
        same_key = [cache for cache in self._idle if cache.key == key]
        if not same_key:
            return _Cache(key, owner)
        cache = next((cache for cache in same_key if cache.owner == owner), None)
        if cache is None and len(same_key) < self._plans:
            cache = copy.deepcopy(same_key[-1])
        else:
            self._idle.remove(cache := cache or same_key[0])
        cache.owner = owner
        return cache

    def _forward(
        self, fresh: list[int], tree: Sequence[Branch] = (), new_branches: int = 0, rows: int = 1
    ) -> torch.Tensor:
        """Makes one pass over the prompt's uncached tokens and the tree's last `new_branches`.

        Returns the logits after the last `rows` uncached tokens, if any, and after each new branch.
        """
        cache = self._cache
        cache.tokens += fresh
        length = len(cache.tokens)
        slots = {branch: length + index for index, branch in enumerate(tree)}
        paths = [[slots[b] for b in branch.lineage() if b in slots] for branch in tree]
        positions = torch.tensor([*range(length), *(length + len(path) - 1 for path in paths)])
        count = len(fresh) + new_branches
        # A branch attends to the prompt and to its own ancestors, not to other options.
        attends = positions[None, :] <= positions[-count:, None]
        attends[:, length:] = False
        for row, path in enumerate(paths[len(paths) - new_branches :], start=len(fresh)):
            attends[row, path] = True
        ids = fresh + [branch.token for branch in tree[len(tree) - new_branches :]]
        device, wanted = self._model.device, min(rows, len(fresh)) + new_branches
        output = self._model(
            input_ids=torch.tensor([ids], device=device),
            position_ids=positions[None, -count:].to(device),
            attention_mask=self._mask(attends, positions),
            use_cache=True,
            logits_to_keep=wanted,
            **{cache_argument(self._model): cache.states},
        )
        logits: torch.Tensor = output.logits[0, -wanted:]
        return logits

    def _mask(self, attends: torch.Tensor, positions: torch.Tensor) -> Any:
        """Returns the attention mask in the form that the model takes, with any sliding window."""

        def additive(allowed: torch.Tensor) -> torch.Tensor:
            dtype = self._model.dtype
            mask = torch.zeros(allowed.shape, dtype=dtype).masked_fill(
                ~allowed, torch.finfo(dtype).min
            )
            return mask[None, None].to(self._model.device)

        config = self._model.config.get_text_config()
        window = getattr(config, "sliding_window", None)
        if not window or len(positions) <= window:
            return additive(attends)
        sliding = additive(
            attends & (positions[-len(attends) :, None] - positions[None, :] < window)
        )
        if getattr(config, "layer_types", None):
            return {"full_attention": additive(attends), "sliding_attention": sliding}
        return sliding
