"""The assistant's options and nodes. `rei serve` and the launch file both start exactly these."""

from dataclasses import dataclass
from pathlib import Path

from rei_core import InputError
from rei_core.graph import Graph, NodeSpec, Value
from rei_core.options import Options, checked_namespace, option
from rei_lm import server_url
from rei_tocc.registry import resolver_class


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
    namespace: str = option("", "Without it, the topics are at the root.", metavar="NAME")
    params_file: str = option("", "A YAML file of ROS parameters for the nodes.", metavar="FILE")


def assistant_graph(options: AssistantOptions) -> Graph:
    def given(*names: str) -> dict[str, Value]:
        return {name: value for name in names if (value := getattr(options, name))}

    file = Path(options.params_file).expanduser()
    method = options.method or (_method_in(file) if options.params_file else "") or "grounded"
    server_url(options.model)
    resolver = given("objects", "encoder") | {"method": method}
    nodes = [
        NodeSpec("memory", "rei_tocc", "rei_tocc.ros.memory_node", respawn=True),
        NodeSpec("tocc", "rei_tocc", "rei_tocc.ros.tocc_node", resolver, respawn=True),
    ]
    if resolver_class(method).uses_model:
        nodes.append(NodeSpec("model", "rei_lm", "rei_lm.ros.node", given("model"), respawn=True))
    namespace = checked_namespace(options.namespace)
    return Graph(namespace, {}, tuple(nodes), params_file=str(file) if options.params_file else "")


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
