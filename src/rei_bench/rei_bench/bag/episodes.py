"""Reads a run's bag episode by episode, for copying it when resuming, sorting or merging."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rei_bench.run.manifest import parse_manifest
from rei_core import InputError
from rei_core.bag import NAMESPACE, BagWriter, Codec, Damage, StoredMessage, read_stored, salvage


class NoManifestError(InputError):
    """A bag does not start with a manifest: it is not a run, or its start is damaged."""


class StoredRun:
    """A run's bag, with its `manifest`. The episodes can be iterated only once.

    With `salvaging`, damage is listed in `damage`, and the episodes that it touched are skipped.
    """

    def __init__(self, bag: Path, salvaging: bool = False) -> None:
        self._codec, self._stored = Codec(), salvage(bag) if salvaging else read_stored(bag)
        self.damage: list[Damage] = []
        first = next(self._stored, None)
        if not isinstance(first, StoredMessage) or first.channel.topic != f"{NAMESPACE}/manifest":
            raise NoManifestError(f"{bag} is not a run of rei: it does not start with a manifest")
        self._first = first
        self.manifest = parse_manifest(self._codec.decode(first).json, bag)

    def write_manifest(self, writer: BagWriter) -> None:
        """Writes the current value of `manifest`, with the time stamp of the stored one."""
        message = self._codec.decode(self._first)
        message.json = self.manifest.as_json()
        writer.write(self._first.channel, self._first.nanoseconds, self._codec.encode(message))

    def episodes(self) -> Iterator[tuple[Any, list[StoredMessage]]]:
        """Yields each finished episode's outcome and messages, of which the outcome is the last."""
        pending, is_intact = list[StoredMessage](), True
        for stored in self._stored:
            if isinstance(stored, Damage):
                # The episode that ends next may have begun in what is lost.
                self.damage.append(stored)
                is_intact = False
                continue
            pending.append(stored)
            if stored.channel.topic == f"{NAMESPACE}/episode_outcome":
                if is_intact:
                    yield self._codec.decode(stored), pending
                pending, is_intact = [], True
