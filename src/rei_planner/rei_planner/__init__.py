"""Task planners: from a request and a scene to skills."""

from rei_planner.briefing import Briefing, briefing_for
from rei_planner.catalogue import CATALOGUE, additions_of
from rei_planner.methods import DIALOGUE_METHODS, request_from, task_text
from rei_planner.protocol import PROTOCOLS, Planner, Request, Settings
from rei_planner.registry import planner_class
from rei_planner.robot import MAX_STEPS, Robot, StepLimitError

__all__ = [
    "CATALOGUE",
    "DIALOGUE_METHODS",
    "MAX_STEPS",
    "PROTOCOLS",
    "Briefing",
    "Planner",
    "Request",
    "Robot",
    "Settings",
    "StepLimitError",
    "additions_of",
    "briefing_for",
    "planner_class",
    "request_from",
    "task_text",
]
