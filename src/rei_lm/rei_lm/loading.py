"""Loading a model by name. torch, transformers and requests are imported only here, and late."""

import hashlib
import sys
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from rei_core import InputError, ReiError
from rei_lm.protocol import BackEnd, Message, Prompt

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
DEVICES = ("auto", "cpu", "cuda")
REQUEST_TIMEOUT = 120.0


def load_model(
    source: str, device: str = "auto", name: str = "", timeout: float = REQUEST_TIMEOUT
) -> BackEnd:
    """A causal language model from a Hugging Face id, a folder or an OpenAI-compatible URL.

    `device` is for the first two, with half precision on CUDA. `name` and `timeout` are for a URL.
    """
    url = server_url(source)
    try:
        if url:
            from rei_lm.remote import RemoteModel

            return RemoteModel(url, name, timeout)
        return _load_local(source, device)
    except ModuleNotFoundError as error:
        wanted = "requests" if url else "torch transformers"
        raise InputError(f"this model needs {error.name}: pip install {wanted}") from error
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot load model {source!r}: {cause}") from error


def server_url(source: str) -> str:
    """The base of the server's routes, or nothing if `source` is no URL."""
    if "://" not in source:
        return ""
    # No message here repeats the URL, which may hold a secret.
    try:
        parts = urlsplit(source.strip())
        fit = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        fit = False
    if not fit:
        raise InputError("a model's URL must look like http://127.0.0.1:8080/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(
            "a model's URL is recorded, so it may hold no password or query; "
            "put the key in the environment, as REI_API_KEY"
        )
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return f"{parts.scheme}://{parts.netloc}{path or '/v1'}"


def _load_local(source: str, device: str) -> BackEnd:
    folder = Path(source).expanduser()
    is_path = folder.exists() or source.startswith(("/", ".", "~"))
    if is_path and not (folder / "config.json").is_file():
        raise ReiError("it has no config.json" if folder.is_dir() else "there is no such folder")
    import torch
    import transformers

    from rei_lm.hub import read_pretrained, snapshot
    from rei_lm.kernels import speed_up
    from rei_lm.local import LocalModel

    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "cpu"
    if device == "cuda" and not torch.cuda.is_available():
        raise ReiError("the device is cuda, but torch finds no CUDA GPU")
    dtype = torch.float32
    if device == "cuda":
        dtype = torch.bfloat16 if torch.cuda.is_bf16_supported() else torch.float16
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
        return weights, transformers.AutoTokenizer.from_pretrained(where)

    weights, tokenizer = read_pretrained(source, read)
    speed_up(weights.to(device))
    facts = {
        "revision": _fingerprint(folder) if is_path else (snapshot(source) or Path()).name,
        "device": torch.cuda.get_device_name() if device == "cuda" else device,
        "dtype": str(dtype).removeprefix("torch."),
    }
    model = LocalModel(weights, tokenizer, facts)
    # A model that cannot run says so now, and not in every episode.
    model.choose(Prompt((Message("user", "Hello."),)), ["Hello there.", "Bye."], [0.0, 0.0])
    return model


def _fingerprint(folder: Path) -> str:
    """Of each file's name, size, first and last megabyte: weights are too large to read twice."""
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, folder.iterdir())):
        size = path.stat().st_size
        with path.open("rb") as file:
            digest.update(f"{path.name} {size}".encode() + file.read(2**20))
            file.seek(max(size - 2**20, 0))
            digest.update(file.read())
    return digest.hexdigest()[:40]
