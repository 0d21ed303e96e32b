"""Dialogue memory, and resolvers that make a vague request clear."""

from rei_tocc.memory import Memory
from rei_tocc.protocol import Resolver
from rei_tocc.rewrite import RewriteResolver

__all__ = ["Memory", "Resolver", "RewriteResolver"]
