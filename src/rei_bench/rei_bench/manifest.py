"""What a run says of itself, in the first message of its bag."""

import contextlib
import platform
from dataclasses import asdict
from importlib import metadata
from typing import Any

from rei_bench.options import EvalOptions
from rei_data import Dataset

FORMAT_VERSION = 1

# A pip install is called rei, and a colcon install rei_bench.
_PACKAGES = ("rei", "rei_bench", "torch", "transformers", "up-fast-downward")


def manifest_for(options: EvalOptions, dataset: Dataset, episodes: int) -> dict[str, Any]:
    versions = {"python": platform.python_version()}
    for package in _PACKAGES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    return {
        "format_version": FORMAT_VERSION,
        "options": asdict(options),
        "uses_model": options.uses_model,
        "dataset": {"name": dataset.name, "note": dataset.note},
        "episodes": episodes,
        "versions": versions,
    }
