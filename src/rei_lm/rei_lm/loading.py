"""Loads a model by name. torch, transformers and openai are imported only when one is loaded."""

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
"""The hub id of the model that is used if none is named. It is small enough for a CPU."""
DEVICES = ("auto", "cpu", "cuda")
"""Where a local model can run. "auto" takes a CUDA GPU if there is one."""
REQUEST_TIMEOUT = 120.0
"""The default time limit of one attempt at a request to a server, in seconds."""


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
    """Loads a causal language model, or connects to a server that has one.

    Args:
        source: A Hugging Face id, a folder, or the URL of an OpenAI-compatible server.
        device: Where a local model runs. It is one of `DEVICES`.
        name: Which of a server's models to use. It may be empty if the server has only one.
        timeout: The limit of one attempt at a request to a server, in seconds.
        decoding: How the model decodes. By default it is greedy and does not think.
        cache: A folder in which replies are kept and looked up. If it is empty, none are kept.
        deadline: The limit of a whole call to a server, with its retries, in seconds.
        concurrency: How many plans take turns with a local model. Each gets a key-value cache.

    Raises:
        InputError: The model cannot be loaded or reached, a library that it needs is missing, or an
            argument is wrong.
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
    # The seed is left out of the cache's key here, because the facts include it if the model
    # samples. They also include the model's revision.
    settings = asdict(decoding) | {
        "seed": 0,
        "server_options": server_fields(decoding.server_options),
    }
    return CachedModel(model, folder, identity | {"facts": dict(model.facts), "settings": settings})


def check_server_options(source: str, options: str) -> None:
    """Raises `InputError` if `options` is invalid, or sets fields though `source` is not a URL."""
    if server_fields(options) and not server_url(source):
        raise InputError(f"server_options are for a model behind a URL, and {source!r} is none")


def server_url(source: str) -> str:
    """Returns the base URL of a server's routes, or an empty string if `source` is not a URL.

    For example, `http://127.0.0.1:8080` and `http://127.0.0.1:8080/v1/chat/completions` both give
    `http://127.0.0.1:8080/v1`.

    Raises:
        InputError: The URL is malformed, or has a password or a query. A run records its URL, so
            that must hold no secret.
    """
    if "://" not in source:
        return ""
    # No message here repeats the URL, which may hold a secret.
    try:
        parts = urlsplit(source.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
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
    """Returns an error's first line, and its second if that has a link, as for a gated model."""
    first, *rest = str(error).strip().splitlines() or [type(error).__name__]
    return " ".join([first, *(line for line in rest[:1] if re.search("https?://", line))])
