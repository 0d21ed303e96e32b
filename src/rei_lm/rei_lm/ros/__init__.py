"""The ROS edge of rei_lm. Nothing outside this subpackage imports rclpy."""

from rei_lm.ros.client import ModelClient

__all__ = ["ModelClient"]
