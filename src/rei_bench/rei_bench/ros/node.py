"""The bench node, which plays every episode of a run and records the bag."""

import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

from rclpy.serialization import serialize_message

from rei_bench.bag import BagWriter
from rei_bench.bag.ordering import sort_episodes
from rei_bench.report import render, summarise
from rei_bench.ros.episode_player import MAX_RESTARTS, BenchConnections, EpisodePlayer
from rei_bench.run import folder
from rei_bench.run.graph import BENCH, SECOND_OPINION
from rei_bench.run.manifest import FORMAT_VERSION, Manifest, write_copy
from rei_bench.run.options import EvalOptions
from rei_bench.run.progress import Progress
from rei_bench.run.provenance import manifest_for
from rei_bench.run.resume import copy_finished_episodes, may_be_out_of_order, needs_new_bag
from rei_bench.run.schedule import Schedule
from rei_bench.scoring.verdict import Verdict
from rei_core import InfrastructureError, InputError, describe
from rei_core.ros import Recorder, ReiNode, await_graph, channel_for, run_node, topics
from rei_core.runtime import EXIT_BAD_INPUT, EXIT_FAILED, EXIT_INTERRUPTED, PEER_DIED
from rei_data import STARTER, Episode, load_dataset
from rei_interfaces.msg import RunManifest
from rei_interfaces.srv import GetFacts, GetLinks

_START_SECONDS = 4 * 3600.0
"""The wait for the other nodes is long, since the model node may download gigabytes."""
_ECHO_SECONDS = 60.0


