"""Optional nodes that connect the assistant to the perception and speech of a real robot."""
