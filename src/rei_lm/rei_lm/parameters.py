"""The parameters of the model node."""

from dataclasses import dataclass

from rei_core.parameters import POSITIVE, Parameters, parameter
from rei_lm.loading import DEFAULT_MODEL, REQUEST_TIMEOUT, server_url


@dataclass(frozen=True, kw_only=True)
class ModelParameters(Parameters):
    model: str = parameter(
        DEFAULT_MODEL, "A Hugging Face id, a folder or a server's URL.", check=server_url
    )
    device: str = parameter("auto", "auto, cpu or cuda.")
    model_name: str = parameter("", "Which of a server's models. Empty if it has one.")
    request_timeout: float = parameter(
        REQUEST_TIMEOUT, "Seconds for a server's reply.", within=POSITIVE
    )
    concurrency: int = parameter(
        1, "Calls that a server is given at once. A local model takes turns.", within=(1, 1024)
    )


PARAMETERS = {"model": ModelParameters}
