"""Faster layers for passes over a few tokens after a long prompt, which is most of planning.

Each computes the same as the layer that it replaces, up to rounding.
"""

from collections.abc import Callable
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from transformers.cache_utils import Cache, DynamicLayer

_ATTENTION = "rei_grouped"
_USUAL_ROWS = 16
_SPARE_TOKENS = 256


def speed_up(model: Any) -> Callable[[], None]:
    """Changes the model in place, and returns a function that changes it back.

    Parts that it has no faster form of stay as they are.
    """
    config = model.config.get_text_config()
    softcap = getattr(config, "attn_logit_softcapping", None)
    if config._attn_implementation == "sdpa" and not softcap:
        transformers.AttentionInterface.register(_ATTENTION, _grouped_attention)
        model.set_attn_implementation(_ATTENTION)
    pack_linears(model)

    def undo() -> None:
        if config._attn_implementation == _ATTENTION:
            model.set_attn_implementation("sdpa")
        for name, module in list(model.named_modules()):
            if isinstance(module, _PackedLinear):
                model.set_submodule(name, module.unpacked())

    return undo


def pack_linears(model: Any) -> None:
    """Replaces the linear layers of a float32 model on the CPU with faster ones, in place.

    The model can then be neither trained nor saved.
    """
    on_cpu = model.device.type == "cpu" and model.dtype == torch.float32
    if on_cpu and _can_pack():
        for parent in list(model.modules()):
            for name, child in list(parent.named_children()):
                if type(child) is nn.Linear:
                    setattr(parent, name, _PackedLinear(child))


def new_cache() -> Any:
    """Returns an empty key-value cache that grows without copying itself on every pass."""
    return Cache(layer_class_to_replicate=_PreallocatedLayer)


class _PreallocatedLayer(DynamicLayer):  # type: ignore[misc]
    """A cache layer with spare capacity. transformers' own is copied whole on each pass."""

    _stores: tuple[Tensor, ...] = ()

    def update(self, keys: Tensor, values: Tensor, *_: Any, **__: Any) -> tuple[Tensor, Tensor]:
        if not self.is_initialized:
            self.lazy_initialization(keys, values)
        start = self.get_seq_length()
        end = start + keys.shape[-2]
        if not self._stores or end > self._stores[0].shape[-2]:
            old, self._stores = (
                self._stores,
                tuple(
                    new.new_empty(*new.shape[:2], end + _SPARE_TOKENS, new.shape[-1])
                    for new in (keys, values)
                ),
            )
            for store, kept in zip(self._stores, old, strict=False):
                store[..., :start, :] = kept[..., :start, :]
        for store, new in zip(self._stores, (keys, values), strict=True):
            store[..., start:end, :] = new
        self.keys, self.values = (store[..., :end, :] for store in self._stores)
        return self.keys, self.values


class _PackedLinear(nn.Module):
    """A linear layer whose weights are laid out once for oneDNN. With few rows, that is about twice
    as fast as MKL.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.bias = linear.bias
        self.weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), _USUAL_ROWS)

    def unpacked(self) -> nn.Linear:
        linear = nn.Linear(self.weight.shape[1], self.weight.shape[0], device="meta")
        linear.weight, linear.bias = nn.Parameter(self.weight.to_dense(), False), self.bias
        return linear

    def forward(self, rows: Tensor) -> Tensor:
        flat = rows.reshape(-1, rows.shape[-1])
        count = len(flat)
        # oneDNN builds and keeps a kernel for each number of rows, so there should be few of those.
        if count > _USUAL_ROWS and (spare := -count % _USUAL_ROWS):
            flat = nn.functional.pad(flat, (0, 0, 0, spare))
        product: Tensor = torch.ops.mkldnn._linear_pointwise(
            flat, self.weight, self.bias, "none", [], ""
        )
        return product[:count].view(*rows.shape[:-1], -1)


@torch.no_grad()
def _can_pack() -> bool:
    """Returns whether oneDNN's two operators work. They are private, and some builds lack them."""
    linear, rows = nn.Linear(8, 8), torch.ones(1, 2, 8)
    try:
        return torch.allclose(_PackedLinear(linear)(rows), linear(rows), atol=1e-5)
    except (AttributeError, RuntimeError):
        return False


def _grouped_attention(
    _: nn.Module, query: Tensor, key: Tensor, value: Tensor, mask: Tensor, **options: Any
) -> tuple[Tensor, None]:
    """Computes grouped-query attention without copying the keys for each head.

    The query heads that share their keys are passed as further rows of a single head.
    """
    batch, heads, rows, size = query.shape
    groups = heads // key.shape[1]
    output = nn.functional.scaled_dot_product_attention(
        query.reshape(batch, key.shape[1], groups * rows, size),
        key,
        value,
        mask.repeat(1, 1, groups, 1),
        scale=options.get("scaling"),
    )
    return output.reshape(batch, heads, rows, -1).transpose(1, 2).contiguous(), None
