import shutil
import subprocess

import pytest

from harness import messages, rei, verdicts, write_episodes

pytest.importorskip("launch_ros", reason="needs ROS's launch tools, which pip cannot install")
pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="needs the ros2 command")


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
