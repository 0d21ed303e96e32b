"""Turns an answer into a structured goal, for a planner that cannot read English."""

import threading

from rei_core import Dialogue, Instruction, Resolution, Scene, Speaker, Status, Turn
from rei_tocc import Settings, resolver_class


class GoalReader:
    """Runs the grounded resolver on an answer and the scene alone, one call at a time."""

    def __init__(self) -> None:
        self._resolver = resolver_class("grounded")(Settings(closed_world=True))
        self._lock = threading.Lock()

    def read(self, answer: str, scene: Scene) -> Resolution:
        """Returns the answer with its likeliest goal, or `NO_REQUEST` if it asks for nothing."""
        with self._lock:
            found = self._resolver.resolve(Dialogue((), Turn(Speaker.HUMAN, answer)), scene)
        if not (guess := found.instruction):
            return Resolution(Status.NO_REQUEST, detail="the answer was not taken for a request")
        instruction = Instruction(answer, goal=guess.goal, requests=guess.requests)
        return Resolution(Status.RESOLVED, instruction)
