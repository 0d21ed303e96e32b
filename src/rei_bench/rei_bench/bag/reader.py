"""Reads a run's bag, from the definitions that it carries."""

from collections.abc import Iterator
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
    bag_errors,
    read_stored,
)


def read_topics(run: Path | str, *names: str) -> Iterator[tuple[str, Any]]:
    """The messages of a run on these topics, or on all, each with its topic's name, in order.

    `run` is a run's folder or the bag in it. A run that was killed, or is still going, reads too.
    """

    def short(topic: str) -> str:
        return topic.removeprefix(f"{NAMESPACE}/")

    def wanted(topic: str) -> bool:
        return not names or short(topic) in names

    folder = _bag_folder(Path(run).expanduser())
    codec = Codec()
    try:
        with bag_errors(folder):
            for stored in read_stored(folder, lambda channel: wanted(channel.topic)):
                yield short(stored.channel.topic), codec.decode(stored)
    except DamagedBagError as error:
        raise InputError(f"{error}; rei eval --resume plays the lost episodes again") from None


def _bag_folder(run: Path) -> Path:
    for folder in (run / BAG_FOLDER, run):
        if (folder / METADATA_FILE).is_file() or (folder / STORAGE_FILE).is_file():
            return folder
    raise InputError(f"{run} holds no bag" if run.exists() else f"the run {run} does not exist")
