"""`rei` as a black box: bad input, signals and dead nodes."""

import os
import signal
import subprocess

import pytest

import fake_checkout
from harness import REI, alive, children_of, messages, rei, verdicts, wait_for, write_episodes
from rei_bench.report import summarise

MOODY = ("eval", "--planner", "moody", "--method", "no-context")


def assert_one_message(result, words):
    assert result.returncode == 2
    (line,) = result.stderr.splitlines()
    assert line.startswith("error: ")
    assert words in line


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--planner sayno", "unknown planner 'sayno'; choose from saycan"),
        ("--method magic", "unknown method 'magic'; choose from none"),
        ("--planner symbolic --method tocc", "method tocc yields none"),
        ("--sim gazebo", "unknown sim 'gazebo'"),
        ("--conditions mixed-standard", "unknown condition 'mixed-standard'"),
        ("--limit few", "limit must be a whole number"),
        ("--limit 0", "limit must be at least 1"),
        ("--timeout nan", "timeout must be a positive number"),
        ("--namespace 9", "namespace must look like"),
        ("--limt 3", "unrecognized arguments: --limt"),
        ("--planner oracle --dataset nowhere", "the data set nowhere does not exist"),
        ("--planner oracle --dataset .", "is not a complete REI-Bench checkout"),
        ("--planner oracle --out /dev/null/run", "cannot write the run to /dev/null/run"),
        (
            "--method tocc --model ./nowhere",
            "cannot load model './nowhere': there is no such folder",
        ),
        ("--method tocc --model nobody/nothing", "cannot load model 'nobody/nothing'"),
    ],
)
def test_bad_input_gets_one_message_and_no_run(tmp_path, arguments, words):
    offline = {**os.environ, "HF_HUB_OFFLINE": "1"}
    assert_one_message(rei("eval", *arguments.split(), cwd=tmp_path, env=offline), words)
    assert not any(tmp_path.iterdir())


def test_broken_data_stops_the_run_before_it_starts(tmp_path):
    checkout = fake_checkout.make(tmp_path / "data", "split")
    (checkout / fake_checkout.SPLIT).write_text("{")
    result = rei(*MOODY, "--dataset", checkout, "--out", tmp_path / "run")
    assert_one_message(result, "rei_bench.json, line 1, column 2: bad JSON")
    assert not (tmp_path / "run").exists()


def test_an_existing_folder_is_never_overwritten(tmp_path):
    (tmp_path / "notes").write_text("mine")
    assert_one_message(rei(*MOODY, "--out", tmp_path), "exists already")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_reporting_on_something_that_is_no_run(tmp_path):
    assert_one_message(rei("report", tmp_path), "holds no bag")
    (tmp_path / "metadata.yaml").write_text("]")
    assert_one_message(rei("report", tmp_path), "cannot read the bag")


@pytest.fixture
def stuck(tmp_path):
    """A run that has finished two episodes and dawdles in the third, with its nodes' pids."""
    dataset = write_episodes(tmp_path / "e", "work", "work", "dawdle", "work")
    run = tmp_path / "run"
    command = [REI, *MOODY, "--dataset", dataset, "--out", run]
    with subprocess.Popen(command, start_new_session=True) as process:
        try:
            wait_for(lambda: len(verdicts(run)) == 2)
            yield process, children_of(process.pid), run
        finally:
            process.terminate()


def test_ctrl_c_closes_the_bag_and_leaves_no_process(stuck):
    process, nodes, run = stuck
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait(60) == 130
    assert len(nodes) == 4
    assert not any(map(alive, nodes))
    assert (run / "bag/metadata.yaml").exists()
    assert verdicts(run) == ["success"] * 2


def test_a_killed_run_loses_nothing_finished_and_its_nodes_end(stuck):
    process, nodes, run = stuck
    os.kill(process.pid, signal.SIGSTOP)
    os.kill(nodes[-1], signal.SIGKILL)  # The bench.
    process.kill()
    wait_for(lambda: not any(map(alive, nodes)))
    assert not (run / "bag/metadata.yaml").exists()
    assert len(messages(run, "skill_result")) == 8
    assert "incomplete: 2 of 4 episodes" in rei("report", run).stdout


def test_a_dead_node_costs_its_episode_and_ends_the_run(tmp_path):
    dataset = write_episodes(tmp_path / "e", "work", "die", "work")
    result = rei(*MOODY, "--dataset", dataset, "--out", tmp_path / "run")
    assert result.returncode == 1
    assert "the planner node was killed by signal 9" in result.stderr
    assert verdicts(tmp_path / "run") == ["success", "infrastructure_error"]


def test_errors_in_a_row_stop_the_run(tmp_path):
    dataset = write_episodes(tmp_path / "e", *["crash"] * 12)
    result = rei(*MOODY, "--dataset", dataset, "--out", tmp_path / "run")
    assert result.returncode == 1
    assert summarise(tmp_path / "run")["total"]["infrastructure_error"] == 5
