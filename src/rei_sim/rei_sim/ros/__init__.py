"""The ROS edge of rei_sim. Nothing outside this subpackage imports rclpy."""
