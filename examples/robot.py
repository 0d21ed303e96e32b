"""Does what it is told, one instruction at a time, and stops when it is called off.

It has no scheduler, so it declines an instruction that has a time or a condition.
"""

from collections import deque

import rclpy
from rclpy.node import Node

from rei_interfaces.msg import Cancel, PlanResult, ResolvedInstruction


class Robot(Node):
    def __init__(self) -> None:
        super().__init__("robot")
        self.orders: list[ResolvedInstruction] = []
        self.cancelled: deque[str] = deque(maxlen=100)  # A cancel may overtake its instruction.
        self.progress: dict[str, int] = {}
        self.results = self.create_publisher(PlanResult, "plan_result", 10)
        self.create_subscription(ResolvedInstruction, "resolved_instruction", self.take, 10)
        self.create_subscription(Cancel, "cancel", self.call_off, 10)
        self.create_timer(0.2, self.work)

    def take(self, order: ResolvedInstruction) -> None:
        if any(extra.key == "condition" for extra in order.extras):
            print("declined", order.text, flush=True)
            self.report(order, PlanResult.FAILED)
        else:
            self.orders.append(order)

    def call_off(self, cancel: Cancel) -> None:
        every = [order.id for order in self.orders]
        self.cancelled.extend([cancel.instruction_id] if cancel.instruction_id else every)

    def work(self) -> None:
        """Short steps, so that a cancel is heard between them. Your robot's motions go here."""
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
