"""Several episodes at once in one graph."""

import contextlib
import json
import os
import signal
import subprocess
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from rclpy.serialization import serialize_message

from harness import (
    REI,
    alive,
    children_of,
    messages,
    rei,
    run_scripted,
    starter_room,
    verdicts,
    wait_for,
    write_episodes,
)
from model_server import ModelServer
from rei_bench.bag import read_topics
from rei_bench.report import summarise
from rei_bench.run.options import EvalOptions
from rei_bench.run.schedule import Schedule
from rei_core import InfrastructureError, InputError, Scene
from rei_core.ros import convert, topics
from rei_core.ros.lazy import LazyMessage
from rei_core.runtime.concurrency import ConversationPool
from rei_planner.pddl import solver
from rei_sim import EmbeddedSimulator
from rei_sim.rooms import Rooms
from rei_tocc.assistant.parameters import ToccParameters

PATIENCE = 120


def episodes_in(run):
    """Each episode's id, result and count of messages, in the order of the bag."""
    found, counts, owners = [], Counter(), set()
    for topic, message in read_topics(run):
        if topic == "manifest":
            continue
        counts[topic] += 1
        owners.add(message.conversation)
        if topic == "episode_outcome":
            assert owners == {message.conversation}
            result = (message.verdict, message.instruction, message.steps, message.usage.calls)
            found.append((message.conversation, result, counts))
            counts, owners = Counter(), set()
    return found


def figures(run):
    return {key: value for key, value in summarise(run).items() if key not in ("costs", "manifest")}


class Gate:
    """Holds back the calls that it is given until so many of them are waiting."""

    def __init__(self, calls):
        self._left, self._lock, self._open = calls, threading.Lock(), threading.Event()
        self.gave_up = False

    def wait(self):
        with self._lock:
            self._left -= 1
            if not self._left:
                self._open.set()
        if not self._open.wait(PATIENCE / 2):
            self.gave_up = True
            self._open.set()

    @property
    def was_filled(self):
        return self._open.is_set() and not self.gave_up


def test_sixteen_calls_of_the_resolver_and_then_of_the_planner_are_in_flight(tmp_path):
    things = ["Mug", "Book"] * 10
    requests = [f"Job {number}: {thing}" for number, thing in enumerate(things)]
    rewriting, planning = Gate(16), Gate(16)

    def reply(body):
        text = "\n".join(message["content"] for message in body["messages"])
        request = next((request for request in requests if request in text), None)
        if request:
            (planning if f"Plan {request}" in text else rewriting).wait()
        return f"Instruction: {request}" if request else "Hello."

    run = tmp_path / "run"
    with contextlib.closing(ModelServer(reply)) as server:
        result = rei(
            *("eval", "--dataset", write_episodes(tmp_path / "e", *requests), "--out", run),
            *("--planner", "carrier", "--method", "tocc", "--model", server.url),
            *("--concurrency", 16),
        )
    assert result.returncode == 0, result.stderr
    assert (rewriting.was_filled, planning.was_filled) == (True, True)
    assert [result for _, result, _ in episodes_in(run)] == [
        ("success" if thing == "Mug" else "object_omission", request, 4, 2)
        for thing, request in zip(things, requests, strict=True)
    ]


def test_a_slow_episode_keeps_its_dialogue_and_its_room_while_many_others_pass(tmp_path):
    dialogues = [["Slow Mug", "Go."], *[["Quick Book", "Go."]] * 35, ["Last Book", "Go."]]
    last_planned = threading.Event()

    def reply(body):
        text = body["messages"][-1]["content"]
        if "Plan Last" in text:
            last_planned.set()
        if "Read Slow" in text:
            last_planned.wait(PATIENCE / 2)
        return "Hello."

    run = tmp_path / "run"
    with contextlib.closing(ModelServer(reply)) as server:
        result = rei(
            *("eval", "--dataset", write_episodes(tmp_path / "e", *dialogues), "--out", run),
            *("--planner", "carrier", "--method", "asker", "--ask", "--model", server.url),
            *("--concurrency", 2),
        )
    assert result.returncode == 0, result.stderr
    slow, *others = episodes_in(run)
    assert slow[1] == ("success", "Slow Mug", 4, 3)
    assert [result[0] for _, result, _ in others] == ["object_omission"] * 36
    ended = [(m.stamp.sec, m.stamp.nanosec) for m in messages(run, "episode_outcome")]
    assert ended[0] > ended[-2]


def test_outcomes_bags_and_reports_are_those_of_one_episode_at_a_time(tmp_path):
    for concurrency in (1, 12):
        result = rei(
            *("eval", "--ask", "--limit", 3),
            *("--concurrency", concurrency, "--out", tmp_path / str(concurrency)),
        )
        assert result.returncode == 0, result.stderr
    assert episodes_in(tmp_path / "12") == episodes_in(tmp_path / "1")
    assert figures(tmp_path / "12") == figures(tmp_path / "1")
    assert verdicts(tmp_path / "12").count("success") > 12


