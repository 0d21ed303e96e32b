"""The assistant's options and nodes. `rei serve` and the launch file both start exactly these."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from rei_core import InputError
from rei_core.graph import Graph, NodeSpec, Value
from rei_core.options import Options, checked_namespace, option
from rei_lm import server_url
from rei_tocc.registry import resolver_class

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
    """An empty one is left to the parameter file, and then to the node's own default."""

    objects: str = option(
        "", "The things in the room, where no scene is published.", metavar="NAME,..."
    )
    method: str = option("", "grounded, which is the default, tocc or a plug-in.", metavar="NAME")
    model: str = option("", "The language model of tocc.", metavar="HUB_ID|FOLDER|URL")
    encoder: str = option(
        "", "A model that `make train` wrote, in place of ours.", metavar="FOLDER"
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
    def given(*names: str) -> dict[str, Value]:
        return {name: value for name in names if (value := getattr(options, name))}

    file = Path(options.params_file).expanduser()
    method = options.method or (_method_in(file) if options.params_file else "") or "grounded"
    server_url(options.model)
    resolver = given("objects", "encoder", "actions", "vocabulary") | {"method": method}
    nodes = [
        NodeSpec("memory", "rei_tocc", "rei_tocc.ros.memory_node", respawn=True),
        NodeSpec("tocc", "rei_tocc", "rei_tocc.ros.tocc_node", resolver, respawn=True),
    ]
    if resolver_class(method).uses_model:
        nodes.append(NodeSpec("model", "rei_lm", "rei_lm.ros.node", given("model"), respawn=True))
    nodes += _bridges(options.bridges)
    namespace = checked_namespace(options.namespace)
    return Graph(namespace, {}, tuple(nodes), params_file=str(file) if options.params_file else "")


def _bridges(names: str) -> list[NodeSpec]:
    wanted = dict.fromkeys(names.replace(",", " ").split())
    for name in (name for name in wanted if name not in _BRIDGES):
        raise InputError(f"unknown bridge {name!r}; choose from {', '.join(_BRIDGES)}")
    if wanted and not find_spec("rei_bridges"):
        raise InputError(
            "bridges needs the rei_bridges package, which is not installed: "
            "colcon build --packages-up-to rei_bridges"
        )
    return [_BRIDGES[name] for name in wanted]


def _method_in(file: Path) -> str:
    """It decides whether there is a model node, so it must be known before any node starts."""
    import yaml

    try:
        blocks = yaml.safe_load(file.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    except yaml.YAMLError as error:
        raise InputError(f"{file}: bad YAML: {' '.join(str(error).split())}") from None
    if not isinstance(blocks, dict) or not all(isinstance(b, dict) for b in blocks.values()):
        raise InputError(f"{file} must have a block for each node, as the sample file does")
    found = (block.get("ros__parameters") for block in blocks.values())
    return next((str(p["method"]) for p in found if isinstance(p, dict) and "method" in p), "")
