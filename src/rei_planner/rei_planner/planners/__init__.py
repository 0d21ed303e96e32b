"""The built-in planners, one in each file."""
