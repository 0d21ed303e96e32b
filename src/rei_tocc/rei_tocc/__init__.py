"""Dialogue memory, and resolvers that make a vague request clear."""

from rei_tocc.defaults import ASK_BELOW, ENCODER
from rei_tocc.memory import Memory
from rei_tocc.protocol import Resolver, Settings
from rei_tocc.registry import check_second_opinion, load_grounded, resolver_class, resolver_names

__all__ = [
    "ASK_BELOW",
    "ENCODER",
    "Memory",
    "Resolver",
    "Settings",
    "check_second_opinion",
    "load_grounded",
    "resolver_class",
    "resolver_names",
]
