"""The pretrained sentence encoder, as it comes. It gives any name or word a meaning."""

from collections import OrderedDict
from collections.abc import Sequence
from functools import lru_cache

import torch
import transformers

from rei_core import InputError
from rei_lm.hub import read_pretrained

_REMEMBERED = 30_000
_BATCH = 128


class Encoder:
    def __init__(self, name: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            read_pretrained(name, self._load)
        except (OSError, ValueError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise InputError(f"cannot load the encoder {name!r}: {cause}") from error
        self._vectors: OrderedDict[str, torch.Tensor] = OrderedDict()
        self.pieces = lru_cache(_REMEMBERED)(self._pieces)

    def _pieces(self, word: str) -> list[int]:
        return self.tokenizer.encode(word, add_special_tokens=False) or [
            self.tokenizer.unk_token_id
        ]

    def _load(self, source: str) -> None:
        self.model = transformers.AutoModel.from_pretrained(source).eval()
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(source)
        self.model.requires_grad_(False)
        self.model.pooler = None

    @torch.no_grad()
    def embed(self, phrases: Sequence[str]) -> torch.Tensor:
        """A unit vector for each phrase. Phrases recur, so they are remembered."""
        new = sorted({phrase for phrase in phrases if phrase not in self._vectors}, key=len)
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            tokens = self.tokenizer(
                batch, padding=True, truncation=True, max_length=32, return_tensors="pt"
            )
            summed = (self.model(**tokens)[0] * tokens["attention_mask"][..., None]).sum(1)
            vectors = torch.nn.functional.normalize(summed, dim=-1)
            self._vectors.update(zip(batch, (v.clone() for v in vectors), strict=True))
        for phrase in phrases:
            self._vectors.move_to_end(phrase)
        rows = [self._vectors[phrase] for phrase in phrases]
        while len(self._vectors) > _REMEMBERED:
            self._vectors.popitem(last=False)
        return torch.stack(rows) if rows else torch.zeros(0, self.model.config.hidden_size)
