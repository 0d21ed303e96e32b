"""Downloads the public corpora from their makers. corpora.toml pins and credits each file."""

import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Any

from rei_core import InputError
from rei_data.download import ChecksumError, download, verify_checksum

SERVER = "https://raw.githubusercontent.com"


def pinned_files() -> dict[str, dict[str, Any]]:
    """Returns the entries of corpora.toml by name."""
    return tomllib.loads((files("rei_training") / "corpora.toml").read_text("utf-8"))


def fetch_corpora(folder: Path, pins: dict[str, dict[str, Any]], server: str = SERVER) -> None:
    """Downloads the missing files, and raises `InputError` for any with a wrong checksum."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, pin in pins.items():
        path, url = folder / name, f"{server}/{pin['repository']}/{pin['commit']}/{pin['path']}"
        print(f"{name}: {pin['credit']}", flush=True)
        try:
            if path.exists():
                verify_checksum(path, pin["sha256"])
            else:
                download(url, path, pin["sha256"])
        except ChecksumError:
            raise InputError(f"{path} does not have the checksum of {url}") from None
