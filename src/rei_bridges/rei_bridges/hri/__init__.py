"""The logic that connects the assistant to ROS4HRI (REP 155)."""
