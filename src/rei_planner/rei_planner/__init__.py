"""Task planners, which turn a request and a scene into skills.

To add one, subclass `Planner`, write its `run` method, and list the class in the entry point group
`rei.planners`. The built-in planners are in `planners/`, one in each file.
"""

from rei_planner.pddl.solver import solver_installed, solver_path
from rei_planner.prompting.briefing import Briefing, briefing_for
from rei_planner.prompting.catalogue import CATALOGUE, additions_of
from rei_planner.prompting.methods import DIALOGUE_METHODS, request_from, task_text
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
    "solver_installed",
    "solver_path",
    "task_text",
]
