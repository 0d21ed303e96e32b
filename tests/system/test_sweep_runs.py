"""Sweeps that are played: growing a grid, carrying on an older one, progress and threads."""

import fcntl
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness import ROOT, messages, rei, wait_for, write_episodes
from rei_bench.report import summarise
from rei_bench.run.progress import ProgressBar, last_count
from rei_bench.sweep.plan import read_sweep
from rei_bench.sweep.shard import _own_domain
from rei_bench.sweep.threads import THREAD_VARIABLES
from rei_core import InputError

pytest.importorskip("distributed", reason="needs the sweep extra")

RELEASED = ROOT / "tests/fixtures/release-7707a0d"
GRID = "dataset: e.jsonl\nplanner: moody\nmethod: none\nout: runs\n"
NO_COUNTS = {name: value for name, value in os.environ.items() if name not in THREAD_VARIABLES}


def grid_in(folder, text):
    (folder / "grid.yaml").write_text(text)
    return folder / "grid.yaml"


def shards_by_name(file):
    return {run.out.name: run.shard_count for run in read_sweep(file).planned}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a sweep")
    write_episodes(folder / "e.jsonl", "work", "idle", "work")
    result = rei("sweep", grid_in(folder, GRID + "limit: 2"))
    assert result.returncode == 0, result.stdout + result.stderr
    return folder, result


@pytest.fixture
def moved(finished, tmp_path):
    """A copy of the finished sweep, whose data is therefore at another path."""
    return Path(shutil.copytree(finished[0], tmp_path / "moved"))


def test_a_sweep_shows_progress_and_ends_with_the_command_for_its_report(finished):
    folder, result = finished
    assert re.search(r"^2/2 episodes, 1 of 1 runs, [\d:]+ gone, 00:00 left$", result.stderr, re.M)
    assert "\r" not in result.stderr
    command = shlex.split(result.stdout.splitlines()[-1].partition(": ")[2])
    assert command[:3] == ["rei", "report", str(folder / "runs")]
    assert rei(*command[1:]).returncode == 0


def test_a_grid_that_gains_an_axis_plays_only_its_new_runs(moved):
    bag = moved / "runs/moody_none/bag/bag_0.mcap"
    written = bag.stat().st_mtime_ns
    file = grid_in(moved, GRID + "limit: [2, 3]\nshard_episodes: 2")
    assert shards_by_name(file) == {"moody_none": 0, "moody_none_limit-3": 2}
    assert rei("sweep", file).returncode == 0
    assert bag.stat().st_mtime_ns == written
    assert summarise(moved / "runs/moody_none_limit-3")["total"]["success"] == 2
    assert shards_by_name(file) == {"moody_none": 0, "moody_none_limit-3": 0}


def test_an_edited_option_is_refused_unless_it_is_listed_or_may_change(moved):
    with pytest.raises(InputError, match=r"limit was 2 and is now 3\. To add runs"):
        read_sweep(grid_in(moved, GRID + "limit: 3"))
    listed = read_sweep(grid_in(moved, GRID + "limit: [3]"))
    assert listed.planned[0].out.name == "moody_none_limit-3"
    assert listed.remarks[-1].endswith("does not list: moody_none")
    assert shards_by_name(grid_in(moved, GRID + "limit: 2\ntimeout: 9")) == {"moody_none": 0}
    write_episodes(moved / "e.jsonl", "idle", "idle", "work")
    with pytest.raises(InputError, match=r"dataset was .* with the hash"):
        read_sweep(moved / "grid.yaml")


def test_a_run_that_the_release_finished_is_known_under_any_name(tmp_path):
    shutil.copytree(RELEASED / "run", tmp_path / "runs/grid/older")
    file = grid_in(tmp_path, f"dataset: {RELEASED}/episodes.jsonl\nprotocols: [rei, paper]")
    assert shards_by_name(file) == {"older": 0, "symbolic_grounded_protocol-paper": 1}


