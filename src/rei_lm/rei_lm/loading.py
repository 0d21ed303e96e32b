"""Loading a model by name. torch, transformers and openai are imported only from here, and late."""

import math
import re
from dataclasses import asdict
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from rei_core import InputError, ReiError
from rei_lm.decoding import Decoding, server_fields
from rei_lm.protocol import BackEnd
from rei_lm.wrappers.cache import CachedModel, cache_folder

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
DEVICES = ("auto", "cpu", "cuda")
REQUEST_TIMEOUT = 120.0


def load_model(
    source: str,
    device: str = "auto",
    name: str = "",
    timeout: float = REQUEST_TIMEOUT,
    *,
    decoding: Decoding | None = None,
    cache: str = "",
    deadline: float = math.inf,
    concurrency: int = 1,
) -> BackEnd:
    """A causal language model from a Hugging Face id, a folder or an OpenAI-compatible URL.

    `cache` is a folder in which replies are kept. For a local model, `device` says where it runs,
    and `concurrency` how many plans take turns with it. For a URL, `name` picks one of the server's
    models, `timeout` bounds one attempt at a request, and `deadline` bounds a whole call of
    `generate` or `choose` with its retries. Both are in seconds.
    """
    url, decoding = server_url(source), decoding or Decoding()
    check_server_options(source, decoding.server_options)
    folder = cache_folder(cache) if cache else None
    model: BackEnd
    identity: dict[str, Any] = {}
    try:
        if url:
            from rei_lm.remote import RemoteModel

            model = RemoteModel(url, name, timeout, decoding, deadline)
            identity = {"url": url, **model.identity()} if folder else {}
        else:
            _check_folder(source)
            from rei_lm.local.loading import load_local

            model = load_local(source, device, decoding, concurrency)
    except ModuleNotFoundError as error:
        wanted = "openai" if url else "torch transformers"
        missing = wanted if url else error.name
        raise InputError(f"this model needs {missing}: pip install {wanted}") from error
    except Exception as error:
        raise InputError(f"cannot load model {source!r}: {_cause(error)}") from error
    if not folder:
        return model
    # The facts have the revision, and the seed where it matters.
    settings = asdict(decoding) | {
        "seed": 0,
        "server_options": server_fields(decoding.server_options),
    }
    return CachedModel(model, folder, identity | {"facts": dict(model.facts), "settings": settings})


def check_server_options(source: str, options: str) -> None:
    if server_fields(options) and not server_url(source):
        raise InputError(f"server_options are for a model behind a URL, and {source!r} is none")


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


def _check_folder(source: str) -> None:
    folder = Path(source).expanduser()
    is_path = folder.exists() or source.startswith(("/", ".", "~"))
    if is_path and not (folder / "config.json").is_file():
        raise ReiError("it has no config.json" if folder.is_dir() else "there is no such folder")


def _cause(error: Exception) -> str:
    """The first line of a long message, and the next if it has a link, as for a gated model."""
    first, *rest = str(error).strip().splitlines() or [type(error).__name__]
    return " ".join([first, *(line for line in rest[:1] if re.search("https?://", line))])
