"""Writes a run's rosbag2 so that a kill loses no finished episode, and reads it without ROS."""

from rei_bench.bag.reader import read_topics
from rei_core.bag import BagWriter, Channel

__all__ = ["BagWriter", "Channel", "read_topics"]
