"""The ROS node of rei_sim. Nothing outside this subpackage imports rclpy."""
