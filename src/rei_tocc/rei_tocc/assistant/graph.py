"""Defines the assistant's options and nodes, for both `rei serve` and the launch file."""

from dataclasses import dataclass, replace
from importlib.util import find_spec

from rei_core import InputError
from rei_core.runtime import (
    Graph,
    NodeSpec,
    NodeValue,
    Options,
    Role,
    checked_namespace,
    configured,
    option,
)
from rei_lm import server_url
from rei_tocc.assistant.parameters import ToccParameters
from rei_tocc.registry import resolver_class

_TABLES = "rei_tocc.assistant.parameters"
_MEMORY = NodeSpec("memory", "rei_tocc", "rei_tocc.ros.memory_node", respawn=True, tables=_TABLES)
_TOCC = NodeSpec("tocc", "rei_tocc", "rei_tocc.ros.tocc_node", respawn=True, tables=_TABLES)
_MODEL = NodeSpec("model", "rei_lm", "rei_lm.ros.node", respawn=True, tables="rei_lm.parameters")
_BRIDGES = {
    name: NodeSpec(
        name,
        "rei_bridges",
        f"rei_bridges.ros.{name}_node",
        respawn=True,
        tables="rei_bridges.parameters",
    )
    for name in ("detections", "hri")
}


@dataclass(frozen=True, kw_only=True)
class AssistantOptions(Options):
    """The flags of `rei serve`, which are also the arguments of assistant.launch.py.

    Each field carries its own help text. An option that is left empty takes its value from
    `params_file`, or else from the node's default.
    """

    objects: str = option(
        "", "The things in the room, where no scene is published.", metavar="NAME,..."
    )
    method: str = option("", "grounded, which is the default, tocc or a plug-in.", metavar="NAME")
    model: str = option("", "The language model of tocc.", metavar="HUB_ID|FOLDER|URL")
    encoder: str = option(
        "", "A model that `make train` wrote, in place of ours.", metavar="FOLDER"
    )
    second_opinion: str = option(
        "",
        "Ask this model about doubtful phrases first. It is sent the dialogue and the scene.",
        metavar="HUB_ID|FOLDER|URL",
    )
    actions: str = option(
        "", "The actions that the robot has. Without it, all.", metavar="NAME,..."
    )
    vocabulary: str = option(
        "", "A YAML file of the household's own names for things and own hazards.", metavar="FILE"
    )
    bridges: str = option(
        "", "Start these nodes of rei_bridges too: detections, hri or both.", metavar="NAME,..."
    )
    namespace: str = option("", "Without it, the topics are at the root.", metavar="NAME")
    params_file: str = option("", "A YAML file of ROS parameters for the nodes.", metavar="FILE")


def assistant_graph(options: AssistantOptions) -> Graph:
    """Returns the nodes to start for these options, with their parameters.

    The values of `params_file` are merged in, and every parameter is checked. Raises `InputError`
    for a bad value, an unknown method or bridge, or a parameter file that cannot be read.
    """

    def given(*names: str) -> dict[str, NodeValue]:
        return {name: value for name in names if (value := getattr(options, name))}

    namespace = checked_namespace(options.namespace)
    tocc_parameters = given(
        "objects", "method", "encoder", "actions", "vocabulary", "second_opinion"
    )
    tocc = replace(_TOCC, parameters=tocc_parameters)
    model = replace(_MODEL, parameters=given("model"))
    bridges = _bridges(options.bridges)
    optional = [model, *(_BRIDGES.values() if options.params_file and _has_bridges() else ())]

    def graph_of(*nodes: NodeSpec) -> Graph:
        graph = Graph(namespace, {}, nodes, role=Role.ASSISTANT, guarded=namespace or "/")
        return configured(graph, options.params_file, [n for n in optional if n not in nodes])

    server_url(options.model)
    # The method decides whether there is a model node, and it may come from the file.
    graph = graph_of(_MEMORY, tocc, *bridges)
    method = str(graph.nodes[1].parameters.get("method", ToccParameters.method))
    return graph_of(_MEMORY, tocc, model, *bridges) if resolver_class(method).uses_model else graph


def _bridges(names: str) -> list[NodeSpec]:
    wanted = dict.fromkeys(names.replace(",", " ").split())
    for name in (name for name in wanted if name not in _BRIDGES):
        raise InputError(f"unknown bridge {name!r}; choose from {', '.join(_BRIDGES)}")
    if wanted and not _has_bridges():
        raise InputError(
            "bridges needs the rei_bridges package, which is not installed: "
            "colcon build --packages-up-to rei_bridges"
        )
    return [_BRIDGES[name] for name in wanted]


def _has_bridges() -> bool:
    return find_spec("rei_bridges") is not None
