"""The command `rei serve`, which runs the live assistant."""

from dataclasses import replace
from pathlib import Path

from rei_core import InputError
from rei_core.cli import Parser, as_texts
from rei_core.runtime import EXIT_INTERRUPTED, NodeSpec, run_graph
from rei_tocc.assistant.graph import AssistantOptions, assistant_graph


def add_command(parser: Parser) -> None:
    """Adds `rei serve` to the command line."""
    command = parser.command("serve", _serve, "Run the assistant, for a robot to subscribe to.")
    command.add_options(AssistantOptions)
    command.add_argument("--record", default="", metavar="DIR", help="Keep a bag, speech included.")


def _serve(record: str, **given: object) -> int:
    graph = assistant_graph(AssistantOptions.from_text(as_texts(given)))
    if record:
        graph = replace(graph, nodes=(*graph.nodes, _recorder(Path(record).expanduser())))
    code = run_graph(graph)
    # A service is normally ended by a signal, so that is no failure.
    return 0 if code == EXIT_INTERRUPTED else code


def _recorder(out: Path) -> NodeSpec:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} exists already, and a recording never overwrites anything")
    return NodeSpec("record", "rei_tocc", "rei_tocc.ros.record_node", {"out": str(out)})
