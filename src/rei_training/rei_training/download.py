"""Getting the public corpora from their makers. corpora.toml pins and credits each file."""

import hashlib
import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Any

from rei_core import InputError
from rei_data.download import discard, download

SERVER = "https://raw.githubusercontent.com"


def pinned_files() -> dict[str, dict[str, Any]]:
    """Returns the entries of corpora.toml by name."""
    return tomllib.loads((files("rei_training") / "corpora.toml").read_text("utf-8"))


def fetch_corpora(folder: Path, pins: dict[str, dict[str, Any]], server: str = SERVER) -> None:
    """Downloads the files that the folder lacks, and refuses any whose checksum is wrong."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, pin in pins.items():
        path, url = folder / name, f"{server}/{pin['repository']}/{pin['commit']}/{pin['path']}"
        print(f"{name}: {pin['credit']}", flush=True)
        if downloaded := not path.exists():
            download(url, path)
        if hashlib.sha256(path.read_bytes()).hexdigest() != pin["sha256"]:
            if downloaded:
                discard(path)
            raise InputError(f"{path} does not have the checksum of {url}")
