"""The manifest, which records what a run was given and what it ran on.

It is the first message of the run's bag, and `manifest.json` beside the bag is a copy.
docs/runs.md explains the keys. A field that is None or UNSET is left out of the JSON.
"""

import contextlib
import json
from pathlib import Path
from typing import Any

import msgspec
from msgspec import UNSET, Struct, UnsetType

from rei_bench.run import folder
from rei_core import InputError
from rei_core.files import atomic_write

FORMAT_VERSION = 1

_REQUIRED_OPTIONS = ("planner", "method", "ask", "model", "model_name", "affordances", "sim")


class DatasetFacts(Struct):
    """The name of the data, a note that every report repeats, and the digest of its tasks."""

    name: str
    note: str
    sha256: str


class AnswerFacts(Struct):
    """An answer sheet's digest, its rows, how many are blank, and the episodes `of` the data."""

    sha256: str
    rows: int
    blank: int
    of: int


class Code(Struct):
    """The digest of rei's source files, and the git commit if rei ran from a clone."""

    sha256: str
    commit: str


class Hardware(Struct):
    """The machine. `cores` counts only those that the run was allowed to use."""

    system: str
    processor: str
    cores: int
    memory_gib: float


class Resume(Struct, omit_defaults=True):
    """One resumption of a run. It has code, versions or hardware only if they had changed."""

    time: str
    kept: int
    played_again: dict[str, str]
    """The error of each episode that the infrastructure had failed, by the episode's id."""
    damage: list[dict[str, int | bool]] | UnsetType = UNSET
    """The fields of each `rei_core.bag.Damage` that was found in the bag."""
    concurrency: int | UnsetType = UNSET
    code: Code | None = None
    versions: dict[str, str] | None = None
    hardware: Hardware | None = None


class Shard(Struct):
    """One of the parts from which a sweep merged a run."""

    episodes: int
    code: Code
    hardware: Hardware


class Manifest(Struct, kw_only=True, omit_defaults=True):
    """A run's manifest, with its fields in the order of the stored keys."""

    format_version: int
    options: dict[str, Any]
    """The fields of `EvalOptions`, as far as the release that began the run had them."""
    uses_model: bool
    model: dict[str, str]
    dataset: DatasetFacts
    answers: AnswerFacts | None = None
    prompts: dict[str, str]
    episodes: int
    code: Code
    versions: dict[str, str]
    hardware: Hardware
    resumes: list[Resume]
    shards: list[Shard] | None = None

    def __post_init__(self) -> None:
        if missing := [name for name in _REQUIRED_OPTIONS if name not in self.options]:
            raise ValueError(f"its options lack {', '.join(missing)}")

    @property
    def protocol(self) -> str:
        """The run's protocol, even if the run is older than that option."""
        return str((folder.IMPLIED_OPTIONS | self.options)["protocol"])

    def as_dict(self) -> dict[str, Any]:
        """Returns the manifest as plain dictionaries and lists, exactly as it is stored."""
        return dict(msgspec.to_builtins(self))

    def as_json(self) -> str:
        """Returns the text that is stored."""
        return json.dumps(self.as_dict(), indent=2)


def parse_manifest(text: str | bytes, source: Path | str) -> Manifest:
    """Returns the manifest in JSON text, or raises an `InputError` that names `source`."""
    try:
        # msgspec's own decoder refuses the escapes that stand for a path that is not UTF-8.
        return msgspec.convert(json.loads(text), Manifest)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(
            f"the manifest of {source} is damaged, or a later rei wrote it: {error}"
        ) from None


def read_copy(out: Path) -> Manifest | None:
    """Returns the manifest.json in a run's folder, or None if that is missing or damaged."""
    with contextlib.suppress(OSError, InputError):
        return parse_manifest((out / folder.MANIFEST_FILE).read_bytes(), out)
    return None


def write_copy(out: Path, manifest: Manifest) -> None:
    """Replaces the manifest.json in a run's folder in one step."""
    with atomic_write(out / folder.MANIFEST_FILE) as draft:
        draft.write_text(manifest.as_json() + "\n", "utf-8")
