"""Reads a run's bag without ROS, using the message definitions that are stored in it."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from rei_core import InputError
from rei_core.bag import (
    BAG_FOLDER,
    METADATA_FILE,
    NAMESPACE,
    STORAGE_FILE,
    Codec,
    DamagedBagError,
    StoredMessage,
    bag_errors,
    read_stored,
)


def read_topics(run: Path | str, *names: str) -> Iterator[tuple[str, Any]]:
    """Yields a (topic name, message) pair for each message of a run, in the recorded order.

    `run` is a run's folder or the bag in it. `names` are topics without their namespace, such as
    "episode_outcome"; without any, all topics are read. A run that was killed or is still going can
    be read too. Raises `InputError` if there is no bag, or it is damaged in the middle.
    """
    with _opened(run, names) as (codec, found):
        for topic, stored in found:
            yield topic, codec.decode(stored)


class EpisodeMessages:
    """One episode's `outcome` and its other messages, which are decoded only on demand."""

    def __init__(self, codec: Codec, outcome: Any, stored: dict[str, list[StoredMessage]]) -> None:
        self._codec, self._stored = codec, stored
        self.outcome = outcome

    def first(self, topic: str) -> Any:
        """Returns the episode's first message on a topic, or None."""
        return self._first_own(self._stored.get(topic, ()))

    def last(self, topic: str) -> Any:
        """Returns the episode's last message on a topic, or None."""
        return self._first_own(reversed(self._stored.get(topic, ())))

    def _first_own(self, stored: Iterable[StoredMessage]) -> Any:
        # An abandoned episode may still send messages during the next one.
        own = self.outcome.conversation
        return next((m for m in map(self._codec.decode, stored) if m.conversation == own), None)


def read_episodes(run: Path | str, *names: str) -> Iterator[tuple[str, Any]]:
    """Yields ("manifest", message), and then ("episode_outcome", `EpisodeMessages`) pairs.

    Each `EpisodeMessages` holds the episode's messages on the topics in `names`.
    """
    pending = defaultdict[str, list[StoredMessage]](list)
    with _opened(run, ["manifest", "episode_outcome", *names]) as (codec, found):
        for topic, stored in found:
            if topic == "manifest":
                yield topic, codec.decode(stored)
            elif topic == "episode_outcome":
                yield topic, EpisodeMessages(codec, codec.decode(stored), pending)
                pending = defaultdict(list)
            else:
                pending[topic].append(stored)


@contextlib.contextmanager
def _opened(
    run: Path | str, names: Sequence[str]
) -> Iterator[tuple[Codec, Iterator[tuple[str, StoredMessage]]]]:
    def short(topic: str) -> str:
        return topic.removeprefix(f"{NAMESPACE}/")

    def wanted(topic: str) -> bool:
        return not names or short(topic) in names

    folder = _bag_folder(Path(run).expanduser())
    found = read_stored(folder, lambda channel: wanted(channel.topic))
    try:
        with bag_errors(folder):
            yield Codec(), ((short(stored.channel.topic), stored) for stored in found)
    except DamagedBagError as error:
        raise InputError(f"{error}; rei eval --resume plays the lost episodes again") from None


def _bag_folder(run: Path) -> Path:
    for folder in (run / BAG_FOLDER, run):
        if (folder / METADATA_FILE).is_file() or (folder / STORAGE_FILE).is_file():
            return folder
    raise InputError(f"{run} holds no bag" if run.exists() else f"the run {run} does not exist")
