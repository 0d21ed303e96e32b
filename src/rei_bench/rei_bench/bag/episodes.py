"""A run's bag as whole episodes, which is how resuming and merging copy it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rei_bench.run.manifest import parse_manifest
from rei_core import InputError
from rei_core.bag import NAMESPACE, BagWriter, Codec, Damage, Stored, read_stored, salvage


class NoManifestError(InputError):
    """A bag is no run, or has lost its start."""


class StoredRun:
    """It reads the bag once, as it is used.

    With `salvaging`, it leaves out the episodes that damage has touched, and notes it in `damage`.
    """

    def __init__(self, bag: Path, salvaging: bool = False) -> None:
        self._codec, self._stored = Codec(), salvage(bag) if salvaging else read_stored(bag)
        self.damage: list[Damage] = []
        first = next(self._stored, None)
        if not isinstance(first, Stored) or first.channel.topic != f"{NAMESPACE}/manifest":
            raise NoManifestError(f"{bag} is not a run of rei: it does not start with a manifest")
        self._first = first
        self.manifest = parse_manifest(self._codec.decode(first).json, bag)

    def write_manifest(self, writer: BagWriter) -> None:
        """As `manifest` now stands, at the time that it had."""
        message = self._codec.decode(self._first)
        message.json = self.manifest.as_json()
        writer.write(self._first.channel, self._first.nanoseconds, self._codec.encode(message))

    def episodes(self) -> Iterator[tuple[Any, list[Stored]]]:
        """Each outcome with all the messages up to it. Those of an unfinished episode are left."""
        pending, is_whole = list[Stored](), True
        for stored in self._stored:
            if isinstance(stored, Damage):
                # The episode that ends next may have begun in what is lost.
                self.damage.append(stored)
                is_whole = False
                continue
            pending.append(stored)
            if stored.channel.topic == f"{NAMESPACE}/episode_outcome":
                if is_whole:
                    yield self._codec.decode(stored), pending
                pending, is_whole = [], True
