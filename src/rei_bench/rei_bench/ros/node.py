"""The bench node: plays every episode, and keeps the bag."""

import json
import signal
import sys
from dataclasses import fields
from pathlib import Path
from typing import Any

from rclpy.publisher import Publisher

from rei_bench.graph import BENCH, PEER_DIED
from rei_bench.manifest import FORMAT_VERSION, manifest_for
from rei_bench.options import EvalOptions
from rei_bench.progress import Progress
from rei_bench.report import render, summarise
from rei_bench.ros.readiness import await_graph
from rei_bench.ros.recorder import Recorder
from rei_bench.ros.replay import Replayer
from rei_bench.verdict import Verdict
from rei_core import InfrastructureError, InputError, describe, process
from rei_core.ros import topics
from rei_core.ros.node import ReiNode, run_node
from rei_core.ros.topics import Topic
from rei_data import STARTER, load_dataset
from rei_interfaces.msg import RunManifest
from rei_interfaces.srv import GetLinks

MAX_ERRORS_IN_A_ROW = 10
"""So many infrastructure errors in a row stop the run, rather than fill it with zeros."""
_START_SECONDS = 4 * 3600.0
"""Long, since the model node may have gigabytes to download."""
_ECHO_SECONDS = 60.0


class BenchNode(ReiNode):
    def __init__(self) -> None:
        super().__init__(BENCH)
        self.exit_code = process.EXIT_INTERRUPTED
        self._peer_died = self._recording = False
        signal.signal(PEER_DIED, self._note_death)
        given = {
            option.name: self.parameter(option.name, option.default, option.metadata["help"])
            for option in fields(EvalOptions)
        }
        options = EvalOptions(**given).with_out()  # type: ignore[arg-type]
        peers = self.parameter("peers", "", "The other nodes of the graph, with commas between.")
        dataset = load_dataset(options.dataset or STARTER, robot_turns=options.robot_turns)
        self._episodes = dataset.episodes(
            options.condition_list, options.limit or None, options.seed
        )
        unfit = [
            e.task.id for e in self._episodes if options.sim == "thor" and not e.task.thor_json
        ]
        if unfit:
            raise InputError(
                f"task {unfit[0]} of {dataset.name} has no AI2-THOR scene: only ALFRED's rooms "
                "exist there; use the embedded simulator"
            )
        self._manifest = manifest_for(options, dataset, len(self._episodes))
        self._out = Path(options.out)
        self._peers = [
            self.need_service(GetLinks, f"{name}/get_links") for name in peers.split(",") if name
        ]
        self._recorder = Recorder(self, options.frames)
        self._replayer = Replayer(self, self._recorder, options)
        self._manifests = self.send(topics.MANIFEST)
        self._outcomes = self.send(topics.EPISODE_OUTCOME)
        self._progress: Progress | None = None

    def start(self) -> None:
        self.work(self._run)

    def finish(self) -> None:
        if self._progress:
            self._progress.close()
        if self._recorder.close():
            print(f"\n{render(summarise(self._out))}\nThe run is in {self._out}")

    def check_running(self) -> None:
        super().check_running()
        if self._peer_died and not self._recording:
            raise InfrastructureError("a node of the graph has died")

    def _note_death(self, *_: object) -> None:
        self._peer_died = True

    def _run(self) -> None:
        try:
            await_graph(self, self._peers, _START_SECONDS)
            self._open()
            self._play_all()
            self.exit_code = 0
        except Exception as error:
            self.report(error)
            print(f"error: {describe(error)}", file=sys.stderr)
            bad_input = isinstance(error, InputError)
            self.exit_code = process.EXIT_BAD_INPUT if bad_input else process.EXIT_FAILED
        finally:
            self.stopping = True

    def _open(self) -> None:
        text = json.dumps(self._manifest, indent=2)
        try:
            self._recorder.open(self._out / "bag")
            (self._out / "manifest.json").write_text(text + "\n", "utf-8")
        except OSError as error:
            raise InputError(f"cannot write the run to {self._out}: {error.strerror}") from None
        manifest = RunManifest(stamp=self.now(), format_version=FORMAT_VERSION, json=text)
        self._commit(self._manifests, topics.MANIFEST, manifest)

    def _play_all(self) -> None:
        self._progress = progress = Progress(len(self._episodes))
        errors = 0
        for episode in self._episodes:
            self.check_running()
            if errors == MAX_ERRORS_IN_A_ROW:
                raise InfrastructureError(f"stopped after {errors} infrastructure errors in a row")
            outcome = self._replayer.play(episode)
            self._commit(self._outcomes, topics.EPISODE_OUTCOME, outcome)
            broke = outcome.verdict == Verdict.INFRASTRUCTURE_ERROR
            errors = errors + 1 if broke else 0
            for cause in outcome.restarts:
                progress.say(f"restarted the simulator in {episode.id}: {cause}")
            if broke:
                progress.say(f"infrastructure error in {episode.id}: {outcome.detail}")
            progress.advance(outcome.verdict == Verdict.SUCCESS)
        if errors == len(self._episodes):
            raise InfrastructureError("every episode ended in an infrastructure error")

    def _commit(self, publisher: Publisher, topic: Topic, message: Any) -> None:
        """Publish, and return once the message and all before it are safely on disk."""
        # An episode that a dead peer has cost must still be recorded.
        self._recording = True
        publisher.publish(message)
        self.wait_until(lambda: self._recorder.heard(topic), _ECHO_SECONDS, topic.name)
        self._recorder.flush()
        self._recording = False


def main() -> None:
    run_node(BenchNode)


if __name__ == "__main__":
    main()
