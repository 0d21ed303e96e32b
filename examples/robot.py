"""A minimal executive, which shows how a robot should use the assistant's instructions.

It pretends to carry them out one at a time, stops one that is cancelled, and reports how each
ended. It has no scheduler, so it declines an instruction that has a time or a condition.
docs/robot.md shows how to use it.
"""

from collections import deque

import rclpy
from rclpy.node import Node

from rei_interfaces.msg import Cancel, PlanResult, ResolvedInstruction


class Robot(Node):
    """Keeps a queue of instructions, and works on the first of them in short steps."""

    def __init__(self) -> None:
        super().__init__("robot")
        self.orders: list[ResolvedInstruction] = []
        # A cancel may arrive before the instruction that it names, so its id is remembered.
        self.cancelled: deque[str] = deque(maxlen=100)
        self.progress: dict[str, int] = {}
        self.results = self.create_publisher(PlanResult, "plan_result", 10)
        self.create_subscription(
            ResolvedInstruction, "resolved_instruction", self.on_instruction, 10
        )
        self.create_subscription(Cancel, "cancel", self.on_cancel, 10)
        self.create_timer(0.2, self.work)

    def on_instruction(self, order: ResolvedInstruction) -> None:
        """Queues an instruction, or declines it if it is not to be done right now."""
        if any(extra.key == "condition" for extra in order.extras):
            print("declined", order.text, flush=True)
            self.report(order, PlanResult.FAILED)
        else:
            self.orders.append(order)

    def on_cancel(self, cancel: Cancel) -> None:
        """Marks an instruction as cancelled. A cancel with no id is for all of them."""
        every = [order.id for order in self.orders]
        self.cancelled.extend([cancel.instruction_id] if cancel.instruction_id else every)

    def work(self) -> None:
        """Does one step of the first instruction. Your robot's motions go here.

        Keep each step short, because a cancel can be received only between steps.
        """
        for order in self.orders[:1]:
            step = self.progress[order.id] = self.progress.get(order.id, 0) + 1
            state = "stopped" if order.id in self.cancelled else "done" if step > 20 else "doing"
            print(state, order.text, flush=True)
            if state != "doing":
                del self.orders[0], self.progress[order.id]
                self.report(order, PlanResult.DONE if state == "done" else PlanResult.CANCELLED)

    def report(self, order: ResolvedInstruction, status: str) -> None:
        """Tells the assistant that an instruction is over, so that "carry on" never repeats it."""
        fields = {"conversation": order.conversation, "instruction_id": order.id, "status": status}
        self.results.publish(PlanResult(stamp=self.get_clock().now().to_msg(), **fields))


rclpy.init()
rclpy.spin(Robot())
