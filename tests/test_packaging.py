import ast
import re
import tomllib
from xml.etree import ElementTree

import pytest

from harness import ROOT
from rei_bench.graph import graph_for
from rei_bench.options import EvalOptions
from rei_bench.verdict import Verdict
from rei_core import Action, Failure, Speaker, Status, TaskType
from rei_interfaces import msg

PACKAGES = sorted((ROOT / "src").iterdir())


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
