"""What many tests share: small data sets, and ways to run the real graph."""

import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

from rei_bench.bag import read_topics
from rei_bench.dry_run import robot_in as robot_in
from rei_bench.run.graph import BENCH, graph_for
from rei_bench.run.options import EvalOptions
from rei_core import Action, InputError, Skill, canonical_type
from rei_core.runtime.graph import NodeSpec
from rei_core.runtime.supervisor import run_graph
from rei_data.loading import starter_room as starter_room

ROOT = Path(__file__).parents[2]
REI = shutil.which("rei", path=Path(sys.executable).parent) or "rei"
ROOM = [
    {"type": "Desk", "at": [3, 0, 0.7]},
    {"type": "Shelf", "at": [-3, 0, 1]},
    {"type": "Bed", "at": [0, 3, 0.5]},
    {"type": "Mug", "in": "Desk"},
    {"type": "Book", "in": "Desk"},
]
MUG_TO_SHELF = {"task_type": "place", "target": "Mug", "destination": "Shelf"}


def records(*dialogues, goal=MUG_TO_SHELF, objects=ROOM):
    """A task for each dialogue, which is a request or a list of turns."""
    found = [
        {"kind": "rei-episodes", "version": 1},
        {"kind": "room", "id": "r", "objects": objects},
    ]
    for number, dialogue in enumerate(dialogues):
        texts = [dialogue] if isinstance(dialogue, str) else dialogue
        turns = [{"speaker": "human", "text": text} for text in texts]
        found += [
            {"kind": "task", "id": f"t{number}", "room": "r", "goal": goal},
            {
                "kind": "episode",
                "task": f"t{number}",
                "condition": "standard-mixed",
                "turns": turns,
            },
        ]
    return found


def write_episodes(path, *dialogues, **keywords):
    path.write_text(
        "".join(json.dumps(record) + "\n" for record in records(*dialogues, **keywords))
    )
    return str(path)


def skill(text):
    action = next(action for action in Action if text.startswith(action))
    return Skill(action, canonical_type(text.removeprefix(action).strip()))


def rei(*arguments, **keywords):
    command = [REI, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=240, **keywords)


def run_scripted(delayed=None, **options):
    """The real graph, with scripted weights in its model node and perhaps one topic held up."""
    graph = graph_for(EvalOptions(**{"method": "tocc"} | options))
    nodes = [replace(n, module="scripted") if n.name == "model" else n for n in graph.nodes]
    if delayed:
        topic, listeners = delayed
        for index, node in enumerate(nodes):
            if node.name in listeners:
                node = replace(node, remappings={topic: f"late/{topic}"})
            if node.name == BENCH:
                peers = node.parameters["peers"] + ",relay"
                node = replace(node, parameters={**node.parameters, "peers": peers})
            nodes[index] = node
        nodes.append(NodeSpec("relay", "", "relay", {"topic": topic}))
    return run_graph(replace(graph, nodes=tuple(nodes)))


def messages(run, topic):
    return [message for _, message in read_topics(run, topic)]


def verdicts(run):
    return [outcome.verdict for outcome in messages(run, "episode_outcome")]


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if value := condition():
                return value
        except InputError:
            pass  # The bag is not there yet.
        time.sleep(0.05)
    raise TimeoutError(condition)


def children_of(pid):
    tasks = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for task in tasks for child in task.read_text().split()]


def alive(pid):
    try:
        os.kill(pid, 0)
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False
