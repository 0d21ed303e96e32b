"""The ROS edge of rei_lm. Nothing outside this subpackage imports rclpy."""
