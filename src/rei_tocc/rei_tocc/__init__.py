"""Dialogue memory, and resolvers that make a vague request clear."""

from rei_tocc.grounded.defaults import ASK_BELOW, ENCODER
from rei_tocc.loading import RESOLVERS, load_grounded
from rei_tocc.memory import Memory
from rei_tocc.protocol import Resolver
from rei_tocc.rewrite import RewriteResolver

__all__ = [
    "ASK_BELOW",
    "ENCODER",
    "RESOLVERS",
    "Memory",
    "Resolver",
    "RewriteResolver",
    "load_grounded",
]
