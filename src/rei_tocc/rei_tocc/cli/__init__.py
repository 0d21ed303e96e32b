"""The commands that a robot has. They only parse and print, and import what is heavy late."""
