"""Loads a model and its tokenizer from a folder or from Hugging Face's hub."""

import hashlib
import logging
import sys
from pathlib import Path
from typing import Any

import torch
import transformers

from rei_core import ReiError
from rei_lm.decoding import Decoding
from rei_lm.hub import read_pretrained, snapshot
from rei_lm.local.model import LocalModel
from rei_lm.protocol import Message, Prompt

_log = logging.getLogger(__name__)


def load_local(source: str, device: str, decoding: Decoding, concurrency: int) -> LocalModel:
    """Loads a local model, and makes one call to check that it works. See `load_model`."""
    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "cpu"
    if device == "cuda" and not torch.cuda.is_available():
        raise ReiError("the device is cuda, but torch finds no CUDA GPU")
    dtype = dtype_for(device)
    transformers.logging.set_verbosity_error()
    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()

    def read(where: str) -> tuple[Any, Any]:
        transformers.AutoConfig.from_pretrained(where)
        weights, loaded = transformers.AutoModelForCausalLM.from_pretrained(
            where, dtype=dtype, output_loading_info=True
        )
        if loaded["missing_keys"]:
            raise ReiError("its weights are not those of a causal language model")
        return weights, _tokenizer(where)

    weights, tokenizer = read_pretrained(source, read)
    if tokenizer.chat_template is None:
        _log.warning(
            "warning: %s has no chat template, so it is given a plain transcript; "
            "if it is an instruct model, its chat_template.jinja is missing",
            source,
        )
    folder = Path(source).expanduser()
    facts = {
        "revision": _fingerprint(folder) if folder.exists() else (snapshot(source) or Path()).name,
        "device": torch.cuda.get_device_name() if device == "cuda" else device,
        "dtype": str(dtype).removeprefix("torch."),
    }
    model = LocalModel(
        weights.to(device), tokenizer, facts, decoding, concurrency=concurrency, speed_up=True
    )
    # A model that cannot run, or never stops thinking, says so now and not in every episode.
    model.choose(Prompt((Message("user", "Hello."),)), ["Hello there.", "Bye."], [0.0, 0.0])
    return model


def dtype_for(device: str) -> torch.dtype:
    """Returns the type of the weights on a device: float32 on a CPU, and 16 bits on a GPU.

    A GPU from before Ampere, such as a T4 or a V100, only emulates bfloat16, and slowly. It gets
    float16.
    """
    if device != "cuda":
        return torch.float32
    native = torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if native else torch.float16


def _tokenizer(where: str) -> Any:
    """Loads the tokenizer and checks that it works.

    If its files are missing, transformers silently makes an empty one for some families of model.
    """
    missing = "it has no usable tokenizer; add tokenizer.json and tokenizer_config.json"
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(where)
    except (ValueError, TypeError) as error:
        raise ValueError(f"{missing} ({' '.join(str(error).split())[:200]})") from error
    tokens = tokenizer.encode("find the mug", add_special_tokens=False)
    if not tokenizer.decode(tokens, skip_special_tokens=True).strip():
        raise ValueError(missing)
    return tokenizer


def _fingerprint(folder: Path) -> str:
    """Returns a hash of each file's name, size, and first and last megabyte.

    Weights are too large to read a second time in full.
    """
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, folder.iterdir())):
        size = path.stat().st_size
        with path.open("rb") as file:
            digest.update(f"{path.name} {size}".encode() + file.read(2**20))
            file.seek(max(size - 2**20, 0))
            digest.update(file.read())
    return digest.hexdigest()[:40]
