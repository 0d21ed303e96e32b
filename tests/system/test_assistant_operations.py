"""Running the assistant: parameters, lifecycle, time and who may have a namespace, over DDS."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
import uuid
from dataclasses import replace

import pytest
from builtin_interfaces.msg import Time
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import (
    DescribeParameters,
    GetParameters,
    SetParameters,
    SetParametersAtomically,
)
from rclpy.parameter import Parameter, parameter_value_to_python
from rosgraph_msgs.msg import Clock
from std_srvs.srv import Trigger

from assistant_client import serving
from harness import REI, children_of, rei, wait_for, write_episodes
from rei_bench.run.graph import graph_for
from rei_bench.run.options import EvalOptions
from rei_core import messages
from rei_core.runtime.claims import CLAIM_VARIABLE, Claim, Role
from rei_core.runtime.supervisor import node_command

SETTINGS = """\
/**:
  ros__parameters:
    use_sim_time: true
/**/memory:
  ros__parameters:
    # max_turns: 30
/**/tocc:
  ros__parameters:
    objects: [piano]
    question_seconds: 2
    hazards: knife; pill
"""
OBJECTS = "mug,plate,sink,blue jug,red jug,cafetière"
OTHER_DOMAIN = 80 + os.getpid() % 20
"""It and the next are apart from the domains that conftest gives out."""


@pytest.fixture(scope="module")
def assistant(tmp_path_factory):
    """It is on simulated time, and nobody publishes /clock."""
    folder = tmp_path_factory.mktemp("operations")
    (file := folder / "settings.yaml").write_text(SETTINGS)
    with serving(folder / "log", "--objects", OBJECTS, "--params-file", file) as listener:
        listener.await_state()
        yield listener


@pytest.fixture
def robot(assistant):
    assistant.say("Stop.")
    assert assistant.call(Trigger, "forget").success
    wait_for(lambda: assistant.received["cancel"])
    assistant.clear()
    return assistant


@contextlib.contextmanager
def running(log, *command, **environment):
    with (
        log.open("w") as file,
        subprocess.Popen(
            list(map(str, command)), stdout=file, stderr=file, env=os.environ | environment
        ) as process,
    ):
        try:
            yield process
        finally:
            process.terminate()


def node_alone(name, namespace, *arguments):
    module = f"rei_tocc.ros.{name}_node"
    return [sys.executable, "-m", module, "--ros-args", "-r", f"__ns:={namespace}", *arguments]


def run(command, **environment):
    return subprocess.run(
        command, capture_output=True, text=True, timeout=120, env=os.environ | environment
    )


def new_namespace():
    return f"/test_{uuid.uuid4().hex[:8]}"


def is_active(log):
    return log.read_text().count("]: active") >= 2


def names(error, node, pid):
    return f"node {node}, host {socket.gethostname()}, pid {pid}." in error


def get(robot, name):
    value = robot.call(GetParameters, "tocc/get_parameters", names=[name]).values[0]
    return parameter_value_to_python(value)


def as_messages(**values):
    return [Parameter(name, value=value).to_parameter_msg() for name, value in values.items()]


def put(robot, **value):
    reply = robot.call(SetParameters, "tocc/set_parameters", parameters=as_messages(**value))
    return reply.results[0]


def test_options_beat_the_file_and_the_file_is_read_as_meant(robot):
    assert get(robot, "objects") == OBJECTS
    assert get(robot, "hazards") == ["knife", "pill"]
    assert repr(get(robot, "question_seconds")) == "2.0"
    assert get(robot, "use_sim_time") is True


def test_descriptors_have_ranges_and_say_what_may_change(robot):
    asked = ["ask_below", "max_backlog", "hazards"]
    below, backlog, hazards = robot.call(
        DescribeParameters, "tocc/describe_parameters", names=asked
    ).descriptors
    assert [(r.from_value, r.to_value) for r in below.floating_point_range] == [(0, 1)]
    assert backlog.integer_range[0].from_value == 1
    assert [one.read_only for one in (below, backlog, hazards)] == [False, True, False]


def test_objects_and_hazards_change_while_it_runs(robot):
    def outcome():
        assert robot.call(Trigger, "forget").success
        robot.say("The vase is dirty.")
        return robot.say("Put it in the sink.")

    try:
        assert put(robot, objects=["vase", "sink"]).successful
        found = outcome()
        assert found.status == "resolved"
        assert found.instruction[0].text == "Put the vase in the sink."
        assert put(robot, hazards="vase, knife").successful
        assert outcome().question[0].question.startswith("Just to be sure")
    finally:
        assert put(robot, objects=OBJECTS).successful
        assert put(robot, hazards=["knife", "pill"]).successful


def test_ask_below_changes_while_it_runs(robot):
    assert robot.say("Put the jug in the sink.").status == "clarify"
    assert robot.call(Trigger, "forget").success
    try:
        assert put(robot, ask_below=0).successful
        assert repr(get(robot, "ask_below")) == "0.0"
        assert robot.say("Put the jug in the sink.").status == "resolved"
    finally:
        assert put(robot, ask_below=0.7).successful


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("method", "tocc", "reads it once, at start"),
        ("ask_below", 1.5, "must be from 0 to 1"),
        ("ask_below", "high", "must be a number"),
        ("hazards", "nuts stairs", "spaces and no commas"),
        ("hazards", [1, 2], "must be a list of words"),
        ("hazards", None, "must be a list of words"),
        ("hazard", "nuts", "the nearest is 'hazards'"),
    ],
)
def test_any_other_change_is_rejected_with_the_reason(assistant, name, value, reason):
    result = put(assistant, **{name: value})
    assert (result.successful, reason in result.reason) == (False, True), result.reason
    assert get(assistant, "hazards") == ["knife", "pill"]


def test_an_atomic_change_is_all_or_nothing(assistant):
    both = as_messages(hazards="nuts", ask_below=2.0)
    reply = assistant.call(
        SetParametersAtomically, "tocc/set_parameters_atomically", parameters=both
    )
    assert (reply.result.successful, get(assistant, "hazards")) == (False, ["knife", "pill"])


def test_a_bad_file_starts_nothing(tmp_path):
    (file := tmp_path / "p.yaml").write_text(SETTINGS.replace("hazards", "hazard"))
    result = rei("serve", "--params-file", file, "--record", tmp_path / "bag")
    assert (result.returncode, list(tmp_path.iterdir())) == (2, [file])
    assert result.stderr == (
        f"error: {file}:11: tocc has no parameter 'hazard'; the nearest is 'hazards'\n"
    )


@pytest.mark.parametrize(
    ("flag", "value", "words"),
    [
        ("-p", "max_turn:=5", "the nearest is 'max_turns'"),
        ("-p", "max_age:=-1", "max_age must be at least 0"),
        ("--params-file", "/**/memory: {ros__parameters: {turns: 5}}", "nearest is 'max_turns'"),
        ("--params-file", "memory: {ros__parameters: {max_turns: 5}}", "only for the node /memory"),
    ],
)
def test_a_node_started_alone_refuses_too(tmp_path, flag, value, words):
    (file := tmp_path / "p.yaml").write_text(value)
    result = run(node_alone("memory", new_namespace(), flag, value if flag == "-p" else file))
    assert (result.returncode, words in result.stderr) == (2, True), result.stderr


def test_an_invalid_transition_fails_and_the_dialogue_is_kept(robot):
    robot.say("The plate is dirty.")
    pids = children_of(robot.process.pid)
    invalid = [
        Transition(id=Transition.TRANSITION_CONFIGURE),
        Transition(id=Transition.TRANSITION_ACTIVATE),
        Transition(id=Transition.TRANSITION_UNCONFIGURED_SHUTDOWN),
        Transition(id=200),
        Transition(label="configure"),
        Transition(),
    ]
    for node in ("memory", "tocc"):
        for transition in invalid:
            assert not robot.call(
                ChangeState, f"{node}/change_state", transition=transition
            ).success
        assert robot.call(GetState, f"{node}/get_state").current_state.label == "active"
    for label in ("deactivate", "activate"):
        step = Transition(label=label)
        assert robot.call(ChangeState, "tocc/change_state", transition=step).success
    assert robot.say("Put it in the sink.").instruction[0].text == "Put the plate in the sink."
    assert children_of(robot.process.pid) == pids


def test_with_no_simulated_clock_diagnostics_go_on_and_questions_expire(robot):
    before = time.time()
    question = robot.say("Put the jug in the sink.").question[0]
    assert before <= messages.seconds(question.stamp) <= time.time()
    wait_for(lambda: time.time() > messages.seconds(question.expires))
    robot.await_state()
    assert robot.say("The red one.").status != "resolved"
    assert robot.received["resolved_instruction"] == []


def test_turns_expire_with_no_simulated_clock_and_stamps_follow_one_that_starts(
    tmp_path, monkeypatch
):
    # /clock has no namespace, and would reach the other tests' assistant.
    monkeypatch.setenv("ROS_DOMAIN_ID", str(OTHER_DOMAIN))
    (file := tmp_path / "p.yaml").write_text(
        "/**: {ros__parameters: {use_sim_time: true, max_age: 0.5}}"
    )
    with serving(tmp_path / "log", "--params-file", file) as robot:
        robot.await_state()
        robot.say("The plate is dirty.")
        contexts = robot.received["dialogue_context"]
        wait_for(lambda: any(context.turns for context in contexts) and not contexts[-1].turns)
        clock = robot.node.create_publisher(Clock, "/clock", 1)

        def stamp():
            clock.publish(Clock(clock=Time(sec=7)))
            return robot.say("What a nice day.").stamp.sec

        wait_for(lambda: stamp() == 7)


def assert_one_order(robot):
    robot.speak("Put the mug in the sink.")
    robot.texts("resolved_instruction", 1)
    robot.say("What a nice day.")
    assert robot.texts("resolved_instruction", 1) == ["Put the mug in the sink."]


def test_a_second_assistant_refuses_and_names_the_first(robot):
    result = rei("serve", "--namespace", robot.namespace.lstrip("/"))
    assert result.returncode == 2
    assert names(result.stderr, f"{robot.namespace}/memory", robot.process.pid)
    assert_one_order(robot)


def test_a_paused_assistant_keeps_its_namespace(assistant):
    assistant.process.send_signal(signal.SIGSTOP)
    try:
        result = rei("serve", "--namespace", assistant.namespace)
    finally:
        assistant.process.send_signal(signal.SIGCONT)
    assert (result.returncode, f"pid {assistant.process.pid}." in result.stderr) == (2, True)


@pytest.mark.parametrize("node", ["memory", "tocc"])
def test_dds_alone_refuses_a_second_node(robot, node):
    """A node that is started alone takes no lock, as if it were on another machine."""
    result = run(node_alone(node, robot.namespace, "-p", "discovery_seconds:=60"))
    assert (result.returncode, "active" in result.stderr) == (2, False)
    assert names(result.stderr, f"{robot.namespace}/{node}", robot.process.pid)
    assert_one_order(robot)


def test_of_two_nodes_that_start_at_once_one_stays(tmp_path):
    command, logs = node_alone("memory", new_namespace()), [tmp_path / "a", tmp_path / "b"]
    with running(logs[0], *command) as one, running(logs[1], *command) as other:
        wait_for(lambda: 2 in (one.poll(), other.poll()))
        stayed, log = (one, logs[0]) if one.poll() is None else (other, logs[1])
        wait_for(lambda: "active" in log.read_text())
        assert stayed.poll() is None


def test_one_of_two_stays_and_neither_a_respawn_nor_a_restart_is_refused(tmp_path):
    command = (REI, "serve", "--namespace", new_namespace())
    logs = [tmp_path / name for name in "abc"]
    with running(logs[0], *command) as one, running(logs[1], *command) as other:
        wait_for(lambda: 2 in (one.poll(), other.poll()))
        stayed, log = (one, logs[0]) if one.poll() is None else (other, logs[1])
        wait_for(lambda: is_active(log))
        for pid in children_of(stayed.pid):
            os.kill(pid, signal.SIGKILL)
        wait_for(lambda: log.read_text().count("]: active") == 4 or stayed.poll())
        assert stayed.poll() is None
        # One node dies with its parent and stays in the ROS graph. The other is left an orphan.
        for pid in (children_of(stayed.pid)[0], stayed.pid):
            os.kill(pid, signal.SIGKILL)
        with running(logs[2], *command) as again:
            wait_for(lambda: is_active(logs[2]) or again.poll())
            assert again.poll() is None, logs[2].read_text()


def test_who_gives_way():
    first = Claim.new(Role.ASSISTANT, "/r", "/r/tocc")
    later = replace(first, graph="later", started=first.started + 1)
    assert later.gives_way_to(first)
    assert not first.gives_way_to(later)
    assert not replace(later, node="/r/memory").gives_way_to(first)
    assert replace(later, node="/r/sim", role="bench").gives_way_to(first)
    assert not first.gives_way_to(replace(first, settled=True))
    with_a_slow_clock = replace(later, started=0.0)
    assert with_a_slow_clock.gives_way_to(replace(first, settled=True))
    assert not replace(first, settled=True).gives_way_to(with_a_slow_clock)
    assert Claim.from_json(first.to_json()) == first
    for text in ("", "[]", "{}", replace(first, started="now").to_json()):
        assert Claim.from_json(text) is None


@pytest.mark.parametrize("command", ["eval", "chat"])
def test_a_simulation_refuses_a_live_namespace(robot, tmp_path, command):
    result = rei(command, "--namespace", robot.namespace, cwd=tmp_path, input="Bring the mug.\n")
    assert (result.returncode, result.stdout, list(tmp_path.iterdir())) == (2, "", [])
    assert names(result.stderr, f"{robot.namespace}/memory", robot.process.pid)
    assert robot.received["resolved_instruction"] == []


def test_dds_alone_refuses_every_node_of_a_bench(robot, tmp_path):
    """The nodes are started without the lock, as if they were on another machine."""
    graph = graph_for(EvalOptions(namespace=robot.namespace, out=str(tmp_path / "run"), limit=1))
    claim = {CLAIM_VARIABLE: graph.new_claim().to_json()}
    with contextlib.ExitStack() as stack:
        nodes = [
            stack.enter_context(running(tmp_path / node.name, *node_command(node, graph), **claim))
            for node in graph.nodes
        ]
        assert [node.wait(120) for node in nodes] == [2] * len(nodes)
    assert f"pid {robot.process.pid}." in (tmp_path / "bench").read_text()
    assert not (tmp_path / "run").exists()
    assert robot.received["resolved_instruction"] == robot.received["resolution"] == []


def test_the_root_is_guarded_whatever_the_discovery_range_and_only_in_its_domain(tmp_path):
    here = {"ROS_DOMAIN_ID": str(OTHER_DOMAIN)}
    hidden, log = here | {"ROS_AUTOMATIC_DISCOVERY_RANGE": "OFF"}, tmp_path / "log"
    with running(log, REI, "serve", **hidden) as first:
        wait_for(lambda: is_active(log))
        command = [REI, "eval", "--namespace", "/", "--planner", "oracle", "--limit", "1"]
        command += ["--conditions", "standard-mixed", "--out", tmp_path / "run"]
        result = run(command, **here)
        assert (result.returncode, names(result.stderr, "/memory", first.pid)) == (2, True)
        assert not (tmp_path / "run").exists()
        assert run(command, ROS_DOMAIN_ID=str(OTHER_DOMAIN + 1)).returncode == 0
    assert graph_for(EvalOptions(namespace="/")).namespace.startswith("/rei_bench/")


def test_an_assistant_refuses_a_running_benchs_namespace(tmp_path):
    namespace, dataset = new_namespace(), write_episodes(tmp_path / "e", "dawdle")
    command = (REI, "eval", "--namespace", namespace, "--planner", "moody", "--method", "none")
    with running(
        tmp_path / "log", *command, "--dataset", dataset, "--out", tmp_path / "r"
    ) as bench:
        wait_for((tmp_path / "r").exists)
        result = rei("serve", "--namespace", namespace)
        assert result.returncode == 2
        assert names(result.stderr, f"{namespace}/bench", bench.pid)
        alone = run(node_alone("memory", namespace))
        assert (alone.returncode, "a bench is already running" in alone.stderr) == (2, True)
        assert bench.poll() is None
