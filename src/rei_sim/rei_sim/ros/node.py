"""The simulator node: a `Simulator` behind an action, two services and the scene topic."""

import array
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from sensor_msgs.msg import Image

from rei_core import InfrastructureError, InputError, describe, messages
from rei_core.ros import convert, topics
from rei_core.ros.node import ReiNode, run_node
from rei_interfaces.action import ExecuteSkills
from rei_interfaces.srv import CheckGoal, ResetEpisode
from rei_sim import THOR_TIMEOUT, open_simulator

# Every status message lists all the goals that are kept, so rclpy's 900 s slows a long run down.
_KEEP_RESULTS_SECONDS = 3


class SimNode(ReiNode):
    """Only the worker thread touches the back end."""

    def __init__(self) -> None:
        super().__init__("sim")
        self._simulator = open_simulator(
            self.parameter("sim", "embedded", "The back end: embedded or thor."),
            self.parameter("thor_build", "", "The Unity program. Empty for AI2-THOR's own."),
            self.parameter("thor_timeout", THOR_TIMEOUT, "Seconds for one of Unity's steps."),
        )
        self._episode = self._lost = ""
        self._first_revision = self._revision = 0
        self._scenes = self.send(topics.SCENE)
        self._results = self.send(topics.SKILL_RESULT)
        self._images = self.send(topics.CAMERA)
        self.serve(ResetEpisode, "reset_episode", self._reset)
        self.serve(CheckGoal, "check_goal", self._check)
        self._server = ActionServer(
            self,
            ExecuteSkills,
            "execute_skills",
            self._execute,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            result_timeout=_KEEP_RESULTS_SECONDS,
        )

    def finish(self) -> None:
        self._simulator.close()

    async def _execute(self, handle: Any) -> Any:
        result = await self.offload(self._run, handle, ExecuteSkills.Result())
        if result.error_msg:
            handle.abort()
        elif handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.succeed()
        return result

    def _reset(self, request: Any, response: Any) -> None:
        self._episode, self._lost = request.scene.conversation, ""
        with self._back_end():
            self._simulator.reset(messages.scene_from_msg(request.scene), request.thor_json)
        self._publish_frame()
        response.revision = self._first_revision = self._publish_scene().revision

    def _check(self, request: Any, response: Any) -> None:
        if self._lost and request.conversation == self._episode:
            response.lost = self._lost
            return
        self._require_current(request.conversation, 0)
        response.holds = messages.goal_from_msg(request.goal).holds(self._simulator.scene)
        response.revision = self._revision

    def _run(self, handle: Any, result: Any) -> None:
        goal = handle.request
        self._require_current(goal.conversation, goal.scene_revision)
        skills = [messages.skill_from_msg(skill) for skill in goal.skills]
        for index, skill in enumerate(skills):
            if handle.is_cancel_requested:
                break
            with self._back_end():
                outcome = self._simulator.execute(skill)
            self._publish_frame()
            message = convert.result_to_msg(
                outcome,
                stamp=self.now(),
                conversation=goal.conversation,
                instruction_id=goal.instruction_id,
            )
            result.results.append(message)
            self._results.publish(message)
            handle.publish_feedback(ExecuteSkills.Feedback(index=index, result=message))
            if not message.success:
                break
        result.scene = self._publish_scene()

    @contextmanager
    def _back_end(self) -> Iterator[None]:
        """A back end that has raised is in no known state, so the episode is lost."""
        try:
            yield
        except Exception as error:
            self._lost = describe(error)
            raise

    def _require_current(self, episode: str, revision: int) -> None:
        if self._lost:
            raise InfrastructureError(self._lost)
        if not self._revision:
            raise InputError("no episode has been started")
        if episode != self._episode or 0 < revision < self._first_revision:
            raise InputError(f"episode {episode!r} is not the one in progress")

    def _publish_frame(self) -> None:
        if self._images.get_subscription_count() and (frame := self._simulator.frame):
            image = Image(height=frame.height, width=frame.width, encoding="rgb8")
            image.header.stamp, image.header.frame_id = self.now(), "camera"
            image.step, image.data = 3 * frame.width, array.array("B", frame.rgb)
            self._images.publish(image)

    def _publish_scene(self) -> Any:
        self._revision += 1
        message = convert.scene_to_msg(
            self._simulator.scene, conversation=self._episode, revision=self._revision
        )
        message.header.stamp = self.now()
        self._scenes.publish(message)
        return message


def main() -> None:
    run_node(SimNode)


if __name__ == "__main__":
    main()
