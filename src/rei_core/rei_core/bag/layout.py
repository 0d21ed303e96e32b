"""The parts of a bag, and the names of the files in the bags that rei writes."""

from dataclasses import dataclass
from typing import NamedTuple

BAG_FOLDER = "bag"
"""The name of the bag's folder inside the folder of a run or a recording."""
STORAGE_FILE = "bag_0.mcap"
"""The file that holds the messages."""
METADATA_FILE = "metadata.yaml"
"""rosbag2's summary of a bag. It is written when the bag is closed."""
NAMESPACE = "/rei_bench"
"""A bag's topics are in this namespace whatever the run's was, so playback cannot move a robot."""


@dataclass(frozen=True)
class Channel:
    """A topic in a bag, with all that is needed to decode and replay its messages."""

    topic: str
    type: str
    definition: str
    """The type's .msg file followed by those of the types that it uses, in rosbag2's format."""
    type_hash: str
    qos: str
    """The publishers' quality-of-service profiles, in rosbag2's YAML."""


class StoredMessage(NamedTuple):
    """One message in a bag: its channel, the time at which it was recorded, and its CDR bytes."""

    channel: Channel
    nanoseconds: int
    data: bytes
