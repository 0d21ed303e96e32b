"""`rei report` on the folder of a real sweep, of two methods and two seeds."""

import csv
import json
import shutil
import subprocess
import sys

import pytest

from harness import ROOT, rei
from rei_bench.report import episodes_frame, summarise

RELEASED_RUN = ROOT / "tests/fixtures/release-7707a0d/run"
GRID = """
planner: symbolic
methods: [grounded, oracle]
seed: [0, 1]
conditions: standard-explicit,standard-implicit
limit: 3
out: grid
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    file = tmp_path_factory.mktemp("a sweep") / "grid.yaml"
    file.write_text(GRID)
    done = rei("sweep", file)
    assert done.returncode == 0, done.stderr
    return file.with_name("grid")


@pytest.mark.parametrize("suffix", ["txt", "md", "tex", "svg", "html"])
def test_each_format_names_the_methods_the_protocol_and_the_simulator(folder, tmp_path, suffix):
    done = rei("report", folder, "--out", out := tmp_path / f"report.{suffix}")
    assert (done.returncode, done.stderr) == (0, "")
    assert all(word in out.read_text() for word in ("grounded", "oracle", "protocol", "embedded"))
    if suffix == "tex" and shutil.which("pdflatex"):
        command = ["pdflatex", "-halt-on-error", out.name]
        subprocess.run(command, cwd=tmp_path, input=b"", check=True, timeout=90)


def test_the_pdf_has_a_page_for_each_exhibit_and_is_the_same_each_time(folder, tmp_path):
    for name in ("a.pdf", "b.pdf"):
        assert rei("report", folder, "--out", tmp_path / name).returncode == 0
    pdf = (tmp_path / "a.pdf").read_bytes()
    assert pdf == (tmp_path / "b.pdf").read_bytes()
    assert pdf.count(b"/Type /Page ") >= 7


def test_json_csv_and_the_data_frame_agree_with_each_runs_own_report(folder):
    summary = json.loads(rei("report", folder, "--json").stdout)
    rows = list(csv.DictReader(rei("report", folder, "--format", "csv").stdout.splitlines()))
    frame = episodes_frame(folder)
    assert summary["axes"] == frame.attrs["axes"] == ["method", "seed"]
    assert (list(frame), len(frame)) == (list(rows[0]), len(rows)) and len(rows) == 24
    assert {(row["protocol"], row["sim"]) for row in rows} == {("rei", "embedded")}
    solved = frame.groupby(["method", "seed"]).success.sum()
    for run in summary["runs"]:
        own = summarise(folder / run["name"])["total"]
        assert run["total"]["causes"] == own["causes"]
        assert run["total"]["success"] == own["success"] == solved[*run["axis_values"].values()]


def test_an_unfinished_sweep_says_what_it_leaves_out(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "grid")
    *done, last = sorted(bag.parent for bag in copy.glob("*/bag"))
    (copy / ".shards" / last.name).mkdir(parents=True)
    (copy / "figures").mkdir()
    last.rename(copy / ".shards" / last.name / "1-of-2")
    text = rei("report", copy).stdout
    assert "3 runs, 18 episodes" in text and f"left out until they end: {last.name}." in text
    assert last.name in rei("report", copy, "--format", "csv").stderr
    for run in done:
        shutil.rmtree(run)
    assert "no run of the sweep" in rei("report", copy).stderr


def test_a_released_run_gives_a_figure_alone(tmp_path):
    done = rei("report", RELEASED_RUN, "--exhibit", "methods", "--out", tmp_path / "m.svg")
    svg = (tmp_path / "m.svg").read_text()
    assert (done.returncode, "object omission" in svg, "Causes" in svg) == (0, True, False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--exhibit", "method", "--out", "a.svg"), "the nearest is 'methods'"),
        (("--exhibit", "seeds", "--out", "a.pdf"), "runs that differ only in their seed"),
        (("--exhibit", "cost", "--out", "a.csv"), "--exhibit does not apply to the csv format"),
        (("--baseline", "tocc", "--out", "a.md"), "no baseline 'tocc'"),
    ],
)
def test_what_cannot_be_written_is_refused_and_leaves_no_file(tmp_path, arguments, message):
    done = rei("report", RELEASED_RUN, *arguments, cwd=tmp_path)
    assert (done.returncode, message in done.stderr, list(tmp_path.iterdir())) == (2, True, [])


def test_only_figures_need_matplotlib():
    program = "import sys; sys.modules['matplotlib'] = None; from rei_core.cli import main; "
    program += "sys.exit(main())"
    command = [sys.executable, "-c", program, "report", RELEASED_RUN, "--published", "--format"]
    latex, svg = (
        subprocess.run([*command, form], capture_output=True, text=True, timeout=90)
        for form in ("latex", "svg")
    )
    assert (latex.returncode, svg.returncode) == (0, 2)
    assert "pip install matplotlib" in svg.stderr
