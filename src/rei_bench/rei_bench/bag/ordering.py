"""Sorts the episodes of a bag into the order of the data set."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rei_bench.bag.episodes import StoredRun
from rei_core.bag import BagWriter, Channel, StoredMessage


def sort_episodes(bag: Path, order: Sequence[str], channels: Iterable[Channel]) -> None:
    """Atomically replaces a closed bag with one that has its episodes in the order of these ids.

    Concurrent episodes are recorded as they end. Sorting gives the order of a sequential run.
    """
    old, writer = StoredRun(bag), BagWriter(bag, channels)
    with writer.draft():
        old.write_manifest(writer)
        for messages in _in_order(old, order, bag):
            for stored in messages:
                writer.write(*stored)
            writer.end_chunk()
    writer.close()


def _in_order(run: StoredRun, order: Sequence[str], folder: Path) -> Iterator[list[StoredMessage]]:
    """Yields the episodes in order. Early ones wait on disk, as they may not fit in memory."""
    due = list(reversed(order))
    offsets: dict[str, int] = {}
    channels: dict[str, Channel] = {}
    with tempfile.TemporaryFile(dir=folder) as spool:

        def fetch(episode: str) -> list[StoredMessage]:
            spool.seek(offsets.pop(episode))
            return [StoredMessage(channels[topic], *rest) for topic, *rest in pickle.load(spool)]

        for outcome, messages in run.episodes():
            if due and outcome.conversation == due[-1]:
                due.pop()
                yield messages
            else:
                offsets[outcome.conversation] = spool.seek(0, 2)
                channels |= {stored.channel.topic: stored.channel for stored in messages}
                pickle.dump([(channel.topic, *rest) for channel, *rest in messages], spool)
            while due and due[-1] in offsets:
                yield fetch(due.pop())
        # If an episode is missing, those after it are still here.
        for episode in dict.fromkeys([*reversed(due), *offsets]):
            if episode in offsets:
                yield fetch(episode)
