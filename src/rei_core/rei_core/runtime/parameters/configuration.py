"""Checks a graph's parameters before it starts, and merges a parameter file into them."""

import importlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from rei_core.errors import InputError
from rei_core.runtime.graph import Graph, NodeSpec, NodeValue
from rei_core.runtime.parameters.check import ROS_PARAMETERS, assign
from rei_core.runtime.parameters.file import Entry
from rei_core.runtime.parameters.table import Parameters


def table_of(node: NodeSpec) -> type[Parameters]:
    """Returns a node's `Parameters` class, or the empty base class if it has none."""
    if not node.tables:
        return Parameters
    table: type[Parameters] = importlib.import_module(node.tables).PARAMETERS[node.name]
    return table


def configured(graph: Graph, params_file: str = "", idle: Iterable[NodeSpec] = ()) -> Graph:
    """Returns the graph with a parameter file's values merged into its nodes' parameters.

    A value that a node already has overrides the file's. The nodes are not given the file itself,
    because rcl can let a file override a value on the command line.

    Args:
        graph: The graph to configure.
        params_file: The path of a ROS parameter file. If it is empty, the graph is only checked.
        idle: Nodes that are not started, but whose blocks are allowed in the file.

    Raises:
        InputError: A name or a value is one that a node could not use.
    """
    if not params_file:
        return replace(graph, nodes=tuple(_merged(node, {}, Path()) for node in graph.nodes))
    file = Path(params_file).expanduser()
    found = assign(
        file,
        graph.namespace,
        {node.name: table_of(node).specs() for node in graph.nodes},
        {node.name: table_of(node).specs() for node in idle},
    )
    nodes = tuple(_merged(node, found.entries[node.name], file) for node in graph.nodes)
    return replace(graph, nodes=nodes, notes=(*graph.notes, *found.notes))


def _merged(node: NodeSpec, entries: Mapping[str, Entry], file: Path) -> NodeSpec:
    table, faults = table_of(node), []
    specs = table.specs() | ROS_PARAMETERS
    values: dict[str, NodeValue] = {}
    for name, entry in entries.items():
        if name in node.parameters:
            continue
        try:
            if entry.value is None:
                raise InputError(f"{name} has no value: give one, or remove the line")
            values[name] = specs[name].convert(name, entry.value)
        except InputError as error:
            faults.append(f"{file}:{entry.line}: {error}")
    if faults:
        raise InputError("\n".join(faults))
    values |= node.parameters
    # Building the table checks the node's own values, and those that depend on one another.
    table(**{name: value for name, value in values.items() if name in table.specs()})
    return replace(node, parameters=values)
