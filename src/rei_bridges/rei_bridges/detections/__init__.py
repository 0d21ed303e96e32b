"""The logic that turns 3D detections into a scene."""
