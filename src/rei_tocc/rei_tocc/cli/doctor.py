"""The command `rei doctor`, which checks the installation."""

from rei_core.cli import Parser, say
from rei_core.runtime import EXIT_FAILED
from rei_tocc.cli.flags import add_encoder
from rei_tocc.doctor import examine


def add_command(parser: Parser) -> None:
    """Adds `rei doctor` to the command line."""
    command = parser.command("doctor", _doctor, "Check the installation, and say how to fix it.")
    command.add_argument("--model", default="", metavar="HUB_ID|FOLDER|URL", help="Load this too.")
    command.add_argument("--dataset", default="", metavar="PATH", help="Read this too.")
    add_encoder(command)


def _doctor(model: str, dataset: str, encoder: str) -> int:
    code = 0
    for finding in examine(model, dataset, encoder):
        say(f"{finding.subject:<10} {finding.state:<7} {finding.detail}")
        if finding.remedy:
            say(f"{'':<18} {finding.remedy}")
        code = EXIT_FAILED if finding.state == "FAILED" else code
    return code
