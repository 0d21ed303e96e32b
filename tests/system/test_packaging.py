import ast
import json
import os
import re
import subprocess
import sys
import tomllib
from xml.etree import ElementTree

import pytest

from assistant_client import serving
from harness import ROOT, rei, wait_for
from rei_bench.run.graph import graph_for
from rei_bench.run.options import EvalOptions
from rei_bench.scoring.verdict import Verdict
from rei_core import Action, Failure, Speaker, Status, TaskType
from rei_core.bag import read_stored
from rei_interfaces import msg

PACKAGES = sorted((ROOT / "src").iterdir())
NOT_ON_A_ROBOT = (
    "rei_bench rei_data rei_planner rei_sim rei_training "
    "torch transformers safetensors llguidance msgspec up_fast_downward"
).split()


@pytest.mark.parametrize("package", PACKAGES, ids=lambda path: path.name)
def test_package_xml_is_true(package):
    manifest = ElementTree.parse(package / "package.xml").getroot()
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert manifest.findtext("version") == version
    imported = set()
    for path in package.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
            elif isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
    ros = re.compile(r"rei_\w+|rcl\w+|\w+_msgs|\w+_interfaces|ament_\w+|launch\w*")
    declared = {element.text for element in manifest.iter("exec_depend")} - {package.name}
    assert set(filter(ros.fullmatch, imported)) - {package.name} <= set(
        filter(ros.fullmatch, declared)
    )


def entry_points_of(package):
    for node in ast.walk(ast.parse((package / "setup.py").read_text())):
        if isinstance(node, ast.keyword) and node.arg == "entry_points":
            return ast.literal_eval(node.value)
    return {}


@pytest.mark.parametrize("group", ["rei.commands", "rei.checks"])
def test_pip_and_colcon_install_the_same_entry_points(group):
    found = {}
    for package in PACKAGES:
        if (package / "setup.py").exists():
            own = dict(line.split(" = ") for line in entry_points_of(package).get(group, ()))
            assert all(value.startswith(f"{package.name}.") for value in own.values())
            found |= own
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert found == project["entry-points"][group]


def make_unimportable(names, folder, monkeypatch):
    """For every Python that the test starts, nodes included."""
    (folder / "sitecustomize.py").write_text(
        f"import sys\nsys.modules.update(dict.fromkeys({list(names)!r}))\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(folder))


def test_a_robot_has_its_four_commands_without_the_bench_or_torch(tmp_path, monkeypatch):
    make_unimportable(NOT_ON_A_ROBOT, tmp_path, monkeypatch)
    listed = rei("--help")
    assert re.findall(r"^    (\w+) ", listed.stdout, re.M) == [
        "doctor",
        "replay",
        "resolve",
        "serve",
    ]
    assert listed.stderr == ""
    assert "invalid choice: 'eval'" in rei("eval").stderr

    turns = [{"speaker": "human", "text": "Put the mug in the sink."}]
    resolved = rei("resolve", "-", input=json.dumps({"objects": ["mug", "sink"], "turns": turns}))
    assert json.loads(resolved.stdout)["instruction"] == "Put the mug in the sink."

    checked = rei("doctor")
    states = dict(re.findall(r"^(\S+) +(\w+)", checked.stdout, re.M))
    expected = dict.fromkeys(("ROS", "DDS", "resolver", "bags"), "ok")
    assert (checked.returncode, states) == (0, expected | {"model": "absent", "bench": "absent"})

    day = tmp_path / "day"
    with serving(tmp_path / "log", "--objects", "mug,sink", "--record", day) as robot:
        robot.await_state()

        def recorded():
            return {stored.channel.topic.rpartition("/")[2] for stored in read_stored(day)}

        # The recorder may find the other nodes later than the listener has.
        wait_for(lambda: robot.say("Hello.") and {"pending_turn", "resolution"} <= recorded())
        robot.say("Put the mug in the sink.")
        wait_for(lambda: "resolved_instruction" in recorded())
        robot.say("Stop.")
        wait_for(lambda: "cancel" in recorded())
    assert robot.process.returncode == 0
    assert "/rei_bench/reply" in (day / "bag/metadata.yaml").read_text()
    replayed = rei("replay", day, "--objects", "mug,sink", "--json")
    outcomes = [json.loads(line)["now"] for line in replayed.stdout.splitlines()]
    assert {"status": "resolved", "text": "Put the mug in the sink."} in outcomes


def test_without_the_bag_libraries_the_error_says_what_to_install(tmp_path, monkeypatch):
    make_unimportable(["mcap", "rosbags"], tmp_path, monkeypatch)
    recording = ("serve", "--namespace", f"test_{os.getpid()}", "--record", tmp_path / "day")
    for arguments in (("replay", ROOT / "tests/fixtures/run-v1"), recording):
        result = rei(*arguments)
        assert result.returncode == 2
        assert 'error: bags need mcap: pip install "mcap>=1.6"' in result.stderr
    assert not (tmp_path / "day").exists()


def test_on_arm_setup_says_what_to_do_instead():
    """Only the recipe's first line is run, so nothing is installed even if it lets ARM by."""
    recipe = (ROOT / "Makefile").read_text().partition("$(COPIED)\n\t@")[2].splitlines()[0]
    for machine, code in (("aarch64", 1), ("x86_64", 0)):
        program = f"uname() {{ echo {machine}; }}; {recipe.replace('$$', '$')}"
        result = subprocess.run(["sh", "-c", program], capture_output=True, text=True)
        assert (result.returncode, result.stdout.count("\n")) == (code, code)
        assert ("colcon" in result.stdout) == bool(code)


@pytest.mark.parametrize("command", ["serve", "resolve"])
def test_a_robots_commands_start_without_importing_anything_heavy(command):
    program = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))\n"
        f"from rei_core.cli import main; main([{command!r}, '--help'])"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert f"usage: rei {command}" in result.stdout
    heavy = {*NOT_ON_A_ROBOT, "rclpy", "numpy", "onnxruntime", "mcap", "rosbags", "requests"}
    assert not heavy & set(result.stderr.split())


def test_a_command_that_cannot_load_leaves_the_others_working(tmp_path, monkeypatch):
    make_unimportable(["rei_bench.cli.chat"], tmp_path, monkeypatch)
    listed, broken = rei("--help"), rei("chat")
    assert (listed.returncode, "serve" in listed.stdout) == (0, True)
    assert listed.stderr.startswith("warning: cannot load rei chat: ModuleNotFoundError")
    assert (broken.returncode, broken.stderr) == (2, listed.stderr.replace("warning", "error"))


def test_colcon_installs_every_node_of_the_graph():
    for node in graph_for(EvalOptions(method="tocc")).nodes:
        setup = (ROOT / "src" / node.package / "setup.py").read_text()
        assert f"{node.executable} = {node.module}:main" in setup


@pytest.mark.parametrize(
    ("enum", "message"),
    [
        (Action, msg.Skill),
        (Failure, msg.SkillResult),
        (Speaker, msg.Utterance),
        (Status, msg.Resolution),
        (TaskType, msg.TaskGoal),
        (Verdict, msg.EpisodeOutcome),
    ],
)
def test_enums_match_the_messages_constants(enum, message):
    assert {member.name: getattr(message, member.name) for member in enum} == enum.__members__


def test_a_run_keeps_to_itself_by_default():
    one, other = graph_for(EvalOptions()), graph_for(EvalOptions())
    assert one.namespace.startswith("/rei_bench/")
    assert one.namespace != other.namespace
    assert one.environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
