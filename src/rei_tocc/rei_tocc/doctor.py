"""The checks that `rei doctor` makes of an installation, each with advice on how to fix it."""

import os
import subprocess
import sys
from collections.abc import Iterator

from rei_core import Dialogue, ReiError, Scene, Speaker, Turn, describe
from rei_core.bag import INSTALL_COMMAND
from rei_core.runtime import (
    Finding,
    Graph,
    NodeSpec,
    installed_entry_points,
    localhost_environment,
    private_namespace,
    run_check,
    run_graph,
)
from rei_lm import load_model
from rei_tocc import load_grounded

CHECKS_GROUP = "rei.checks"
"""Each entry point is a function that takes the path given as --dataset, and yields findings."""

_ROS = """
import os, rei_core.ros, rclpy, rei_interfaces.msg as m
from rclpy.serialization import deserialize_message, serialize_message
sent = m.Utterance(id="a", text="b", scene_revision=3)
assert deserialize_message(serialize_message(sent), m.Utterance) == sent, "messages are corrupted"
print(rclpy.get_rmw_implementation_identifier(), "on domain", os.getenv("ROS_DOMAIN_ID") or 0)
"""


def examine(model: str, dataset: str, encoder: str) -> Iterator[Finding]:
    """Runs every check and yields its finding. `model` and `dataset` may be empty."""
    yield run_check(
        "ROS",
        _ros,
        "without a system ROS, install rei into a venv (make setup); with one, source its "
        "setup.bash and the workspace's, and never both ways in one shell",
    )
    yield run_check(
        "DDS",
        _dds,
        "fix ROS first; then let UDP through on the loopback interface, see that /dev/shm has "
        "room, and try another ROS_DOMAIN_ID from 0 to 101",
    )
    yield run_check(
        "resolver",
        lambda: _resolver(encoder),
        'pip install onnxruntime "tokenizers<1", and leave out --encoder to use the shipped model',
    )
    if model:
        yield run_check(
            "model",
            lambda: ", ".join(f"{key}: {value}" for key, value in load_model(model).facts.items()),
            "check the id or the folder, or that the server runs and REI_API_KEY is its key",
        )
    else:
        yield Finding("model", "absent", "none was named", "to check one, give --model")
    yield _bags()
    yield from _checks_of_other_packages(dataset)


def _checks_of_other_packages(dataset: str) -> Iterator[Finding]:
    entries = installed_entry_points(CHECKS_GROUP)
    for entry in entries:
        try:
            yield from entry.load()(dataset)
        except Exception as error:
            remedy = f"install what {entry.module.partition('.')[0]} depends on"
            yield Finding(entry.name, "FAILED", describe(error), remedy)
    if all(entry.name != "bench" for entry in entries):
        if dataset:
            yield Finding("data", "FAILED", "only the bench reads data sets", "build rei_bench")
        yield Finding("bench", "absent", "rei_bench is not installed", "a robot does not need it")


def _ros() -> str:
    """Checks in a subprocess, which may safely crash, that rclpy can serialise rei's messages."""
    result = subprocess.run(
        [sys.executable, "-P", "-c", _ROS], capture_output=True, text=True, timeout=60
    )
    if result.returncode:
        raise ReiError((result.stderr.strip() or "rclpy crashed").splitlines()[-1])
    return result.stdout.strip()


def _dds() -> str:
    """Checks that two nodes in separate processes can find each other."""
    _ros()
    memory = NodeSpec("memory", "rei_tocc", "rei_tocc.ros.memory_node", {"live": False})
    probe = NodeSpec("probe", "rei_tocc", "rei_tocc.ros.probe_node")
    if run_graph(
        Graph(
            private_namespace("doctor"),
            localhost_environment(),
            (memory, probe),
            "probe",
            quiet=True,
        )
    ):
        raise ReiError("two nodes on this machine did not find each other")
    reach = os.getenv("ROS_AUTOMATIC_DISCOVERY_RANGE") or "SUBNET"
    return f"two nodes found each other; an assistant's discovery range would be {reach}"


def _resolver(encoder: str) -> str:
    dialogue = Dialogue(
        (Turn(Speaker.ROBOT, "I found the mug."),), Turn(Speaker.HUMAN, "Put it in the sink.")
    )
    found = load_grounded(0, encoder).resolve(dialogue, Scene.of_names(["mug", "sink", "towel"]))
    if not (found.instruction and "mug" in found.instruction.text):
        raise ReiError("the model loads, but misreads a simple request")
    return "the model is loaded and resolves a request"


def _bags() -> Finding:
    try:
        import mcap
        import rosbags.typesys  # noqa: F401
    except ImportError as error:
        remedy = f"only rei serve --record, rei replay and the bench need it: {INSTALL_COMMAND}"
        return Finding("bags", "absent", describe(error), remedy)
    return Finding("bags", "ok", f"mcap {mcap.__version__} and rosbags are installed")