def test_a_killed_run_is_resumed_with_another_concurrency(tmp_path):
    # The first episode is still in progress at the kill, and later ones have been recorded.
    requests = ["Held Mug", *["Free Mug", "Free Book"] * 8]
    killed = threading.Event()

    def reply(body):
        if "Held" in body["messages"][-1]["content"]:
            killed.wait(PATIENCE)
        return "Hello."

    dataset, run = write_episodes(tmp_path / "e", *requests), tmp_path / "run"
    with contextlib.closing(ModelServer(reply)) as server:
        command = [REI, "eval", "--dataset", dataset, "--out", run, "--concurrency", "4"]
        command += ["--planner", "carrier", "--method", "none", "--model", server.url]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            try:
                before = wait_for(lambda: len(found := verdicts(run)) >= 5 and found)
            finally:
                nodes = children_of(process.pid)
                for pid in (process.pid, *reversed(nodes)):
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(pid, signal.SIGKILL)
        wait_for(lambda: not any(map(alive, nodes)))
        killed.set()
        result = rei("eval", "--resume", "--out", run, "--concurrency", 1)
    assert result.returncode == 0, result.stderr
    episodes = episodes_in(run)
    assert [(name, result[0]) for name, result, _ in episodes] == [
        (f"t{n}/standard-mixed", "success" if "Mug" in request else "object_omission")
        for n, request in enumerate(requests)
    ]
    assert all(counts == episodes[0][2] for *_, counts in episodes)
    (resume,) = json.loads((run / "manifest.json").read_text())["resumes"]
    assert len(before) <= resume["kept"] < len(requests)
    assert sorted(path.name for path in (run / "bag").iterdir()) == ["bag_0.mcap", "metadata.yaml"]


def test_waiting_for_a_local_model_counts_against_no_deadline(tmp_path, monkeypatch):
    # The last episode waits for longer than the deadline, however fast the machine is.
    monkeypatch.setenv("PACE", "0.25")
    dataset, run = write_episodes(tmp_path / "e", *["work"] * 22), tmp_path / "run"
    options = {"planner": "moody", "method": "cot", "timeout": 5.0, "concurrency": 22}
    assert run_scripted(dataset=dataset, out=str(run), **options) == 0
    assert verdicts(run) == ["success"] * 22
    called = [(call.stamp.sec, call.stamp.nanosec) for call in messages(run, "model_call")]
    assert (len(called), called) == (22, sorted(called))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"concurrency": "2", "sim": "thor"}, "thor simulator plays one episode at a time"),
        ({"concurrency": "0"}, "concurrency must be from 1 to 128, not 0"),
        ({"concurrency": "129"}, "concurrency must be from 1 to 128, not 129"),
    ],
)
def test_a_concurrency_that_cannot_be_had_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        EvalOptions.from_text(options)


def test_a_live_assistant_has_one_worker():
    with pytest.raises(InputError, match="concurrency is for bench runs"):
        ToccParameters(concurrency=2)


def test_errors_are_in_a_row_by_the_order_of_the_data():
    schedule = Schedule(20)
    for number in (0, 2, 4, 6, 8, 10, 7):
        schedule.end(number, is_error=True)
    schedule.end(1, is_error=False)
    assert (schedule.oldest, schedule.take()) == (3, 0)
    with pytest.raises(InfrastructureError, match="5 infrastructure errors in a row"):
        schedule.end(9, is_error=True)
    assert schedule.take() is None


def test_a_room_serves_one_attempt_until_its_slot_is_taken():
    rooms = Rooms(EmbeddedSimulator, 2)
    for episode, slot in (("a", 0), ("b", 1), ("c", 1)):
        room = rooms.begin(episode, slot)
        room.first_revision = rooms.revise(room)
    assert [rooms.current(episode).revision for episode in "ac"] == [1, 3]
    for episode, revision in (("b", 0), ("c", 2)):
        with pytest.raises(InputError, match="not the one in progress"):
            rooms.current(episode, revision)
    with contextlib.suppress(OSError), rooms.current("a").back_end():
        raise OSError("gone")
    assert ("gone" in rooms.lost("a"), rooms.lost("c")) == (True, "")


def test_a_conversations_jobs_keep_their_order_and_hold_up_no_other():
    pool, done, other_done = ConversationPool(2, "test"), [], threading.Event()
    pool.submit("a", lambda: done.append(other_done.wait(PATIENCE) and "a1"))
    pool.submit("a", lambda: done.append("a2"))
    pool.submit("b", lambda: (done.append("b"), other_done.set()))
    wait_for(lambda: len(done) == 3)
    assert done == ["b", "a1", "a2"]


def test_threads_with_the_same_problem_share_one_search(monkeypatch):
    searches, run = [], solver._run
    monkeypatch.setattr(solver, "_run", lambda *given: searches.append(given) or run(*given))
    problem = """(define (problem shared) (:domain household) (:objects cup)
        (:init (hand-empty) (pickupable cup)) (:goal (holding cup)))"""
    with ThreadPoolExecutor(8) as threads:
        (plan,) = set(threads.map(solver.solve, [problem] * 8))
    assert ([step[0] for step in plan], len(searches)) == (["find", "pick-up"], 1)


@pytest.mark.parametrize("conversation", ["", "a", "ab", "abc", "tâche/1"])
def test_a_lazy_message_reads_like_the_message(conversation):
    scene = convert.scene_to_msg(starter_room("kitchen"), conversation=conversation, revision=2**40)
    lazy = LazyMessage(serialize_message(scene), type(scene))
    assert (lazy.conversation, lazy.revision, "whole" in vars(lazy)) == (conversation, 2**40, False)
    assert lazy.objects == scene.objects
    for topic in topics.ALL:
        if hasattr(topic.type, "conversation"):
            data = serialize_message(topic.type(conversation=conversation))
            assert LazyMessage(data, topic.type).conversation == conversation


def test_a_scene_with_shared_objects_is_the_same_message():
    for scene in (starter_room("kitchen"), starter_room("kitchen"), Scene()):
        assert convert.shared_scene_to_msg(scene) == convert.scene_to_msg(scene)
