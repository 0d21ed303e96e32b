"""Decides what a language model is shown of a task and what it may answer, under each protocol."""

from collections.abc import Sequence

from rei_core import Scene, SceneObject, Skill
from rei_lm import Prompt
from rei_planner.prompting import examples
from rei_planner.prompting.affordance import skills_for, skills_on_offer, things_on_offer
from rei_planner.prompting.catalogue import catalogue
from rei_planner.protocol import Request, Settings


class Briefing:
    """The prompts and the choices for one task. Get one from `briefing_for`.

    This class follows rei's protocol, in which the examples suit the request and the choices suit
    the room. A planner that takes its objects and skills from a briefing follows `--protocol` and
    `--no-affordances` with no code of its own.
    """

    def __init__(self, settings: Settings, request: Request) -> None:
        self._use_affordances, self._request = settings.affordances, request

    def prompt(self, planner: str, scene: Scene) -> Prompt:
        """Returns the few-shot prompt of a built-in planner: `saycan`, `dag`, `hpe` or `llmp`."""
        return examples.planning_prompt(
            planner, self._request, scene if self._use_affordances else None
        )

    def executor_prompt(self, subgoal: str) -> Prompt:
        """Returns the few-shot prompt with which HPE's executor works on one subgoal."""
        return examples.executor_prompt(subgoal)

    def things(self, scene: Scene) -> Sequence[SceneObject]:
        """Returns the objects that the model may name."""
        return things_on_offer(scene, self._use_affordances)

    def skills(self, scene: Scene) -> dict[Skill | None, float]:
        """Returns the skills that the model may choose, each with its affordance.

        "Done" is not among them. A planner that offers it adds the key None.
        """
        return skills_on_offer(scene, self._use_affordances)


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
    """Returns the briefing for a request, under the protocol that the settings name."""
    return (PaperBriefing if settings.protocol == "paper" else Briefing)(settings, request)
