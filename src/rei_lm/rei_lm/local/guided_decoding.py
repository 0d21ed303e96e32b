"""Constrains decoding to a grammar with llguidance, and drafts tokens by prompt lookup."""

from collections.abc import Collection, Sequence
from typing import Any

import torch

from rei_core import InputError

DRAFT_TOKENS = 7
"""The length of a draft. On a CPU, a pass over this many tokens costs little more than over one."""
_MAX_MATCH_TOKENS = 6
_MAX_DRAFTS_TRIED = 8


class Guide:
    """Tracks the grammar's state during one reply. Without a matcher, it allows any token."""

    def __init__(self, matcher: Any = None) -> None:
        self._matcher = matcher

    @property
    def finished(self) -> bool:
        """Whether the grammar allows no further token."""
        return bool(self._matcher and self._matcher.is_stopped())

    def take_forced(self) -> list[int]:
        """Consumes and returns the next tokens for which the grammar leaves no choice."""
        tokens: list[int] = self._matcher.compute_ff_tokens() if self._matcher else []
        self._take(tokens)
        return tokens

    def take_best(self, logits: torch.Tensor) -> int:
        """Consumes and returns the token with the highest logit among those that are allowed."""
        if self._matcher:
            bias = torch.frombuffer(
                bytearray(self._matcher.compute_logit_bias()), dtype=torch.uint8
            )
            logits = logits.masked_fill(bias[: len(logits)].to(logits.device) == 0, -torch.inf)
        token = int(logits.argmax())
        self._take([token])
        return token

    def draft(self, tokens: Sequence[int]) -> list[int]:
        """Guesses the next tokens, for prompt-lookup speculative decoding.

        It finds the earlier place in `tokens` that best matches their end, and returns what
        followed there, as far as the grammar allows it.
        """

        def overlap(end: int) -> int:
            reach = range(1, min(_MAX_MATCH_TOKENS, end) + 1)
            return next((n - 1 for n in reach if tokens[end - n] != tokens[-n]), len(reach))

        ends = [end for end in range(1, len(tokens)) if tokens[end - 1] == tokens[-1]]
        for end in sorted(ends, key=lambda end: (overlap(end), end), reverse=True)[
            :_MAX_DRAFTS_TRIED
        ]:
            guess = list(tokens[end : end + DRAFT_TOKENS])
            if allowed := self._matcher.validate_tokens(guess) if self._matcher else len(guess):
                return guess[:allowed]
        return []

    def _take(self, tokens: list[int]) -> None:
        if self._matcher and tokens and not self._matcher.consume_tokens(tokens):
            raise RuntimeError(f"the grammar broke down: {self._matcher.get_error()}")


class Guides:
    """Makes guides for one tokenizer, which llguidance indexes when it is first needed."""

    def __init__(self, tokenizer: Any, size: int, ends: Collection[int]) -> None:
        self._source = tokenizer, max(size, len(tokenizer)), sorted(ends)
        self._index: Any = None

    def for_grammar(self, grammar: str) -> Guide:
        """Returns a guide for one reply. An empty grammar allows anything."""
        if not grammar:
            return Guide()
        try:
            import llguidance.hf
        except ModuleNotFoundError as error:
            raise InputError(f"a grammar needs {error.name}: pip install llguidance") from error
        self._index = self._index or llguidance.hf.from_tokenizer(*self._source)
        compiled = llguidance.grammar_from("gbnf", grammar)
        matcher = llguidance.LLMatcher(self._index, compiled, log_level=0)
        if matcher.is_error():
            raise ValueError(f"bad grammar: {matcher.get_error()}")
        return Guide(matcher)
