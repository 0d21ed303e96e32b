"""The nodes of the bridges. Nothing outside this subpackage imports rclpy."""
