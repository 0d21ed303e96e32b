"""The command `rei chat`, which lets a user type requests to a simulated robot."""

from rei_bench.chat import chat_graph
from rei_core.cli import Parser
from rei_core.runtime import run_graph
from rei_lm import DEFAULT_MODEL


def add_command(parser: Parser) -> None:
    """Adds `rei chat` to the command line."""
    chat = parser.command("chat", _chat, "Talk to the whole graph, in a bundled room.")
    chat.add_argument("--room", default="kitchen", help="kitchen, lounge, bathroom or bedroom.")
    chat.add_argument("--planner", default="", help="Default: symbolic with grounded, else saycan.")
    chat.add_argument("--method", default="grounded", help="grounded, tocc or a plug-in.")
    chat.add_argument("--model", default=DEFAULT_MODEL, metavar="HUB_ID|FOLDER|URL")
    chat.add_argument(
        "--namespace", default="", metavar="NAME", help="Without it, a new one under /rei_bench."
    )


def _chat(room: str, planner: str, method: str, model: str, namespace: str) -> int:
    return run_graph(chat_graph(room, planner, method, model, namespace))
