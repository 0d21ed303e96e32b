"""The ROS node of rei_planner. Nothing outside this subpackage imports rclpy."""
