"""The benchmark: it plays episodes through the ROS graph, records a bag and reports on it."""
