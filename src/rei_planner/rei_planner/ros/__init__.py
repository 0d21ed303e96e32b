"""The ROS edge of rei_planner. Nothing outside this subpackage imports rclpy."""