class BenchNode(ReiNode):
    """Plays a run and prints its report. Its parameters are the fields of `EvalOptions`."""

    def __init__(self) -> None:
        self._peer_died = False
        self._recording: set[int] = set()
        signal.signal(PEER_DIED, self._note_death)
        super().__init__(BENCH)
        self.exit_code = EXIT_INTERRUPTED
        given = {
            option.name: self.parameter(option.name, option.default, option.metadata["help"])
            for option in fields(EvalOptions)
        }
        self._options = options = EvalOptions(**given).with_out()  # type: ignore[arg-type]
        self.concurrency = options.concurrency
        peers = self.parameter("peers", "", "The other nodes of the graph, with commas between.")
        self._dataset = load_dataset(options.dataset or STARTER, robot_turns=options.robot_turns)
        self._answers = options.answers_to(self._dataset)
        self._episodes = options.episodes_of(self._dataset, self._answers)
        self._out = Path(options.out)
        self._peers = [
            self.need_service(GetLinks, f"{name}/get_links") for name in peers.split(",") if name
        ]
        # This maps each model node to the prefix that its facts get in the manifest.
        models = {"model": ""} if options.uses_model else {}
        models |= {SECOND_OPINION: f"{SECOND_OPINION} "} if options.has_second_model else {}
        self._facts = {
            prefix: self.need_service(GetFacts, f"{name}/get_facts")
            for name, prefix in models.items()
        }
        left_out = (topics.MANIFEST, None if options.frames else topics.CAMERA)
        self._recorder = Recorder(self, (topic for topic in topics.ALL if topic not in left_out))
        self._connections = BenchConnections(self, options, self._dataset, self._answers)
        self._manifests = self.advertise(topics.MANIFEST)
        self._outcomes = self.advertise(topics.EPISODE_OUTCOME)
        self._channels = [channel_for(topics.MANIFEST), *self._recorder.channels.values()]
        self._progress: Progress | None = None
        self._plays_in_order, self._needs_sorting = options.uses_local_model, False

    def start(self) -> None:
        self.work(self._run)

    def finish(self) -> None:
        if self._progress:
            self._progress.close()
        if self._recorder.close():
            if self._needs_sorting and self.exit_code == 0:
                self._sort()
            self._print_report()
        elif self.exit_code == 0:
            print(f"error: cannot close the bag in {self._out}", file=sys.stderr)
            self.exit_code = EXIT_FAILED
        if self._progress and self.exit_code:
            print(f"To carry it on: rei eval --resume --out {self._out}", file=sys.stderr)

    def check_running(self) -> None:
        super().check_running()
        if self._peer_died and threading.get_ident() not in self._recording:
            raise InfrastructureError("a node of the graph has died")

    def _print_report(self) -> None:
        try:
            print(f"\n{render(summarise(self._out))}\nThe run is in {self._out}", flush=True)
        except BrokenPipeError:
            # The pipe was closed, as by `head`. Without this, the flush at exit would fail too.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    def _note_death(self, *_: object) -> None:
        self._peer_died = True

    def _run(self) -> None:
        try:
            await_graph(self, self._peers, _START_SECONDS)
            model = {
                prefix + fact.key: fact.value
                for prefix, client in self._facts.items()
                for fact in self.call(client, GetFacts.Request(), _ECHO_SECONDS).facts
            }
            try:
                count = len(self._episodes)
                done = self._open(
                    manifest_for(self._options, self._dataset, count, model, self._answers)
                )
            except OSError as error:
                raise InputError(f"cannot write the run to {self._out}: {error.strerror}") from None
            self._play_all(done)
            self.exit_code = 0
        except Exception as error:
            self.report(error)
            print(f"error: {describe(error)}", file=sys.stderr)
            bad_input = isinstance(error, InputError)
            self.exit_code = EXIT_BAD_INPUT if bad_input else EXIT_FAILED
        finally:
            self.stop()

    def _open(self, manifest: Manifest) -> dict[str, bool]:
        """Opens the bag. Returns whether each episode that is already in it succeeded, by id."""
        folder.lock(self._out)
        folder.check_free(self._out, self._options.resume)
        bag, channel = self._out / folder.BAG, self._channels[0]
        done: dict[str, bool] = {}
        writer = BagWriter(bag, self._channels)
        with writer.draft():
            if resumed := not needs_new_bag(self._out, manifest):
                manifest, done = copy_finished_episodes(self._out, manifest, writer)
            text = manifest.as_json()
            message = RunManifest(stamp=self.now(), format_version=FORMAT_VERSION, json=text)
            if not resumed:
                writer.write(channel, time.time_ns(), serialize_message(message))
            write_copy(self._out, manifest)
        self._needs_sorting = may_be_out_of_order(manifest)
        self._recorder.open(writer)
        self._manifests.publish(message)
        return done

    def _play_all(self, done: dict[str, bool]) -> None:
        """Returns when every episode has been played, and raises as soon as any slot does."""
        self._progress = progress = Progress(len(self._episodes), list(done.values()))
        left = [episode for episode in self._episodes if episode.id not in done]
        schedule = Schedule(len(left))
        threads = ThreadPoolExecutor(self.concurrency, thread_name_prefix="slot")
        play = partial(self._play_slot, left, schedule, progress)
        for slot in as_completed([threads.submit(play, n) for n in range(self.concurrency)]):
            slot.result()
        if schedule.errors == len(self._episodes):
            raise InfrastructureError("every episode ended in an infrastructure error")

    def _play_slot(
        self, episodes: list[Episode], schedule: Schedule, progress: Progress, slot: int
    ) -> None:
        player = EpisodePlayer(self, self._connections, self._recorder, self._options, slot)
        while (number := schedule.take()) is not None:
            self.check_running()
            episode = episodes[number]
            outcome = player.play(episode, partial(self._await_turn, schedule, number))
            self._record_outcome(outcome)
            is_error = outcome.verdict == Verdict.INFRASTRUCTURE_ERROR
            for cause in outcome.restarts:
                progress.say(f"restarted the simulator in {episode.id}: {cause}")
            if is_error:
                progress.say(f"infrastructure error in {episode.id}: {outcome.detail}")
            progress.advance(outcome.verdict == Verdict.SUCCESS)
            schedule.end(number, is_error)
            self.notify()

    def _await_turn(self, schedule: Schedule, number: int) -> None:
        """Waits for earlier episodes if the model is local, so no call queues behind another."""
        while self._plays_in_order and (oldest := schedule.oldest) < number:
            patience = (1 + MAX_RESTARTS) * (self._options.timeout + _ECHO_SECONDS)
            self.wait_until(lambda: schedule.oldest > oldest, patience, "a turn at the model")

    def _record_outcome(self, outcome: Any) -> None:
        """Publishes an outcome, and returns once the whole episode is safely on disk."""
        # The outcome must be recorded even if another node has died, so check_running allows it.
        self._recording.add(threading.get_ident())
        self._outcomes.publish(outcome)
        echo = partial(self._recorder.received, outcome.conversation, topics.EPISODE_OUTCOME)
        self.wait_until(echo, _ECHO_SECONDS, "episode_outcome")
        self._recorder.unfollow(outcome.conversation)
        self._recorder.flush()
        self._recording.remove(threading.get_ident())

    def _sort(self) -> None:
        order = [episode.id for episode in self._episodes]
        try:
            sort_episodes(self._out / folder.BAG, order, self._channels)
        except OSError as error:
            print(f"warning: cannot sort the bag's episodes: {error.strerror}", file=sys.stderr)


def main() -> None:
    run_node(BenchNode)


if __name__ == "__main__":
    main()
