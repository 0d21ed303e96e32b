"""A live assistant's start-up time, memory, latency and idle CPU, beside an earlier release's.

Each version runs as `rei serve` and hears the same turns. All is measured from outside.
"""

import argparse
import contextlib
import io
import itertools
import os
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil
import rclpy
from rclpy.executors import SingleThreadedExecutor

from rei_core import spoken
from rei_core.ros import topics
from rei_core.runtime.graph import localhost_environment
from rei_data import load_dataset
from rei_interfaces.msg import Utterance

ROOT = Path(__file__).parents[1]
READY, MEMORY = "seconds until ready", "MiB resident, all processes"
TARGETS = {READY: 1 / 3, MEMORY: 1 / 2}
FIRST_REQUEST = "Put the mug in the sink."
POLL_SECONDS = 0.1
START_SECONDS = 120.0
"""An earlier release may have to download its model."""
TURN_SECONDS = 5.0
# An editable install has an import hook, which would win over the path in every node.
SITECUSTOMIZE = """
import sys
sys.meta_path = [hook for hook in sys.meta_path if "editable" not in type(hook).__module__]
"""
# A new process often misses a running one until that next announces itself, which by default is
# every 3 s. The benchmark's own node does so more often, or the start-up time would be its phase.
PROFILE_VARIABLE = "FASTRTPS_DEFAULT_PROFILES_FILE"
OBSERVER_PROFILE = """<profiles xmlns="http://www.eprosima.com">
<participant profile_name="observer" is_default_profile="true"><rtps><builtin><discovery_config>
<leaseAnnouncement><sec>0</sec><nanosec>200000000</nanosec></leaseAnnouncement>
</discovery_config></builtin></rtps></participant></profiles>
"""


class Robot:
    """A node that speaks to one assistant, and notes when each answer comes."""

    def __init__(self) -> None:
        self.namespace = f"/load_{uuid.uuid4().hex[:8]}"
        self.node = node = rclpy.create_node("load", namespace=self.namespace)
        self.statuses: dict[str, str] = {}
        self.instructed: dict[str, float] = {}
        for topic, note in (
            (topics.RESOLUTION, self._note_status),
            (topics.RESOLVED_INSTRUCTION, self._note_instruction),
        ):
            node.create_subscription(topic.type, topic.name, note, topic.qos)
        self._mouth = node.create_publisher(Utterance, topics.UTTERANCE.name, topics.UTTERANCE.qos)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)

    def say(self, text: str, speaker: str = "human", conversation: str = "") -> str:
        turn = Utterance(id=uuid.uuid4().hex, speaker=speaker, text=text, conversation=conversation)
        self._mouth.publish(turn)
        return turn.id

    def ask(self, text: str) -> str:
        """Says a turn and waits until all that comes of it has come. Returns its id."""
        turn_id, deadline = self.say(text), time.perf_counter() + TURN_SECONDS
        while (left := deadline - time.perf_counter()) > 0:
            self._executor.spin_once(timeout_sec=left)
            if self.statuses.get(turn_id, "resolved") != "resolved" or (
                turn_id in self.statuses and turn_id in self.instructed
            ):
                break
        return turn_id

    def probe(self) -> None:
        """Makes a request in a conversation of its own, so that no context slows it down.

        Once the resolver answers, it is given time, since a flood would crowd out every turn.
        """
        turn_id = self.say(FIRST_REQUEST, conversation=uuid.uuid4().hex)
        began = time.perf_counter()
        while not self.instructed:
            busy = self.statuses and turn_id not in self.statuses
            if time.perf_counter() > began + (TURN_SECONDS if busy else POLL_SECONDS):
                return
            self._executor.spin_once(timeout_sec=POLL_SECONDS / 5)

    def _note_status(self, report: Any) -> None:
        self.statuses[report.turn_id] = report.status

    def _note_instruction(self, order: Any) -> None:
        self.instructed[order.turn_id] = time.perf_counter()


@contextlib.contextmanager
def serving(tree: Path, objects: str) -> Iterator[tuple[Robot, psutil.Process, float]]:
    """Starts a source tree's assistant. Also gives the seconds until its first instruction."""
    robot = Robot()
    command = [sys.executable, "-P", "-m", "rei_bench.cli", "serve"]
    command += ["--namespace", robot.namespace, "--objects", objects]
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        Path(folder, "sitecustomize.py").write_text(SITECUSTOMIZE)
        packages = [str(path) for path in tree.glob("src/*") if (path / path.name).is_dir()]
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join([folder, *packages])}
        for name in ("PYTHONDONTWRITEBYTECODE", PROFILE_VARIABLE):
            environment.pop(name, None)
        where = [sys.executable, "-P", "-c", "import rei_tocc; print(rei_tocc.__file__)"]
        assert subprocess.check_output(where, env=environment, text=True).startswith(str(tree))
        began = time.perf_counter()
        with subprocess.Popen(command, env=environment, stdout=log, stderr=log) as server:
            try:
                while not robot.instructed:
                    if server.poll() is not None or time.perf_counter() > began + START_SECONDS:
                        log.seek(0)
                        seen = f"statuses {set(robot.statuses.values())}\n{log.read().decode()}"
                        sys.exit(f"the assistant in {tree} gave no instruction: {seen}")
                    robot.probe()
                yield robot, psutil.Process(server.pid), min(robot.instructed.values()) - began
            finally:
                server.terminate()
                robot.node.destroy_node()


