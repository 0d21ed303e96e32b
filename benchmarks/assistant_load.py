"""A live assistant's latency, idle CPU and memory, from outside its processes."""

import argparse
import itertools
import os
import statistics
import subprocess
import sys
import time
import uuid

import psutil
import rclpy
from std_msgs.msg import String

from rei_core import spoken
from rei_core.graph import on_this_machine
from rei_core.ros import topics
from rei_data import load_dataset


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=10_000, help="Half of them are the robot's.")
    parser.add_argument("--idle", type=float, default=30.0, help="Seconds to watch it idle.")
    arguments = parser.parse_args()
    os.environ.update(on_this_machine())
    dataset, namespace = load_dataset(), f"/load_{uuid.uuid4().hex[:8]}"
    objects = ",".join({spoken(name) for task in dataset.tasks for name in task.scene.types})
    talk = itertools.cycle(turn.text for e in dataset.episodes() for turn in e.dialogue.turns)
    command = ["-m", "rei_bench.cli", "serve", "--namespace", namespace, "--objects", objects]
    rclpy.init()
    node, heard = rclpy.create_node("load", namespace=namespace), []
    for topic in (topics.RESOLVED_INSTRUCTION, topics.RESOLUTION):
        node.create_subscription(
            topic.type, topic.name, lambda m: heard.append((time.perf_counter(), m)), topic.qos
        )
    human, robot = (
        node.create_publisher(String, t.name, t.qos) for t in (topics.SPEECH, topics.ROBOT_SPEECH)
    )
    executor = rclpy.executors.SingleThreadedExecutor()
    executor.add_node(node)

    def say(text: str, patience: float) -> tuple[str, float]:
        """The turn's status, and the milliseconds to its instruction if it has one."""
        heard.clear()
        began = time.perf_counter()
        human.publish(String(data=text))
        while time.perf_counter() < began + patience:
            executor.spin_once(timeout_sec=0.1)
            status = "".join(getattr(message, "status", "") for _, message in heard)
            if status and len(heard) == 1 + (status == "resolved"):
                return status, 1000 * (max(at for at, _ in heard) - began)
        return "lost", 0.0

    with subprocess.Popen([sys.executable, *command]) as server:
        try:
            while say("Hello.", 5)[0] != "no_request":
                assert server.poll() is None
            nodes = [psutil.Process(server.pid), *psutil.Process(server.pid).children()]
            times, sizes, rounds = [], [], arguments.turns // 2
            for number in range(1, rounds + 1):
                status, milliseconds = say(next(talk), 10)
                assert status != "lost"
                times += [milliseconds] * (status == "resolved")
                robot.publish(String(data=f"Noted, that is number {number}."))
                if number % max(rounds // 10, 1) == 0:
                    sizes.append(sum(one.memory_info().rss for one in nodes) / 2**20)
            slowest = statistics.quantiles(times, n=20)[-1]
            print(
                f"{len(times)} instructions: median {statistics.median(times):.0f} ms, "
                f"95% within {slowest:.0f} ms"
            )
            print(f"MiB after each tenth: {' '.join(f'{size:.0f}' for size in sizes)}")
            print(f"memory at the end: {sizes[-1] / sizes[0]:.3f} times that after the first tenth")
            time.sleep(2)
            before = sum(sum(one.cpu_times()[:2]) for one in nodes)
            time.sleep(arguments.idle)
            used = sum(sum(one.cpu_times()[:2]) for one in nodes) - before
            print(f"idle: {used / arguments.idle:.1%} of one core")
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
