"""The interface that a simulator back end implements."""

from dataclasses import dataclass
from typing import Protocol

from rei_core import Scene, Skill, SkillResult


@dataclass(frozen=True)
class Frame:
    """An image from the robot's camera, whose height and width are in pixels."""

    height: int
    width: int
    rgb: bytes
    """The pixels row by row from the top, with three bytes for each."""


class Simulator(Protocol):
    """A room with a robot in it.

    A simulator is never told the goal: `Goal.holds` judges its scene. A skill that fails is an
    ordinary result. A back end that breaks raises `InfrastructureError`, and works again after the
    next `reset`.
    """

    def reset(self, scene: Scene, thor_json: str = "") -> None:
        """Starts a new episode. Nothing carries over from the one before.

        Args:
            scene: The room at the start.
            thor_json: The same room in the form from which AI2-THOR restores it. Other back ends
                ignore it.
        """

    def execute(self, skill: Skill) -> SkillResult:
        """Tries one skill, updates `scene`, and returns whether the skill worked or why not."""

    @property
    def scene(self) -> Scene:
        """The room as it is now."""

    @property
    def frame(self) -> Frame | None:
        """What the robot's camera sees, or None if it has no camera."""

    def close(self) -> None:
        """Frees whatever the back end holds, such as a child process."""
