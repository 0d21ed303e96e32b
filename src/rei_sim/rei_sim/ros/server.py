"""An action server for many short goals."""

import time
from typing import Any

from rclpy.action import ActionServer
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.task import Future

_RESULT_REQUEST_TIMEOUT_SECONDS = 30.0


class ShortGoalServer(ActionServer):
    """Ends a goal only once its result has been asked for, and then forgets it at once.

    Every status message lists all the goals that the server keeps. With many goals a second,
    keeping them costs more than executing them. But a goal cannot simply expire early, because a
    busy client may be slow to ask for its result.
    """

    def __init__(self, node: Node, *arguments: Any, **keywords: Any) -> None:
        super().__init__(node, *arguments, result_timeout=0, **keywords)
        self._asked: dict[bytes, Future] = {}
        self._done_at: dict[bytes, float] = {}
        node.create_timer(1.0, self._give_up, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def notify_execute(self, goal_handle: Any, execute_callback: Any) -> None:
        """Starts to track a goal. rclpy calls this when it accepts one."""
        self._asked[bytes(goal_handle.goal_id.uuid)] = Future()
        super().notify_execute(goal_handle, execute_callback)

    async def execute(self, taken_data: Any) -> None:
        """Notes requests for results. The executor calls this with whatever has arrived."""
        await super().execute(taken_data)
        if "result" in taken_data:
            _, request = taken_data["result"]
            self._release(bytes(request.goal_id.uuid))

    async def await_client(self, handle: Any) -> None:
        """Returns when the goal's result has been asked for, or the client seems not to want it."""
        key = bytes(handle.goal_id.uuid)
        self._done_at[key] = time.monotonic()
        await self._asked[key]
        del self._asked[key], self._done_at[key]

    def _give_up(self) -> None:
        for key, done_at in self._done_at.items():
            if time.monotonic() - done_at > _RESULT_REQUEST_TIMEOUT_SECONDS:
                self._release(key)

    def _release(self, key: bytes) -> None:
        if (asked := self._asked.get(key)) is not None and not asked.done():
            asked.set_result(None)
