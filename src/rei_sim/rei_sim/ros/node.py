"""The simulator node: a `Simulator` behind an action, two services and the scene topic."""

import array
from functools import partial
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from sensor_msgs.msg import Image

from rei_core import messages
from rei_core.ros import ReiNode, convert, run_node, topics
from rei_core.runtime import slot_of
from rei_interfaces.action import ExecuteSkills
from rei_interfaces.srv import CheckGoal, ResetEpisode
from rei_sim import THOR_TIMEOUT, check_concurrent, open_simulator
from rei_sim.rooms import Room, Rooms
from rei_sim.ros.server import ShortGoalServer

# Every status message lists all the goals that are kept, so rclpy's 900 s slows a long run down.
_KEEP_RESULTS_SECONDS = 3


class SimNode(ReiNode):
    """Executes skills, resets episodes and checks goals, and publishes each new scene.

    Only the worker thread touches the back ends, so scenes are published in order.
    """

    def __init__(self) -> None:
        super().__init__("sim")
        self.declare_concurrency()
        name = self.parameter("sim", "embedded", "The back end: embedded or thor.")
        check_concurrent(name, self.concurrency)
        back_end = partial(
            open_simulator,
            name,
            self.parameter("thor_build", "", "The Unity program. Empty for AI2-THOR's own."),
            self.parameter("thor_timeout", THOR_TIMEOUT, "Seconds for one of Unity's steps."),
        )
        self._rooms = Rooms(back_end, self.concurrency)
        self._scenes = self.advertise(topics.SCENE)
        self._results = self.advertise(topics.SKILL_RESULT)
        self._images = self.advertise(topics.CAMERA)
        self.serve(ResetEpisode, "reset_episode", self._reset)
        self.serve(CheckGoal, "check_goal", self._check)
        self._action = self.resolve_topic_name("execute_skills")
        one_at_a_time = partial(ActionServer, result_timeout=_KEEP_RESULTS_SECONDS)
        self._server = (ShortGoalServer if self.concurrency > 1 else one_at_a_time)(
            self,
            ExecuteSkills,
            "execute_skills",
            self._execute,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            **self.action_qos,
        )

    def finish(self) -> None:
        self._rooms.close()

    async def _execute(self, handle: Any) -> Any:
        result = await self.offload(self._run, handle, ExecuteSkills.Result())
        if isinstance(self._server, ShortGoalServer):
            await self._server.await_client(handle)
        if result.error_msg:
            handle.abort()
        elif handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.succeed()
        return result

    def _reset(self, request: Any, response: Any) -> None:
        scene = request.scene
        room = self._rooms.begin(scene.conversation, slot_of(scene, self.concurrency))
        with room.back_end() as simulator:
            simulator.reset(messages.scene_from_msg(scene), request.thor_json)
        self._publish_frame(room)
        catalogue = convert.extras("catalogue", messages.extras(scene, "catalogue"))
        response.revision = room.first_revision = self._publish_scene(room, *catalogue).revision

    def _check(self, request: Any, response: Any) -> None:
        response.lost = self._rooms.lost(request.conversation)
        if not response.lost:
            room = self._rooms.current(request.conversation)
            response.holds = messages.goal_from_msg(request.goal).holds(room.simulator.scene)
            response.revision = room.revision

    def _run(self, handle: Any, result: Any) -> None:
        goal = handle.request
        room = self._rooms.current(goal.conversation, goal.scene_revision)
        skills = [messages.skill_from_msg(skill) for skill in goal.skills]
        feedback = self._wants_feedback(goal)
        for index, skill in enumerate(skills):
            if handle.is_cancel_requested:
                break
            with room.back_end() as simulator:
                outcome = simulator.execute(skill)
            self._publish_frame(room)
            message = convert.result_to_msg(
                outcome,
                stamp=self.now(),
                conversation=goal.conversation,
                instruction_id=goal.instruction_id,
            )
            result.results.append(message)
            self._results.publish(message)
            if feedback:
                handle.publish_feedback(ExecuteSkills.Feedback(index=index, result=message))
            if not message.success:
                break
        result.scene = self._publish_scene(room)

    def _wants_feedback(self, goal: Any) -> bool:
        """Returns whether anyone reads the goal's feedback.

        A client may say that it reads none, but a tool may have subscribed as well.
        """
        unread = "unread" in messages.extras(goal, "feedback")
        return not unread or self.count_subscribers(f"{self._action}/_action/feedback") > 1

    def _publish_frame(self, room: Room) -> None:
        if self._images.get_subscription_count() and (frame := room.simulator.frame):
            image = Image(height=frame.height, width=frame.width, encoding="rgb8")
            image.header.stamp, image.header.frame_id = self.now(), "camera"
            image.step, image.data = 3 * frame.width, array.array("B", frame.rgb)
            self._images.publish(image)

    def _publish_scene(self, room: Room, *extras: Any) -> Any:
        message = convert.shared_scene_to_msg(
            room.simulator.scene,
            conversation=room.episode,
            revision=self._rooms.revise(room),
            extras=[*convert.slot_extras(room.slot), *extras],
        )
        message.header.stamp = self.now()
        self._scenes.publish(message)
        return message


def main() -> None:
    """Runs the simulator node."""
    run_node(SimNode)


if __name__ == "__main__":
    main()
