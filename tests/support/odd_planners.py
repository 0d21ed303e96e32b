"""Planners that the tests plug in by entry point."""

import os
import signal
import time

from rei_core import Action, NoAnswerError, Skill
from rei_planner import Planner


class Done(Planner):
    def run(self, request, robot):
        pass


class ThreadCounts(Planner):
    """Gives up at once, with the counts of threads that its process was given as the reason."""

    def run(self, request, robot):
        names = ("OMP", "MKL", "OPENBLAS")
        raise NoAnswerError(" ".join(os.getenv(f"{name}_NUM_THREADS", "-") for name in names))


class Moody(Planner):
    """Does what one word of the request says."""

    def run(self, request, robot):
        if request.text == "crash":
            raise ZeroDivisionError("on purpose")
        if request.text == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        if request.text == "flake" and os.getenv("FLAKE"):
            raise ConnectionError("on purpose")
        time.sleep(float(os.getenv("PACE", "0")))
        while request.text == "dawdle":
            time.sleep(0.1)
            robot.execute()
        robot.execute(Skill(Action.FIND, "Mug"), Skill(Action.PICK_UP, "Mug"))
        if request.text in ("work", "flake"):
            robot.execute(Skill(Action.FIND, "Shelf"), Skill(Action.PUT_DOWN, "Mug"))
