"""Runs the assistant. The arguments are the options of `rei serve`, and so are the nodes."""

from launch import LaunchDescription
from rei_core.ros.launching import describe_launch
from rei_tocc.assistant.graph import AssistantOptions, assistant_graph


def generate_launch_description() -> LaunchDescription:
    return describe_launch(
        AssistantOptions, assistant_graph, "assistant.launch.py", inherits_namespace=True
    )
