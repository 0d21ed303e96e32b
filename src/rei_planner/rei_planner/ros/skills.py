"""Executes the skills of one task through the `execute_skills` action."""

from collections.abc import Sequence
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient

from rei_core import InfrastructureError, Scene, Skill, SkillResult, messages
from rei_core.ros import ReiNode, convert
from rei_interfaces.action import ExecuteSkills


class CancelledError(BaseException):
    """The task was cancelled. It is a `BaseException`, so a planner's `except Exception` lets it
    pass.
    """


class SkillRunner:
    """The `Executor` of one task's `Robot`. It blocks, so call it on a worker thread."""

    def __init__(
        self, node: ReiNode, client: ActionClient, conversation: str, task: str, timeout: float
    ) -> None:
        self._node = node
        self._client = client
        self._timeout = timeout
        self.conversation = conversation
        self.task = task
        self.scene_revision = 0
        self.results: list[Any] = []
        self.cancelled = False

    def cancel(self) -> None:
        """Stops the task at its present or next skill. It may be called from any thread."""
        self.cancelled = True

    def __call__(self, skills: Sequence[Skill]) -> tuple[list[SkillResult], Scene]:
        if self.cancelled:
            raise CancelledError
        node, client = self._node, self._client
        goal = ExecuteSkills.Goal(
            conversation=self.conversation,
            instruction_id=self.task,
            scene_revision=self.scene_revision,
            skills=[convert.skill_to_msg(skill) for skill in skills],
            extras=convert.extras("feedback", ["unread"]),
        )
        node.wait_until(client.server_is_ready, self._timeout, "the execute_skills action")
        handle = node.ask(lambda: client.send_goal_async(goal), self._timeout, "execute_skills")
        if not handle.accepted:
            raise InfrastructureError("execute_skills refused the goal")
        reply = self._await_result(handle, self._timeout * max(len(skills), 1))
        self.results += reply.result.results
        if self.cancelled or reply.status == GoalStatus.STATUS_CANCELED:
            raise CancelledError
        if reply.status != GoalStatus.STATUS_SUCCEEDED:
            cause = reply.result.error_msg or f"the goal ended with status {reply.status}"
            raise InfrastructureError(f"execute_skills: {cause}")
        self.scene_revision = reply.result.scene.revision
        results = [messages.result_from_msg(result) for result in reply.result.results]
        return results, messages.scene_from_msg(reply.result.scene)

    def _await_result(self, handle: Any, timeout: float) -> Any:
        node, what = self._node, "the result of execute_skills"
        reply = node.begin(handle.get_result_async)
        try:
            node.wait_until(lambda: reply.done() or self.cancelled, timeout, what)
        finally:
            if not reply.done():
                node.begin(handle.cancel_goal_async)
        node.wait_until(reply.done, self._timeout, what)
        return reply.result()
