"""What a language model is shown of a task and may answer, under each protocol."""

from collections.abc import Sequence

from rei_core import Scene, SceneObject, Skill
from rei_lm import Prompt
from rei_planner.prompting import examples
from rei_planner.prompting.affordance import skills_for, skills_on_offer, things_on_offer
from rei_planner.prompting.catalogue import catalogue
from rei_planner.protocol import Request, Settings


class Briefing:
    """Under rei's protocol, examples suit the request and the choices suit the room."""

    def __init__(self, settings: Settings, request: Request) -> None:
        self._grounded, self._request = settings.affordances, request

    def prompt(self, planner: str, scene: Scene) -> Prompt:
        return examples.planning_prompt(planner, self._request, scene if self._grounded else None)

    def executor_prompt(self, subgoal: str) -> Prompt:
        return examples.executor_prompt(subgoal)

    def things(self, scene: Scene) -> Sequence[SceneObject]:
        """Returns the things that the model may name."""
        return things_on_offer(scene, self._grounded)

    def skills(self, scene: Scene) -> dict[Skill | None, float]:
        """Returns the skills that the model may choose, each with its chance of working."""
        return skills_on_offer(scene, self._grounded)


class PaperBriefing(Briefing):
    """Under the paper's protocol, every task has the same examples and the same choices."""

    def prompt(self, planner: str, scene: Scene) -> Prompt:
        return examples.fixed_prompt(planner, self._request)

    def executor_prompt(self, subgoal: str) -> Prompt:
        return examples.fixed_executor_prompt(subgoal)

    def things(self, scene: Scene) -> Sequence[SceneObject]:
        return self._request.catalogue or catalogue()

    def skills(self, scene: Scene) -> dict[Skill | None, float]:
        return dict.fromkeys(skills_for(self.things(scene)), 1.0)


def briefing_for(settings: Settings, request: Request) -> Briefing:
    return (PaperBriefing if settings.protocol == "paper" else Briefing)(settings, request)
