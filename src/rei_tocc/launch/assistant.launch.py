"""Launches the live assistant, with the same options and the same nodes as `rei serve`."""

from launch import LaunchDescription
from rei_core.ros.launching import describe_launch
from rei_tocc.assistant.graph import AssistantOptions, assistant_graph


def generate_launch_description() -> LaunchDescription:
    return describe_launch(
        AssistantOptions, assistant_graph, "assistant.launch.py", inherits_namespace=True
    )
