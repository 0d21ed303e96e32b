"""Turns 3D detections into a scene, without ROS.

`parsing` checks each detection and makes a sighting of it. `tracker` matches the sightings to
tracks, one for each physical object, and `builder` makes a scene of the tracks.
"""
