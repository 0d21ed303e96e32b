"""Runs the bench. The arguments are the options of `rei eval`, and so are the nodes."""

from launch import LaunchDescription
from rei_bench.run.graph import graph_for
from rei_bench.run.options import EvalOptions
from rei_core.ros.launching import describe_launch


def generate_launch_description() -> LaunchDescription:
    return describe_launch(EvalOptions, graph_for, "eval.launch.py")
