"""The parameters of the model node."""

from dataclasses import dataclass, fields

from rei_core.runtime import NOT_NEGATIVE, POSITIVE, Parameters, parameter
from rei_lm.decoding import (
    MAX_THINKING_TOKENS,
    THINKING_TOKENS,
    Decoding,
    check_thinking,
    server_fields,
)
from rei_lm.loading import DEFAULT_MODEL, REQUEST_TIMEOUT, server_url


@dataclass(frozen=True, kw_only=True)
class ModelParameters(Parameters):
    """The model node's ROS parameters, each with its description and its allowed values."""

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
    cache: str = parameter("", "A folder in which replies are kept. Empty keeps none.")
    temperature: float = parameter(0.0, "Above 0 the model samples.", within=NOT_NEGATIVE)
    seed: int = parameter(0, "The seed of that sampling.", within=NOT_NEGATIVE)
    thinking: str = parameter(
        "off", "off or on: whether a reasoning model thinks first.", check=check_thinking
    )
    thinking_tokens: int = parameter(
        THINKING_TOKENS, "Room for thinking, in each call.", within=(1, MAX_THINKING_TOKENS)
    )
    server_options: str = parameter(
        "", "A JSON object of fields to add to each request to a server.", check=server_fields
    )
    server_scoring: bool = parameter(True, "Choose by likelihood where the server can score.")

    @property
    def decoding(self) -> Decoding:
        """The parameters that decide how the model decodes."""
        return Decoding(**{one.name: getattr(self, one.name) for one in fields(Decoding)})


PARAMETERS = {"model": ModelParameters}