def test_a_run_that_the_release_began_keeps_its_name_shards_and_options(tmp_path):
    manifest = json.loads((RELEASED / "run/manifest.json").read_text())
    url = "http://127.0.0.1:9/v1"
    manifest["options"] |= {"planner": "dag", "method": "none", "model": url, "ask": True}
    manifest["options"]["shard"], manifest["uses_model"] = "2/3", True
    (shard := tmp_path / "runs/grid/.shards/dag_none_server_0a1b2c/2-of-3").mkdir(parents=True)
    (shard / "manifest.json").write_text(json.dumps(manifest))
    text = f"dataset: {RELEASED}/episodes.jsonl\nplanner: dag\nmethod: none\nmodel: {url}\n"
    old, new = read_sweep(grid_in(tmp_path, text + "ask: [no, yes]\nseeds: [0, 1]")).planned
    assert (old.shards[1][0].out, old.options.ask) == (str(shard), True)
    assert (old.options.server_scoring, new.options.server_scoring) == (False, True)
    assert (new.out.name, new.shard_count) == ("dag_none_seed-1", 1)


def test_shards_never_share_a_ros_domain_even_with_a_shard_of_the_release(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with _own_domain() as first, _own_domain() as second:
        assert (first, second) == ({"ROS_DOMAIN_ID": "101"}, {"ROS_DOMAIN_ID": "100"})
        released = (tmp_path / f"rei-domains-{os.getuid()}/101").open("a")
        with pytest.raises(BlockingIOError):
            fcntl.flock(released, fcntl.LOCK_EX | fcntl.LOCK_NB)
    with released:
        fcntl.flock(released, fcntl.LOCK_EX | fcntl.LOCK_NB)
        with _own_domain() as third:
            assert third == second


def test_in_a_log_the_bar_is_a_few_lines_that_can_be_read_back(capsys):
    bar = ProgressBar(total=1000, earlier=400, log_seconds=3600)
    for done in (400, *range(400, 1001), 1000):
        bar.show(done, "1 of 2 runs")
    log = capsys.readouterr().err
    assert [line.split()[0] for line in log.splitlines()] == ["401/1000", "1000/1000"]
    assert (last_count(log + "error: 7/9 of it\n"), last_count("")) == (1000, 0)


def counts_in_a_shard(folder, *arguments, env):
    write_episodes(folder / "e.jsonl", "work")
    result = rei("sweep", grid_in(folder, GRID.replace("moody", "threads")), *arguments, env=env)
    assert result.returncode == 0, result.stdout + result.stderr
    return messages(folder / "runs/threads_none", "episode_outcome")[0].detail.split()


@pytest.mark.parametrize(
    ("chosen", "expected"),
    [({}, None), ({"OMP_NUM_THREADS": "1"}, "111")],
)
def test_a_lone_shard_gets_every_core_unless_the_user_set_a_count(tmp_path, chosen, expected):
    from dask.system import CPU_COUNT

    counts = counts_in_a_shard(tmp_path, env=NO_COUNTS | chosen)
    assert counts == list(expected or [str(CPU_COUNT)] * 3)


def test_a_clusters_workers_share_the_cores_of_their_job_alone(tmp_path):
    from dask.system import CPU_COUNT
    from distributed import Client

    from rei_bench.sweep.threads import thread_counts

    def start(module, *arguments, job=""):
        command = [sys.executable, "-m", f"distributed.cli.{module}", "--host", "127.0.0.1"]
        command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0", *arguments]
        variables = {"SLURM_JOB_ID": job, "SLURM_CPUS_PER_TASK": str(CPU_COUNT)}
        started.append(subprocess.Popen(command, env=NO_COUNTS | variables, cwd=tmp_path))

    started, file = [], tmp_path / "scheduler.json"
    try:
        start("dask_scheduler", "--port", "0", "--scheduler-file", file)
        text = wait_for(
            lambda: file.exists() and file.read_text().endswith("}") and file.read_text()
        )
        address = json.loads(text)["address"]
        for job, threads in (("1", "1"), ("2", "2")):
            start("dask_worker", address, "--nthreads", threads, "--name", f"job{job}", job=job)
        with Client(address) as client:
            client.wait_for_workers(2, timeout=120)
            alone, shared = (
                client.submit(thread_counts, 8, workers=name, pure=False).result(timeout=120)
                for name in ("job1", "job2")
            )
        assert alone == dict.fromkeys(THREAD_VARIABLES, str(CPU_COUNT))
        assert shared == dict.fromkeys(THREAD_VARIABLES, str(max(CPU_COUNT // 2, 1)))
        counts = counts_in_a_shard(tmp_path, "--scheduler", address, env=os.environ)
        assert counts == [str(CPU_COUNT)] * 3
    finally:
        for process in reversed(started):
            process.terminate()
            process.wait()
