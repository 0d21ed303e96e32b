"""Defines nodes' parameters as typed tables, and checks ROS parameter files against them."""
