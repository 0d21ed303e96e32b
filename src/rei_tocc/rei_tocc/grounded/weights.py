"""Everything that is fitted, and the one file that holds it."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from rei_core import InputError, describe
from rei_tocc.grounded.cues import Weigher
from rei_tocc.grounded.defaults import ENCODER, SHIPPED
from rei_tocc.grounded.encoder import Encoder
from rei_tocc.grounded.priors import Priors
from rei_tocc.grounded.reader import Reader


class Mixer(nn.Module):
    """Joins the reader's and the weigher's log-probabilities, so that they are calibrated."""

    def __init__(self) -> None:
        super().__init__()
        self.shares = nn.Parameter(torch.full((2, 2), 0.5))

    def forward(self, read: Tensor, weighed: Tensor, in_goal: Tensor) -> Tensor:
        shares = self.shares[in_goal.long()]
        return (shares[..., :1] * read + shares[..., 1:] * weighed).log_softmax(-1)


@dataclass
class Weights:
    encoder: Encoder
    priors: Priors
    networks: nn.ModuleDict = field(init=False)

    def __post_init__(self) -> None:
        self.reader, self.weigher, self.mixer = Reader(self.encoder), Weigher(), Mixer()
        parts = {"reader": self.reader, "weigher": self.weigher, "mixer": self.mixer}
        self.networks = nn.ModuleDict(parts).eval()

    def save(self, path: Path) -> None:
        """In half precision, and without what the pretrained encoder has already."""
        tensors = {name: value.detach().half() for name, value in self._fitted().items()}
        save_file(tensors, path, {"priors": json.dumps(self.priors.counts, sort_keys=True)})

    def _fitted(self) -> dict[str, nn.Parameter]:
        return {name: p for name, p in self.networks.named_parameters() if p.requires_grad}

    @classmethod
    def load(cls, path: Path = SHIPPED, encoder: str = ENCODER) -> "Weights":
        try:
            with safe_open(path, "pt") as file, torch.no_grad():
                weights = cls(Encoder(encoder), Priors(json.loads(file.metadata()["priors"])))
                for name, parameter in weights._fitted().items():
                    parameter.copy_(file.get_tensor(name))
        except (
            OSError,
            SafetensorError,
            KeyError,
            TypeError,
            RuntimeError,
            AttributeError,
        ) as error:
            raise InputError(f"cannot load {path} onto {encoder}: {describe(error)}") from error
        return weights
