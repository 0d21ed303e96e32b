"""Reading an answer as a structured goal, for a planner that reads no English."""

import threading

from rei_core import Dialogue, Instruction, Resolution, Scene, Speaker, Status, Turn
from rei_tocc import Settings, resolver_class


class GoalReader:
    """Gives the grounded resolver an answer and the scene, and never the dialogue.

    Calls from several threads take turns.
    """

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
