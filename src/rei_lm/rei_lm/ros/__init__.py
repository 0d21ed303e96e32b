"""The model node and its client. Nothing in rei_lm outside this subpackage imports rclpy."""

from rei_lm.ros.client import ModelClient

__all__ = ["ModelClient"]
