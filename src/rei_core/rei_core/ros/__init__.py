"""What all rei nodes share. Nothing outside this subpackage imports rclpy."""

import os
import sys

# ROS from pip wheels has no setup script to say where its packages are.
os.environ.setdefault("AMENT_PREFIX_PATH", sys.prefix)
