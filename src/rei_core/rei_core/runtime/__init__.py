"""Describes, configures and starts a graph of nodes. Nothing here needs ROS."""

from rei_core.runtime.claims import Role
from rei_core.runtime.concurrency import MAX_CONCURRENCY, InstancePool, check_concurrency, slot_of
from rei_core.runtime.findings import Finding, run_check
from rei_core.runtime.graph import (
    PEER_DIED,
    Graph,
    NodeSpec,
    NodeValue,
    localhost_environment,
    private_namespace,
    simulation_namespace,
)
from rei_core.runtime.options import Options, checked_namespace, option
from rei_core.runtime.parameters.configuration import configured
from rei_core.runtime.parameters.table import (
    AT_LEAST_ONE,
    NOT_NEGATIVE,
    POSITIVE,
    ManagedParameters,
    Parameters,
    Words,
    parameter,
)
from rei_core.runtime.plugins import find_class, installed_entry_points, names_in
from rei_core.runtime.process import (
    EXIT_BAD_INPUT,
    EXIT_FAILED,
    EXIT_INTERRUPTED,
    child_environment,
)
from rei_core.runtime.supervisor import run_graph

__all__ = [
    "AT_LEAST_ONE",
    "EXIT_BAD_INPUT",
    "EXIT_FAILED",
    "EXIT_INTERRUPTED",
    "MAX_CONCURRENCY",
    "NOT_NEGATIVE",
    "PEER_DIED",
    "POSITIVE",
    "Finding",
    "Graph",
    "InstancePool",
    "ManagedParameters",
    "NodeSpec",
    "NodeValue",
    "Options",
    "Parameters",
    "Role",
    "Words",
    "check_concurrency",
    "checked_namespace",
    "child_environment",
    "configured",
    "find_class",
    "installed_entry_points",
    "localhost_environment",
    "names_in",
    "option",
    "parameter",
    "private_namespace",
    "run_check",
    "run_graph",
    "simulation_namespace",
    "slot_of",
]
