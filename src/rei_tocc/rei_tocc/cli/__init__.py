"""The `rei` commands that a robot has: doctor, replay, resolve and serve.

They only parse arguments and print results. Heavy libraries are imported when a command runs.
"""
