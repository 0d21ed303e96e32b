"""Runs a language model in this process, through transformers and torch."""

from rei_lm.local.model import LocalModel

__all__ = ["LocalModel"]
