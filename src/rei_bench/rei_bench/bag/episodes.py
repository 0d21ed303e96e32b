"""A run's bag as whole episodes, which is how resuming and merging copy it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rei_core import InputError
from rei_core.bag import NAMESPACE, BagWriter, Codec, Stored, read_stored


class StoredRun:
    """It reads the bag once, as it is used."""

    def __init__(self, bag: Path) -> None:
        self._codec, self._stored = Codec(), read_stored(bag)
        first = next(self._stored, None)
        if first is None or first.channel.topic != f"{NAMESPACE}/manifest":
            raise InputError(f"{bag} is not a run of rei: it does not start with a manifest")
        self._first = first
        self.manifest: dict[str, Any] = json.loads(self._codec.decode(first).json)

    def write_manifest(self, writer: BagWriter) -> None:
        """As `manifest` now stands, at the time that it had."""
        message = self._codec.decode(self._first)
        message.json = json.dumps(self.manifest, indent=2)
        writer.write(self._first.channel, self._first.nanoseconds, self._codec.encode(message))

    def episodes(self) -> Iterator[tuple[Any, list[Stored]]]:
        """Each outcome with all the messages up to it. Those of an unfinished episode are left."""
        pending: list[Stored] = []
        for stored in self._stored:
            pending.append(stored)
            if stored.channel.topic == f"{NAMESPACE}/episode_outcome":
                yield self._codec.decode(stored), pending
                pending = []
