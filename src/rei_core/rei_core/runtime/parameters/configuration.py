"""Checking a graph's parameters before it starts, and merging a parameter file into them."""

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
    if not node.tables:
        return Parameters
    table: type[Parameters] = importlib.import_module(node.tables).PARAMETERS[node.name]
    return table


def configured(graph: Graph, params_file: str = "", idle: Iterable[NodeSpec] = ()) -> Graph:
    """Returns the graph with the file's values among its nodes' own, which win.

    The nodes are not given the file, because rcl can let it beat a value on the command line.
    `idle` are nodes that are not started, whose blocks may be in the file all the same.
    Raises `InputError` for any name or value that a node could not use.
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
    # The table checks the node's own values, and those that depend on one another.
    table(**{name: value for name, value in values.items() if name in table.specs()})
    return replace(node, parameters=values)
