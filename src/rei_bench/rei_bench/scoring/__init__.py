"""Judges episodes. Nothing here uses the resolver or the planner that it judges."""
