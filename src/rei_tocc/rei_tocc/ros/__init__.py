"""The ROS edge of rei_tocc. Nothing outside this subpackage imports rclpy."""
