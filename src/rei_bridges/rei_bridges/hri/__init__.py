"""Connects the assistant to ROS4HRI (REP 155), the ROS convention for perceiving people.

Nothing here needs ROS. `voices` and `persons` handle incoming speech, and `outbox` and `intents`
handle outgoing requests.
"""
