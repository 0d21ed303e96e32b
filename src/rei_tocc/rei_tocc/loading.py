"""Loading the grounded resolver. torch and transformers are imported only here, and late."""

from pathlib import Path

from rei_core import InputError
from rei_tocc.grounded.defaults import ASK_BELOW, ENCODER, SHIPPED
from rei_tocc.protocol import Resolver

RESOLVERS = ("tocc", "grounded")


def load_grounded(
    ask_below: float = ASK_BELOW, encoder: str = ENCODER, weights: Path | str = SHIPPED
) -> Resolver:
    """It asks when its confidence is below `ask_below`. `encoder` may be a local copy's folder."""
    if not 0 <= ask_below <= 1:
        raise InputError(f"ask_below must be from 0 to 1, not {ask_below}")
    try:
        from rei_tocc.grounded.resolver import GroundedResolver
    except ModuleNotFoundError as error:
        raise InputError(
            f"the grounded resolver needs {error.name}: pip install torch transformers"
        ) from error
    return GroundedResolver(ask_below, encoder, Path(weights))
