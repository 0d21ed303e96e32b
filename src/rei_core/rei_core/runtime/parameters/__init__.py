"""Node parameters: their typed tables, ROS parameter files, and the checks on both."""
