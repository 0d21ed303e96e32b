"""Reads and writes rosbag2 files without ROS.

A killed writer loses nothing that it had flushed. The reader accepts bags from any recorder,
including bags that are unfinished or damaged.
"""

from rei_core.bag.codec import Codec
from rei_core.bag.definitions import installed_type
from rei_core.bag.layout import (
    BAG_FOLDER,
    METADATA_FILE,
    NAMESPACE,
    STORAGE_FILE,
    Channel,
    StoredMessage,
)
from rei_core.bag.libraries import INSTALL_COMMAND
from rei_core.bag.mcap_file import Damage
from rei_core.bag.reader import DamagedBagError, bag_errors, read_stored, salvage
from rei_core.bag.writer import BagWriter

__all__ = [
    "BAG_FOLDER",
    "INSTALL_COMMAND",
    "METADATA_FILE",
    "NAMESPACE",
    "STORAGE_FILE",
    "BagWriter",
    "Channel",
    "Codec",
    "Damage",
    "DamagedBagError",
    "StoredMessage",
    "bag_errors",
    "installed_type",
    "read_stored",
    "salvage",
]
