"""Independent checks of an installation, each with the way to mend it."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

from rei_bench.graph import private_namespace
from rei_bench.rehearsal import rehearse
from rei_core import Dialogue, ReiError, Scene, Speaker, Turn, describe
from rei_core.graph import Graph, NodeSpec, on_this_machine
from rei_core.supervisor import run_graph
from rei_data import STARTER, load_dataset
from rei_lm import load_model
from rei_sim.thor.checks import checked_build
from rei_tocc import load_grounded

_ROS = """
import os, rei_core.ros, rclpy, rei_interfaces.msg as m
from rclpy.serialization import deserialize_message, serialize_message
sent = m.Utterance(id="a", text="b", scene_revision=3)
assert deserialize_message(serialize_message(sent), m.Utterance) == sent, "messages are corrupted"
print(rclpy.get_rmw_implementation_identifier(), "on domain", os.getenv("ROS_DOMAIN_ID") or 0)
"""


class Finding(NamedTuple):
    subject: str
    state: str
    """ok, FAILED, or absent for a part that is optional."""
    detail: str
    remedy: str = ""


def examine(model: str, dataset: str, encoder: str) -> Iterator[Finding]:
    """`model` and `dataset` may be empty."""
    yield _check(
        "ROS",
        _ros,
        "without a system ROS, install rei into a venv (make setup); with one, source its "
        "setup.bash and the workspace's, and never both ways in one shell",
    )
    yield _check(
        "DDS",
        _dds,
        "mend ROS first; then let UDP through on the loopback interface, see that /dev/shm has "
        "room, and try another ROS_DOMAIN_ID from 0 to 101",
    )
    yield _check(
        "resolver",
        lambda: _resolver(encoder),
        "pip install onnxruntime tokenizers, and leave out --encoder to use the shipped model",
    )
    if model:
        yield _check(
            "model",
            lambda: ", ".join(f"{key}: {value}" for key, value in load_model(model).facts.items()),
            "check the id or the folder, or that the server runs and REI_API_KEY is its key",
        )
    else:
        yield Finding("model", "absent", "none was named", "to check one, give --model")
    yield _check("data", lambda: _data(dataset), "rei data check PATH lists every fault")
    yield _check("simulator", _simulator, "pip install --force-reinstall up-fast-downward")
    thor = _check("AI2-THOR", lambda: str(checked_build()), "only --sim thor needs it")
    yield thor if thor.state == "ok" else thor._replace(state="absent")


def _check(subject: str, run: Callable[[], str], remedy: str) -> Finding:
    try:
        return Finding(subject, "ok", run())
    except Exception as error:
        return Finding(subject, "FAILED", describe(error), remedy)


def _ros() -> str:
    result = subprocess.run(
        [sys.executable, "-P", "-c", _ROS], capture_output=True, text=True, timeout=60
    )
    if result.returncode:
        raise ReiError((result.stderr.strip() or "rclpy crashed").splitlines()[-1])
    return result.stdout.strip()


def _dds() -> str:
    _ros()
    memory = NodeSpec("memory", "rei_tocc", "rei_tocc.ros.memory_node", {"live": False})
    probe = NodeSpec("probe", "rei_bench", "rei_bench.ros.probe")
    if run_graph(
        Graph(private_namespace("doctor"), on_this_machine(), (memory, probe), "probe", quiet=True)
    ):
        raise ReiError("two nodes on this machine did not find each other")
    reach = os.getenv("ROS_AUTOMATIC_DISCOVERY_RANGE") or "SUBNET"
    return f"two nodes found each other; an assistant's discovery range would be {reach}"


def _resolver(encoder: str) -> str:
    talk = Dialogue(
        (Turn(Speaker.ROBOT, "I found the mug."),), Turn(Speaker.HUMAN, "Put it in the sink.")
    )
    found = load_grounded(0, encoder).resolve(talk, Scene.of_names(["mug", "sink", "towel"]))
    if not (found.instruction and "mug" in found.instruction.text):
        raise ReiError("the model loads, but misreads a simple request")
    return "the model is loaded and resolves a request"


def _data(path: str) -> str:
    dataset = load_dataset(path or STARTER)
    return f"{dataset.name} has {len(dataset.tasks)} tasks. {dataset.note}".strip()


def _simulator() -> str:
    if failure := rehearse(load_dataset().tasks[0]):
        raise ReiError(failure)
    return "Fast Downward solved a task in the embedded simulator"