def seconds_until_ready(tree: Path, objects: str) -> float:
    with serving(tree, objects) as (_, _, seconds):
        return seconds


def under_load(tree: Path, objects: str, talk: list[str], idle: float) -> dict[str, float]:
    with serving(tree, objects) as (robot, server, _):
        processes = [server, *server.children(recursive=True)]

        def resident() -> float:
            return sum(one.memory_info().rss for one in processes) / 2**20

        def processor_seconds() -> float:
            return sum(sum(one.cpu_times()[:2]) for one in processes)

        robot.ask("Hello.")  # Its answer comes after those to all the probes.
        times, unanswered, early = [], 0, 0.0
        for number, text in enumerate(talk):
            began = time.perf_counter()
            turn_id = robot.ask(text)
            # A turn that repeats the robot's own words is dropped, with no Resolution.
            unanswered += turn_id not in robot.statuses
            if turn_id in robot.instructed:
                times.append(1000 * (robot.instructed[turn_id] - began))
            robot.say(f"Noted, that is number {number}.", "robot")
            if number == len(talk) // 10:
                early = resident()
        if len(times) < 2:
            sys.exit("too few turns gave an instruction; give more --turns")
        shared_once = sum(one.memory_full_info().pss for one in processes) / 2**20
        figures = {
            MEMORY: resident(),
            "MiB proportional (PSS)": shared_once,
            "% growth after the first tenth": 100 * (resident() / early - 1),
            "instructions": len(times),
            "turns with no resolution": unanswered,
            "ms to an instruction, median": statistics.median(times),
            "ms, 95th percentile": statistics.quantiles(times, n=20, method="inclusive")[-1],
        }
        # Without the benchmark's node, whose announcements the assistant would have to read.
        robot.node.destroy_node()
        time.sleep(2)
        before = processor_seconds()
        time.sleep(idle)
        return figures | {"% of one core when idle": 100 * (processor_seconds() - before) / idle}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", default="7707a0d", help="The commit to compare with.")
    parser.add_argument("--turns", type=int, default=10_000, help="Half of them are the robot's.")
    parser.add_argument("--starts", type=int, default=5, help="Starts to take the median of.")
    parser.add_argument("--idle", type=float, default=30.0, help="Seconds to watch it idle.")
    arguments = parser.parse_args()
    if min(arguments.turns, arguments.starts, arguments.idle) <= 0:
        parser.error("--turns, --starts and --idle must be positive")
    os.environ.update(localhost_environment())
    dataset = load_dataset()
    names = {spoken(name) for task in dataset.tasks for name in task.scene.types}
    objects = ",".join(sorted(names | {"mug", "sink"}))
    texts = (turn.text for episode in dataset.episodes() for turn in episode.dialogue.turns)
    talk = list(itertools.islice(itertools.cycle(texts), arguments.turns // 2))
    with tempfile.TemporaryDirectory() as folder:
        (profile := Path(folder, "observer.xml")).write_text(OBSERVER_PROFILE)
        os.environ[PROFILE_VARIABLE] = str(profile)
        rclpy.init()
        archive = subprocess.check_output(["git", "-C", ROOT, "archive", arguments.release, "src"])
        with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
            tar.extractall(folder, filter="data")
        trees = Path(folder), ROOT.resolve()
        for tree in trees:
            seconds_until_ready(tree, objects)  # This compiles its bytecode and caches its files.
        starts = [
            [seconds_until_ready(tree, objects) for tree in trees] for _ in range(arguments.starts)
        ]
        old, new = (under_load(tree, objects, talk, arguments.idle) for tree in trees)
    old[READY], new[READY] = map(statistics.median, zip(*starts, strict=True))
    print(f"{'':32}{arguments.release:>10}{'now':>10}{'ratio':>8}")
    for name in dict.fromkeys([*TARGETS, *old]):
        ratio = f"{new[name] / old[name]:8.2f}" if old[name] > 0 else ""
        if limit := TARGETS.get(name):
            verdict = "met" if new[name] <= limit * old[name] else "MISSED"
            ratio += f"  at most {limit:.2f}: {verdict}"
        print(f"{name:32}{old[name]:10.1f}{new[name]:10.1f}{ratio}")


if __name__ == "__main__":
    main()
