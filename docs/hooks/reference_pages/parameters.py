"""The page of the assistant's ROS parameters, made from the tables that the nodes declare."""

import json
import math
from typing import Any

from reference_pages import escaped, table
from rei_bridges.parameters import PARAMETERS as BRIDGE_TABLES
from rei_lm.parameters import PARAMETERS as MODEL_TABLES
from rei_tocc.assistant.parameters import PARAMETERS as ASSISTANT_TABLES

_TYPES = {bool: "bool", int: "integer", float: "double", str: "string", tuple: "list of strings"}
_INTRODUCTION = """# Parameters

These are the ROS parameters of each of the assistant's nodes. [Operations](../operations.md) says
how to set them. A parameter can be changed while its node runs only where the table says so."""


def page() -> str:
    blocks = [_INTRODUCTION]
    for node, parameters in (ASSISTANT_TABLES | MODEL_TABLES | BRIDGE_TABLES).items():
        rows = [_row(name, spec) for name, spec in sorted(parameters.specs().items())]
        blocks += [f"## The {node} node", table(["name", "type", "default", "meaning"], rows)]
    return "\n\n".join(blocks)


def _row(name: str, spec: Any) -> list[str]:
    kind, meaning = _TYPES[type(spec.default)], escaped(spec.description)
    if spec.within:
        least, most = spec.within
        kind += f", at least {least:g}" if most == math.inf else f", {least:g} to {most:g}"
    if spec.changeable:
        meaning += " It can be changed while the node runs."
    return [f"`{name}`", kind, f"`{json.dumps(spec.default)}`", meaning]
