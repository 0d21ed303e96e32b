"""The base classes and helpers of rei's nodes. No other part of `rei_core` imports rclpy."""

import os
import sys

from rei_core.ros.channels import channel_for
from rei_core.ros.main import run_node
from rei_core.ros.managed import ManagedNode
from rei_core.ros.node import ReiNode
from rei_core.ros.readiness import await_graph
from rei_core.ros.recorder import Recorder
from rei_core.ros.scenes import SceneCache

# ROS from pip wheels has no setup script to say where its packages are.
os.environ.setdefault("AMENT_PREFIX_PATH", sys.prefix)

__all__ = [
    "ManagedNode",
    "Recorder",
    "ReiNode",
    "SceneCache",
    "await_graph",
    "channel_for",
    "run_node",
]
