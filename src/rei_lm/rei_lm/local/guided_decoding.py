"""Holding a model to a grammar with llguidance, and guessing the tokens that it will write."""

from collections.abc import Collection, Sequence
from typing import Any

import torch

from rei_core import InputError

DRAFT = 7
"""Tokens guessed ahead. On a CPU a pass over this many costs little more than over one."""
_CONTEXT = 6
_TRIES = 8


class Guide:
    """Follows one reply. Without a matcher it allows anything."""

    def __init__(self, matcher: Any = None) -> None:
        self._matcher = matcher

    @property
    def finished(self) -> bool:
        return bool(self._matcher and self._matcher.is_stopped())

    def take_forced(self) -> list[int]:
        """The tokens that the grammar leaves no choice about."""
        tokens: list[int] = self._matcher.compute_ff_tokens() if self._matcher else []
        self._take(tokens)
        return tokens

    def take_best(self, logits: torch.Tensor) -> int:
        if self._matcher:
            bias = torch.frombuffer(
                bytearray(self._matcher.compute_logit_bias()), dtype=torch.uint8
            )
            logits = logits.masked_fill(bias[: len(logits)].to(logits.device) == 0, -torch.inf)
        token = int(logits.argmax())
        self._take([token])
        return token

    def draft(self, tokens: Sequence[int]) -> list[int]:
        """What followed the last time that the text ran as it does now, as far as it is allowed."""

        def overlap(end: int) -> int:
            reach = range(1, min(_CONTEXT, end) + 1)
            return next((n - 1 for n in reach if tokens[end - n] != tokens[-n]), len(reach))

        ends = [end for end in range(1, len(tokens)) if tokens[end - 1] == tokens[-1]]
        for end in sorted(ends, key=lambda end: (overlap(end), end), reverse=True)[:_TRIES]:
            guess = list(tokens[end : end + DRAFT])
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
