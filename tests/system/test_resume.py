"""Runs that are killed, starved and carried on, and sweeps that lose a worker."""

import json
import os
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import REI, alive, children_of, messages, rei, verdicts, wait_for, write_episodes
from rei_bench.bag import read_topics
from rei_bench.report import summarise
from rei_bench.sweep.plan import read_sweep
from rei_core import InputError

MOODY = ("--planner", "moody", "--method", "no-context")
PACED = {**os.environ, "PACE": "0.04"}


def digest(run):
    """All that is in the bag, without times and ids."""
    steps = [(m.conversation, m.skill.action, m.success) for m in messages(run, "skill_result")]
    outcomes = [(m.conversation, m.verdict, m.steps) for m in messages(run, "episode_outcome")]
    return outcomes, steps, sum(1 for _ in read_topics(run))


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("unbroken"), random.Random(0)
    dataset = write_episodes(folder / "e", *chance.choices(["work", "idle"], k=80))
    assert rei("eval", *MOODY, "--dataset", dataset, "--out", folder / "run").returncode == 0
    return dataset, folder / "run"


def finished(run):
    try:
        return summarise(run)["total"]["episodes"] - verdicts(run).count("infrastructure_error")
    except InputError:
        return 0


def test_twenty_kills_change_no_outcome(tmp_path, unbroken):
    dataset, expected = unbroken
    chance, run, before = random.Random(1), tmp_path / "run", 0
    command = [REI, "eval", *MOODY, "--dataset", dataset, "--out", run, "--resume"]
    for _ in range(20):
        with subprocess.Popen(command, env=PACED, stderr=subprocess.DEVNULL) as process:
            nodes = wait_for(lambda: len(found := children_of(process.pid)) == 4 and found)
            # While it starts, while it copies the bag, or while it plays.
            marker, began = run / "manifest.json", time.time()
            if chance.random() < 0.8:
                wait_for(lambda: marker.exists() and marker.stat().st_mtime > began)  # noqa: B023
            time.sleep(chance.choice([0, chance.uniform(0, 0.35)]))
            for pid in chance.choice(
                [[process.pid, *nodes], [process.pid], nodes[-1:], nodes[1:2]]
            ):
                os.kill(pid, signal.SIGKILL)
        wait_for(lambda: not any(map(alive, nodes)))  # noqa: B023
        assert before <= (before := finished(run)) < 80
    assert before > 0
    assert rei("eval", "--resume", "--out", run).returncode == 0
    assert digest(run) == digest(expected)
    assert sorted(path.name for path in (run / "bag").iterdir()) == ["bag_0.mcap", "metadata.yaml"]


