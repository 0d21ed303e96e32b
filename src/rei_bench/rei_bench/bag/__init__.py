"""A run's rosbag2: writing it so that a kill loses nothing finished, and reading it without ROS."""

from rei_bench.bag.reader import read_topics
from rei_core.bag import BagWriter, Channel

__all__ = ["BagWriter", "Channel", "read_topics"]
