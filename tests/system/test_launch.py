import contextlib
import shutil
import signal
import subprocess
import uuid

import pytest
from rcl_interfaces.srv import GetParameters
from rclpy.parameter import parameter_value_to_python

from assistant_client import AssistantClient
from harness import ROOT, messages, rei, verdicts, write_episodes

pytest.importorskip("launch_ros", reason="needs ROS's launch tools, which pip cannot install")
pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="needs the ros2 command")

ASSISTANT = ROOT / "src/rei_tocc/launch/assistant.launch.py"
PARENT = """\
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription
from launch_ros.actions import PushRosNamespace, SetParameter

def generate_launch_description():
    assistant = IncludeLaunchDescription({file!r}, launch_arguments=[("objects", "mug,sink")])
    shared = [SetParameter("objects", "piano"), SetParameter("wheel_base", 0.4)]
    group = GroupAction([PushRosNamespace({namespace!r}), *shared, assistant])
    return LaunchDescription([DeclareLaunchArgument("robot_name"), group])
"""


def launch(*arguments):
    command = ["ros2", "launch", "rei_bench", "eval.launch.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=240)


def test_it_gives_the_outcomes_of_rei_eval(tmp_path, tiny_model):
    options = {"method": "none", "model": tiny_model, "limit": 2, "seed": 3}
    options["conditions"] = "standard-mixed,short-explicit"
    result = launch(*(f"{k}:={v}" for k, v in options.items()), f"out:={tmp_path}/a")
    assert result.returncode == 0, result.stdout
    assert rei("eval", *(f"--{k}={v}" for k, v in options.items()), "--out", tmp_path / "b").stdout

    def outcomes(run):
        found = messages(tmp_path / run, "episode_outcome")
        return [(o.conversation, o.verdict, o.steps, o.usage.prompt_tokens) for o in found]

    assert outcomes("a") == outcomes("b")
    assert len(outcomes("a")) == 4


@pytest.mark.parametrize(
    ("argument", "words"),
    [
        ("dataset:=nowhere", "the data set nowhere does not exist"),
        ("method:=magic", "unknown method 'magic'"),
        ("limt:=3", "unknown option 'limt'"),
    ],
)
def test_bad_input_fails_it(tmp_path, argument, words):
    result = launch("planner:=oracle", f"out:={tmp_path}", argument)
    assert result.returncode != 0
    assert words in result.stdout + result.stderr


def test_a_dead_node_fails_it(tmp_path):
    dataset, run = write_episodes(tmp_path / "e", "work", "die", "work"), tmp_path / "run"
    result = launch("planner:=moody", "method:=none", f"dataset:={dataset}", f"out:={run}")
    assert result.returncode != 0
    assert verdicts(run) == ["success", "infrastructure_error"]


@contextlib.contextmanager
def launched(namespace, log, *arguments):
    robot = AssistantClient(namespace)
    command = ["ros2", "launch", *map(str, arguments)]
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as process:
        try:
            robot.process = process
            robot.await_state()
            yield robot
        finally:
            process.send_signal(signal.SIGINT)
            robot.close()


def parameters(robot, node, *names):
    values = robot.call(GetParameters, f"{node}/get_parameters", names=names).values
    return list(map(parameter_value_to_python, values))


def launch_assistant(*arguments):
    command = ["ros2", "launch", "rei_tocc", "assistant.launch.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_the_assistant_takes_its_arguments_and_keeps_its_namespace(tmp_path):
    namespace, file = f"/test_{uuid.uuid4().hex[:8]}", tmp_path / "p.yaml"
    file.write_text(
        "/**: {ros__parameters: {use_sim_time: false}}\n/**/memory: {ros__parameters: }\n"
        "/**/tocc: {ros__parameters: {objects: [piano], hazards: [pour away], ask_below: 1}}"
    )
    given = (f"namespace:={namespace}", f"params_file:={file}", "objects:=mug,sink")
    command = ("rei_tocc", "assistant.launch.py", *given, "use_sim_time:=true")
    with launched(namespace, tmp_path / "log", *command) as robot:
        found = parameters(robot, "tocc", "objects", "hazards", "ask_below", "use_sim_time")
        assert found == ["mug,sink", "pour away,", 1.0, True]
        assert parameters(robot, "memory", "use_sim_time") == [True]
        for second in (
            launch_assistant(f"namespace:={namespace}"),
            launch(f"namespace:={namespace}", f"out:={tmp_path}/run"),
            rei("serve", "--namespace", namespace),
        ):
            told = second.stdout + second.stderr
            assert (second.returncode, f"pid {robot.process.pid}." in told) == (2, True), told
            assert "process started" not in told
    assert robot.process.returncode == 0


def test_the_assistant_can_be_included_in_a_parent_with_a_like_name(tmp_path):
    namespace, parent = f"/test_{uuid.uuid4().hex[:8]}", tmp_path / "robot_assistant.launch.py"
    parent.write_text(PARENT.format(file=str(ASSISTANT), namespace=namespace))
    (file := tmp_path / "p.yaml").write_text(
        f"{namespace}/tocc: {{ros__parameters: {{max_backlog: 3}}}}"
    )
    given = (parent, "robot_name:=ada", f"params_file:={file}")
    with launched(namespace, tmp_path / "log", *given) as robot:
        assert parameters(robot, "tocc", "objects", "max_backlog") == ["mug,sink", 3]
        assert robot.say("Put the mug in the sink.").status == "resolved"


@pytest.mark.parametrize(
    ("argument", "words"),
    [
        ("params_file:={file}", "the nearest is 'hazards'"),
        ("object:=mug", "unknown option 'object'"),
        ("use_sim_time:=maybe", "use_sim_time must be true or false"),
    ],
)
def test_the_assistant_refuses_bad_input_before_it_starts_a_node(tmp_path, argument, words):
    (file := tmp_path / "p.yaml").write_text("/**/tocc: {ros__parameters: {hazard: [nuts]}}")
    result = launch_assistant(argument.format(file=file))
    told = result.stdout + result.stderr
    assert (result.returncode, words in told, "process started" in told) == (2, True, False), told
