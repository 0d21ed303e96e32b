"""What a bag is made of, and where rei's own bags keep it."""

from dataclasses import dataclass
from typing import NamedTuple

BAG_FOLDER = "bag"
"""The bag's place in the folder of a run or of a recording."""
STORAGE_FILE = "bag_0.mcap"
METADATA_FILE = "metadata.yaml"
NAMESPACE = "/rei_bench"
"""Where a bag has its topics, whatever the run's namespace was. Playing it cannot move a robot."""


@dataclass(frozen=True)
class Channel:
    topic: str
    type: str
    definition: str
    """The type's .msg file followed by those of the types that it uses, as rosbag2 joins them."""
    type_hash: str
    qos: str
    """The offered profiles, as rosbag2's YAML."""


class Stored(NamedTuple):
    """A message as a bag holds it."""

    channel: Channel
    nanoseconds: int
    data: bytes
