import ast
import json
import os
import re
import subprocess
import sys
import tomllib
from collections import defaultdict
from itertools import chain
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
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
ROS_PACKAGE = re.compile(r"rei_\w+|rcl\w+|\w+_msgs|\w+_srvs|\w+_interfaces|ament_\w+|launch\w*")

# These are imported directly, but pip installs them as dependencies of the library on the right.
BROUGHT_BY = {
    "dask": "distributed",
    "httpx2": "openai",
    "huggingface_hub": "transformers",
    "jinja2": "torch",
    "lz4": "mcap",
    "zstandard": "mcap",
}

ON_A_ROBOT = {"rei_interfaces", "rei_core", "rei_lm", "rei_tocc", "rei_bridges"}
ROBOT_LIBRARIES = {"mcap", "numpy", "onnxruntime", "rosbags", "tokenizers", "yaml"}
# A robot needs these only if it uses a language model, and only rei_lm may import them.
MODEL_LIBRARIES = {"llguidance", "openai", "torch", "transformers"}


def imports_of(package):
    """Returns the top-level modules that a package imports, other than itself and Python's own."""
    imported = set()
    for path in set(package.rglob("*.py")) - {package / "setup.py"}:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
            elif isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
    return imported - sys.stdlib_module_names - {package.name}


def libraries_of(package):
    """Returns the third-party Python libraries that a package imports."""
    names = imports_of(package)
    return {BROUGHT_BY.get(name, name) for name in names if not ROS_PACKAGE.fullmatch(name)}


def dependencies_of(package):
    return {one.text for one in ElementTree.parse(package / "package.xml").iter("exec_depend")}


def apt_libraries_of(package):
    keys = dependencies_of(package)
    return {key.removeprefix("python3-") for key in keys if key.startswith("python3-")}


@pytest.mark.parametrize("package", PACKAGES, ids=lambda path: path.name)
def test_package_xml_is_true(package):
    assert ElementTree.parse(package / "package.xml").findtext("version") == PROJECT["version"]
    assert set(filter(ROS_PACKAGE.fullmatch, imports_of(package))) <= dependencies_of(package)


@pytest.mark.parametrize("package", PACKAGES, ids=lambda path: path.name)
def test_package_xml_names_each_library_as_a_rosdep_key_or_in_a_comment_on_pip(package):
    comments = re.findall(r"<!--(.*?)-->", (package / "package.xml").read_text(), re.S)
    from_pip = {word for text in comments if "pip" in text for word in re.findall(r"\w+", text)}
    assert libraries_of(package) - apt_libraries_of(package) - from_pip == set()
    assert apt_libraries_of(package) - libraries_of(package) == set()


def test_pyproject_names_each_library():
    lines = chain(PROJECT["dependencies"], *PROJECT["optional-dependencies"].values())
    declared = {re.match(r"[\w-]+", line)[0].replace("pyyaml", "yaml") for line in lines}
    assert set().union(*map(libraries_of, PACKAGES)) - declared == set()


@pytest.mark.parametrize("name", sorted(ON_A_ROBOT))
def test_a_robots_packages_keep_to_a_short_list_of_libraries(name):
    package = ROOT / "src" / name
    allowed = ROBOT_LIBRARIES | (MODEL_LIBRARIES if name == "rei_lm" else set())
    assert libraries_of(package) - allowed == set()
    assert apt_libraries_of(package) <= ROBOT_LIBRARIES
    assert {key for key in dependencies_of(package) if key.startswith("rei_")} <= ON_A_ROBOT


def test_the_bench_has_at_most_a_quarter_of_the_sources_python_lines():
    lines = {
        package.name: sum(len(path.read_text().splitlines()) for path in package.rglob("*.py"))
        for package in PACKAGES
    }
    assert 0 < lines["rei_bench"] <= sum(lines.values()) / 4


def entry_points_of(package):
    for node in ast.walk(ast.parse((package / "setup.py").read_text())):
        if isinstance(node, ast.keyword) and node.arg == "entry_points":
            return ast.literal_eval(node.value)
    return {}


def test_pip_and_colcon_install_the_same_entry_points():
    found = defaultdict(dict)
    for package in (package for package in PACKAGES if (package / "setup.py").exists()):
        for group, lines in entry_points_of(package).items():
            own = dict(line.split(" = ") for line in lines)
            assert all(value.startswith(f"{package.name}.") for value in own.values())
            found[group] |= own
    # Only colcon needs a script for each node. A pip install starts the nodes as modules.
    assert PROJECT["scripts"].keys() <= found.pop("console_scripts").keys()
    assert found == PROJECT["entry-points"]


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
