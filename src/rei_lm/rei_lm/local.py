"""A language model in this process, through transformers and torch."""

import inspect
import time
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch

from rei_core import NoAnswerError, Usage
from rei_lm.chat import ChatFormat
from rei_lm.guide import Guides
from rei_lm.kernels import new_cache
from rei_lm.protocol import Choice, Completion, Prompt
from rei_lm.search import Branch, best_option

_CACHES = 12
_RECENT_TOKENS = 160
"""The end of a prompt, which tells what the next option is likely to name."""
_PREFILL_TOKENS = 512
"""A long prompt goes through in pieces of this size, which bounds the attention's memory."""


@dataclass
class _Cache:
    """Keys and values for `tokens`. During a choice, those of the options' tree follow them."""

    tokens: list[int] = field(default_factory=list)
    states: Any = field(default_factory=new_cache)

    def keep(self, count: int) -> None:
        del self.tokens[count:]
        if surplus := self.states.get_seq_length() - count:
            self.states.crop(-surplus)


class LocalModel:
    """A causal language model that keeps its key-value caches from one call to the next."""

    def __init__(self, model: Any, tokenizer: Any, facts: Mapping[str, str] | None = None) -> None:
        self.facts = {
            "back_end": "transformers",
            "chooses_by": "likelihood",
            "grammars": "llguidance",
            **(facts or {}),
        }
        self._model = model.eval()
        self._config = model.config.get_text_config()
        self._tokenizer = tokenizer
        self._format = ChatFormat(tokenizer)
        self._caches: OrderedDict[str, _Cache] = OrderedDict()
        renamed = "cache" in inspect.signature(model.forward).parameters
        self._cache_argument = "cache" if renamed else "past_key_values"
        ends = model.generation_config.eos_token_id
        self._ends = {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {
            None
        }
        self._guides = Guides(tokenizer, self._config.vocab_size, self._ends)

    @torch.inference_mode()
    def generate(
        self, prompt: Prompt, max_tokens: int, stop: Sequence[str] = (), grammar: str = ""
    ) -> Completion:
        """Each pass also takes what the grammar forces, and checks a guess at what follows."""
        began = time.perf_counter()
        tokens, guide = self._format.encode(prompt), self._guides.for_grammar(grammar)
        cache, reused = self._prefill(prompt.cache_key, tokens, max_tokens)
        made, text, ended = list[int](), "", False

        def add(new: list[int]) -> bool:
            nonlocal text, ended
            fits = len(made) + len(new) <= max_tokens
            made.extend(new[: max_tokens - len(made)])
            text = self._tokenizer.decode(made, skip_special_tokens=True)
            cut = min((text.index(mark) for mark in stop if mark in text), default=None)
            closed = fits and (guide.finished or not self._ends.isdisjoint(new))
            text, ended = text[:cut], cut is not None or closed
            return not ended and len(made) < max_tokens

        going = add(guide.take_forced())
        while going:
            known = tokens + made
            draft = guide.draft(known)[: max_tokens - len(made) - 1]
            rows = self._forward(cache, known[len(cache.tokens) :] + draft, rows=1 + len(draft))
            for row, guess in zip(rows, [*draft, None], strict=True):
                if not (going := add([guide.take_best(row)])) or made[-1] != guess:
                    break
            cache.keep(len(tokens) + len(made) - 1)
            going = going and add(guide.take_forced())
        self._put_back(prompt.cache_key, cache)
        usage = Usage(1, len(tokens), reused, len(made), time.perf_counter() - began)
        return Completion(text, not ended, usage)

    @torch.inference_mode()
    def choose(
        self, prompt: Prompt, options: Sequence[str], log_weights: Sequence[float]
    ) -> Choice:
        began = time.perf_counter()
        if not options or not all(options):
            raise ValueError("there must be options to choose from, and none may be empty")
        tokens = self._format.encode(prompt)
        encoded = self._format.encode_options(prompt, options)
        cache, reused = self._prefill(prompt.cache_key, tokens, max(map(len, encoded)))
        tree: list[Branch] = []

        def expand(batch: Sequence[Branch]) -> list[list[float]]:
            # The root stands for the prompt's last token.
            fresh = tokens[len(cache.tokens) :]
            branches = [branch for branch in batch if branch.parent is not None]
            tree.extend(branches)
            rows = self._forward(cache, fresh, tree, len(branches)).float().log_softmax(-1)
            return [row[list(b.children)].tolist() for b, row in zip(batch, rows, strict=True)]

        index, scores, exact = best_option(encoded, log_weights, expand, tokens[-_RECENT_TOKENS:])
        self._put_back(prompt.cache_key, cache)
        usage = Usage(1, len(tokens), reused, len(encoded[index]), time.perf_counter() - began)
        return Choice(index, tuple(scores), tuple(exact), usage)

    def _prefill(self, key: str, tokens: list[int], room: int) -> tuple[_Cache, int]:
        """Takes the key's cache and fills it with all but the prompt's last piece.

        The caller puts it back, so a call that fails half-way leaves no broken cache behind.
        """
        limit = getattr(self._config, "max_position_embeddings", None)
        if limit and len(tokens) + room > limit:
            raise NoAnswerError(
                f"the prompt and reply need {len(tokens) + room} tokens; the model takes {limit}"
            )
        cache = self._caches.pop(key, None) or _Cache()
        shared = 0
        for old, new in zip(cache.tokens, tokens[:-1], strict=False):
            if old != new:
                break
            shared += 1
        cache.keep(shared)
        while len(tokens) - (done := len(cache.tokens)) > _PREFILL_TOKENS:
            self._forward(cache, tokens[done : done + _PREFILL_TOKENS])
        return cache, shared

    def _put_back(self, key: str, cache: _Cache) -> None:
        self._caches[key] = cache
        if len(self._caches) > _CACHES:
            self._caches.popitem(last=False)

    def _forward(
        self,
        cache: _Cache,
        fresh: list[int],
        tree: Sequence[Branch] = (),
        new_branches: int = 0,
        rows: int = 1,
    ) -> torch.Tensor:
        """One pass over the prompt's fresh tokens and the tree's last `new_branches`.

        Returns the logits after the last `rows` fresh tokens, if any, and after each new branch.
        """
        cache.tokens += fresh
        length = len(cache.tokens)
        slots = {branch: length + index for index, branch in enumerate(tree)}
        paths = [[slots[b] for b in branch.lineage() if b in slots] for branch in tree]
        positions = torch.tensor([*range(length), *(length + len(path) - 1 for path in paths)])
        count = len(fresh) + new_branches
        # A branch attends to the prompt and to its own ancestors, not to other options.
        sees = positions[None, :] <= positions[-count:, None]
        sees[:, length:] = False
        for row, path in enumerate(paths[len(paths) - new_branches :], start=len(fresh)):
            sees[row, path] = True
        ids = fresh + [branch.token for branch in tree[len(tree) - new_branches :]]
        device, wanted = self._model.device, min(rows, len(fresh)) + new_branches
        output = self._model(
            input_ids=torch.tensor([ids], device=device),
            position_ids=positions[None, -count:].to(device),
            attention_mask=self._mask(sees, positions),
            use_cache=True,
            logits_to_keep=wanted,
            **{self._cache_argument: cache.states},
        )
        logits: torch.Tensor = output.logits[0, -wanted:]
        return logits

    def _mask(self, sees: torch.Tensor, positions: torch.Tensor) -> Any:
        """The attention mask in the form that the model takes, with its sliding window if any."""

        def additive(allowed: torch.Tensor) -> torch.Tensor:
            dtype = self._model.dtype
            mask = torch.zeros(allowed.shape, dtype=dtype).masked_fill(
                ~allowed, torch.finfo(dtype).min
            )
            return mask[None, None].to(self._model.device)

        window = getattr(self._config, "sliding_window", None)
        if not window or len(positions) <= window:
            return additive(sees)
        sliding = additive(sees & (positions[-len(sees) :, None] - positions[None, :] < window))
        if getattr(self._config, "layer_types", None):
            return {"full_attention": additive(sees), "sliding_attention": sliding}
        return sliding
