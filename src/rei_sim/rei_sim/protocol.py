"""What the simulator node needs of a back end."""

from dataclasses import dataclass
from typing import Protocol

from rei_core import Scene, Skill, SkillResult


@dataclass(frozen=True)
class Frame:
    height: int
    width: int
    rgb: bytes
    """Row by row from the top, three bytes a pixel."""


class Simulator(Protocol):
    """A room with a robot in it. It never learns the goal: `Goal.holds` judges its scene.

    A skill that fails is a result. A back end that breaks raises `InfrastructureError`,
    and works again after the next `reset`.
    """

    def reset(self, scene: Scene, thor_json: str = "") -> None:
        """Start afresh in this room. Nothing carries over from the episode before."""

    def execute(self, skill: Skill) -> SkillResult: ...

    @property
    def scene(self) -> Scene: ...

    @property
    def frame(self) -> Frame | None:
        """What the robot's camera sees, if it has one."""

    def close(self) -> None:
        """Free whatever the back end holds."""
