"""Task planners: from a request and a scene to skills."""

from rei_planner.methods import DIALOGUE_METHODS, request_from, task_text
from rei_planner.protocol import Planner, Request, Settings
from rei_planner.registry import planner_class
from rei_planner.robot import MAX_STEPS, Robot, StepLimitError

__all__ = [
    "DIALOGUE_METHODS",
    "MAX_STEPS",
    "Planner",
    "Request",
    "Robot",
    "Settings",
    "StepLimitError",
    "planner_class",
    "request_from",
    "task_text",
]
