"""The ROS edge of rei_bench. Nothing outside this subpackage imports rclpy."""