def test_a_full_disk_loses_nothing_finished(tmp_path, unbroken):
    dataset, expected = unbroken
    run, size = tmp_path / "run", (expected / "bag/bag_0.mcap").stat().st_size
    command = [REI, "eval", *MOODY, "--dataset", dataset, "--out", run]
    with subprocess.Popen(command, env=PACED, stderr=subprocess.PIPE, text=True) as process:
        wait_for(lambda: finished(run))
        resource.prlimit(children_of(process.pid)[-1], resource.RLIMIT_FSIZE, (size // 3,) * 2)
        errors = process.stderr.read()
    assert process.returncode == 1
    assert "cannot write the bag: File too large" in errors
    assert "Traceback" not in errors
    assert 0 < finished(run) < 80
    assert rei("eval", "--resume", "--out", run).returncode == 0
    assert digest(run) == digest(expected)


def test_infrastructure_errors_are_played_again_and_changes_are_refused(tmp_path):
    dataset, run = write_episodes(tmp_path / "e", "work", "flake", "idle"), tmp_path / "run"
    rei(
        "eval",
        *MOODY,
        "--dataset",
        "e",
        "--out",
        run,
        env={**os.environ, "FLAKE": "1"},
        cwd=tmp_path,
    )
    stored = (run / "bag/bag_0.mcap").read_bytes()
    other = write_episodes(tmp_path / "other", "work", "flake", "work")
    for change, words in [
        (
            ("--seed", 4, "--method", "tocc"),
            "method was 'no-context' and is now 'tocc'; seed was 0",
        ),
        (("--dataset", other), "the dataset changed"),
    ]:
        result = rei("eval", "--resume", "--out", run, *change)
        assert (result.returncode, words in result.stderr) == (2, True), result.stderr
    assert "add --resume" in rei("eval", "--out", run).stderr
    assert (run / "bag/bag_0.mcap").read_bytes() == stored
    moved = Path(dataset).rename(tmp_path / "moved")
    assert rei("eval", "--resume", "--out", run, "--dataset", moved).returncode == 0
    assert verdicts(run) == ["success", "execution_error", "success"]
    manifest = summarise(run)["manifest"]
    assert list(manifest["resumes"][0]["played_again"]) == ["t1/standard-mixed"]
    assert manifest == json.loads((run / "manifest.json").read_text())
    assert manifest["hardware"]["cores"] > 0 < len(manifest["prompts"]["rei_planner/domain.pddl"])


def descendants(pid):
    try:
        return [one for child in children_of(pid) for one in (child, *descendants(child))]
    except OSError:
        return []


def test_a_sweep_that_loses_a_worker_gives_the_serial_outcomes(tmp_path, unbroken):
    psutil = pytest.importorskip("psutil", reason="needs the sweep extra")
    dataset, expected = unbroken
    file = tmp_path / "grid.yaml"
    file.write_text(
        f"dataset: {dataset}\nplanners: [moody, symbolic]\nmethods: no-context\nshard_episodes: 40"
    )
    run, shard = (
        tmp_path / "runs/grid" / name
        for name in ("moody_no-context", ".shards/moody_no-context/1-of-2")
    )
    command = [REI, "sweep", file, "--workers", "2"]
    with subprocess.Popen(command, env=PACED, stdout=subprocess.PIPE, text=True) as process:
        wait_for(lambda: finished(shard))
        family = [psutil.Process(pid) for pid in (process.pid, *descendants(process.pid))]
        (playing,) = (p for p in family if "--shard=1/2" in p.cmdline())
        listening = {
            c.laddr.ip for p in family for c in p.net_connections() if c.status == "LISTEN"
        }
        playing.parent().kill()
        output = process.stdout.read()
    assert (process.returncode, listening) == (0, {"127.0.0.1"}), output
    assert "left out symbolic with no-context" in output
    assert digest(run) == digest(expected)
    summary = summarise(run)
    assert (summary["complete"], len(summary["manifest"]["resumes"])) == (True, 1)
    assert list(run.parent.iterdir()) == [run]
    assert rei("sweep", file).stdout.splitlines()[-1] == output.splitlines()[-1]


def test_a_sweep_file_makes_each_run_once(tmp_path):
    text = "\ufeffPlanners: [Oracle, symbolic, dag]\r\nmethods: [grounded, NONE]\r\n"
    text += "models: [a/b, a-b]\r\nLimit: 2 \r\n"
    (file := tmp_path / "grid.yaml").write_text(text, "utf-8")
    sweep = read_sweep(file)
    assert [(run.planner, run.method) for run in sweep.runs] == [
        ("oracle", "grounded"),
        ("symbolic", "grounded"),
        *[("dag", "grounded")] * 2,
        *[("dag", "none")] * 2,
    ]
    assert len({run.out for run in sweep.runs}) == 6


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("planers: [dag]", "unknown option 'planers'"),
        ("planners: [dug]", "unknown planner 'dug'"),
        ("out: [a, b]", "out takes one folder"),
        ("limit: 1\nlimit: 2", "line 2: `limit` is given twice"),
        ("planners:\n\t- dag", "line 2: bad YAML: a tab"),
        ("planners: symbolic\nmethods: none", "none of its planners goes"),
        (
            "a: &a [x, x, x, x, x, x, x, x, x]\n"
            + "".join(
                f"{b}: &{b} [{f'*{a}, ' * 9}]\n"
                for a, b in zip("abcdefgh", "bcdefghi", strict=True)
            ),
            "which is the limit",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_sweep_file(tmp_path, text, words):
    (tmp_path / "grid.yaml").write_text(text)
    with pytest.raises(InputError, match=words):
        read_sweep(tmp_path / "grid.yaml")
