"""Works out from an episode's messages why it failed, and whether its dialogue names the target.

This is done when the report is made, so that it also works for the runs of earlier releases.
"""

from rei_bench.bag.reader import EpisodeMessages
from rei_bench.scoring.causes import FailedEpisode, cause_of
from rei_bench.scoring.metrics import DIALOGUE_NAMES_TARGET, dialogue_names
from rei_bench.scoring.verdict import Verdict
from rei_core import Scene, Status, messages

_RESOLVER_FAILED = "failed"


class Diagnosis:
    """Diagnoses the episodes of one run. It caches each task's scene, so use one for each run."""

    TOPICS = ("scene", "pending_turn", "resolution", "resolved_instruction", "plan_result")

    def __init__(self) -> None:
        self._scenes: dict[str, Scene] = {}

    def cause(self, episode: EpisodeMessages) -> str:
        """Returns the value of the episode's `Cause`, or an empty string if it succeeded."""
        outcome = episode.outcome
        if outcome.verdict == Verdict.SUCCESS:
            return ""
        resolution, plan = episode.last("resolution"), episode.last("plan_result")
        status = resolution.status if resolution else Status.RESOLVED
        instruction = episode.last("resolved_instruction")
        failed = FailedEpisode(
            messages.goal_from_msg(outcome.goal),
            self._scene(episode),
            instruction=instruction and messages.instruction_from_msg(instruction),
            steps=[messages.result_from_msg(step) for step in plan.steps] if plan else (),
            detail=outcome.detail,
            bad_answers=outcome.bad_answers,
            no_request=status not in (Status.RESOLVED, _RESOLVER_FAILED),
            resolver_failed=status == _RESOLVER_FAILED,
            resolver_used_model=bool(resolution and resolution.usage.calls),
            blank_answer="true" in messages.extras(outcome, "blank_answer"),
            infrastructure_error=outcome.verdict == Verdict.INFRASTRUCTURE_ERROR,
        )
        return cause_of(failed).value

    def dialogue_names_target(self, episode: EpisodeMessages) -> bool:
        """Returns whether any turn, up to and including the request, names the goal's target."""
        if stored := messages.extras(episode.outcome, DIALOGUE_NAMES_TARGET):
            return "true" in stored
        # A later turn would be the simulated user's answer, which may well name the target.
        if not (pending := episode.first("pending_turn")):
            return False
        dialogue = messages.dialogue_from_msg(pending)
        return dialogue_names(dialogue, episode.outcome.goal.target, self._scene(episode))

    def _scene(self, episode: EpisodeMessages) -> Scene:
        task = episode.outcome.task
        if task not in self._scenes and (scene := episode.first("scene")):
            self._scenes[task] = messages.scene_from_msg(scene)
        return self._scenes.get(task, Scene())
