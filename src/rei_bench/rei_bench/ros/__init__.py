"""The nodes of rei_bench. No module outside this subpackage imports rclpy."""
