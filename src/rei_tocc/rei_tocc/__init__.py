"""Resolvers, which turn a vague request into a clear instruction, and the live assistant.

TOCC stands for task-oriented context cognition, the REI-Bench paper's method of rewriting a request
before it is planned. `load_grounded` gives rei's own resolver. To write another, subclass
`Resolver`.

The grounded resolver is in `parse`, `ground` and `session`, with its language data in `lang` and
its trained model in `model`. `assistant` and `ros` run a resolver on a robot. `cli` has the
commands, and `lines` has the file format of `rei resolve`.
"""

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
