"""The bench: runs episodes through the ROS graph, bags them, and reports on the bag."""
