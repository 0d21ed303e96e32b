"""Statistics, exports and the HTML report, and the promise that stored runs keep opening."""

import csv
import io
import json
import random
import re

import msgspec
import numpy as np
import pytest
from scipy import stats

import synthetic_sweep
from harness import ROOT, rei, write_episodes
from rei_bench.bag import read_topics
from rei_bench.report import compare, compare_runs, episodes_frame, render, summarise, summarise_run
from rei_bench.report.statistics import bootstrap_interval, share_interval, sign_flip_p
from rei_bench.report.tables import Document, Table, document
from rei_bench.report.text import as_latex, as_markdown, as_text

FIXTURES = ROOT / "tests/fixtures"
NASTY = '=cmd|"</script><img src=x onerror=document.title=1>" \\input{x} $&_ \x1b[31m'


@pytest.mark.parametrize(("successes", "count"), [(0, 30), (1, 30), (15, 30), (371, 500), (9, 9)])
def test_independent_episodes_get_wilsons_interval(successes, count):
    wanted = stats.binomtest(successes, count).proportion_ci(method="wilson")
    once = [(int(n < successes), 1) for n in range(count)]
    assert share_interval(once) == pytest.approx(tuple(wanted))
    # Nine episodes that always agree are worth one.
    assert share_interval([(9 * total, 9) for total, _ in once]) == pytest.approx(tuple(wanted))


@pytest.mark.parametrize(("wins", "losses"), [(0, 5), (7, 7), (12, 3), (140, 101)])
def test_with_one_episode_a_trial_the_test_is_mcnemars(wins, losses):
    clusters = [(1, 1)] * wins + [(-1, 1)] * losses + [(0, 1)] * 20
    assert sign_flip_p(clusters) == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)


@pytest.mark.parametrize("seed", range(3))
def test_paired_figures_over_whole_trials_agree_with_scipy(seed):
    rng = random.Random(seed)
    clusters = [(rng.randint(-3, 6), rng.choice([9, 18])) for _ in range(60)]
    totals, sizes = np.array(clusters).T
    exact = stats.permutation_test((totals[:11],), np.sum, permutation_type="samples")
    assert sign_flip_p(clusters[:11]) == pytest.approx(exact.pvalue)
    resampled = stats.bootstrap(
        (totals, sizes),
        lambda t, s, axis: t.sum(axis) / s.sum(axis),
        paired=True,
        method="percentile",
        rng=1,
    )
    assert bootstrap_interval(clusters) == pytest.approx(
        tuple(resampled.confidence_interval), abs=0.004
    )


def test_a_stored_run_of_each_format_reads_whole():
    for run in FIXTURES.glob("run-v*"):
        expected, summary = json.loads((run / "expected.json").read_text()), summarise(run)
        assert sum(1 for _ in read_topics(run)) == expected["messages"]
        for name, counts in expected["conditions"].items():
            assert counts.items() <= summary["conditions"][name].items()
        assert "<html" in rei("report", run, "--format", "html").stdout
    assert (FIXTURES / "run-v1").is_dir()


def test_the_dictionaries_are_the_typed_records_as_plain_json():
    run = FIXTURES / "release-7707a0d/run"
    summary, comparison = summarise(run), compare(run, run)
    assert json.loads(json.dumps([summary, comparison])) == [summary, comparison]
    assert summary == msgspec.to_builtins(summarise_run(run))
    assert summary["manifest"] == json.loads((run / "manifest.json").read_text())
    assert render(summary) == as_text(document(summarise_run(run)))
    same = compare_runs(run, run).runs[0].differences["all"]
    assert (same.pairs, same.difference, same.p) == (summary["total"]["episodes"], 0, 1)


def test_a_summary_keeps_manifest_keys_that_this_release_does_not_know():
    run = synthetic_sweep.run([synthetic_sweep.row(0)])
    run.stored_manifest["laboratory"] = "north"
    assert summarise(run)["manifest"]["laboratory"] == "north"
    assert "100.0% (1/1)" in render(summarise(run))


@pytest.mark.parametrize("layout", [as_text, as_markdown, as_latex])
def test_cells_are_never_reformatted_as_numbers_and_a_table_may_be_empty(layout):
    tables = [Table(["a", "b"], [["1e5", "0.500"], ["007", "1.0"]]), Table(["c", "d"], [])]
    text = layout(Document("", tables, []))
    cells = re.findall(r"\b(?:[a-d]|\d[\w.]*)\b", text)
    assert cells == ["a", "b", "1e5", "0.500", "007", "1.0", "c", "d"]
    assert layout is not as_latex or text.count(r"\begin{tabular}{lr}") == 2


def test_no_interface_has_changed():
    """A ROS type whose hash changes no longer talks to programs that were built before."""
    from ament_index_python.packages import get_package_share_path

    import rei_core.ros  # noqa: F401

    found = {}
    for path in get_package_share_path("rei_interfaces").glob("*/*.json"):
        own = json.loads(path.read_text())["type_hashes"][0]
        found[own["type_name"]] = own["hash_string"]
    assert found == json.loads((FIXTURES / "type-hashes.json").read_text())


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    for name, requests in (("a", [NASTY, "idle", "idle", "work"] * 15), ("b", ["work"] * 59)):
        dataset = write_episodes(folder / f"{name}.jsonl", *requests)
        text = (folder / f"{name}.jsonl").read_text()
        header = json.dumps({"version": 1, "name": NASTY, "note": NASTY})[1:-1]
        (folder / f"{name}.jsonl").write_text(text.replace('"version": 1', header))
        result = rei(
            "eval",
            "--planner",
            "moody",
            "--method",
            "none",
            "--dataset",
            dataset,
            "--out",
            folder / name,
        )
        assert (result.returncode, "\x1b" in result.stdout) == (0, False)
    return folder / "a", folder / "b"


def test_compare_pairs_episodes_and_warns(runs):
    (other,) = compare(*runs)["runs"]
    found = other["differences"]["all"]
    assert (found["pairs"], found["difference"]) == (59, pytest.approx(45 / 59))
    assert found["interval"][0] < found["difference"] < found["interval"][1]
    text = rei("compare", *runs).stdout
    assert all(
        words in text for words in ("+76.3", "the data differ", "1 episodes are in only one")
    )
    assert "no episode in common" in rei("compare", runs[0], FIXTURES / "run-v1").stderr


def test_csv_and_the_data_frame_have_a_row_an_episode(runs, tmp_path):
    rows = list(csv.DictReader(io.StringIO(rei("report", runs[0], "--format", "csv").stdout)))
    frame = episodes_frame(runs[0])
    assert (rows[0]["instruction"], frame.instruction[0]) == (f"'{NASTY}", NASTY)
    assert (len(rows), frame.success.mean(), frame.attrs["manifest"]["episodes"]) == (60, 0.25, 60)
    assert rei("report", runs[0], "--out", tmp_path / "t.tex").returncode == 0
    assert r"25.0\% (15/60)" in (tmp_path / "t.tex").read_text()
    assert "exists already" in rei("report", runs[0], "--out", tmp_path / "t.tex").stderr


def test_a_suffix_that_cannot_be_written_is_refused(runs, tmp_path):
    refused = rei("report", runs[0], "--out", tmp_path / "paper.odt")
    assert (refused.returncode, list(tmp_path.iterdir())) == (2, [])
    assert ".txt, .json, .csv, .md, .tex, .html" in refused.stderr
    assert ".md, .tex, or" in rei("compare", *runs[:2], "--out", tmp_path / "a.html").stderr


def test_text_stays_text_in_latex_and_markdown():
    content = Document("\\input{x}", [Table(["a|b", "<i>"], [["[1]_^", "$5 & 6%"]])], ["# ![x](y)"])
    latex, markdown = (re.sub(" +", " ", layout(content)) for layout in (as_latex, as_markdown))
    assert latex.startswith(r"\textbackslash{}input\{x\}")
    assert r"{[}1{]}\_\textasciicircum{} & \$5 \& 6\% \\" in latex
    assert r"| a\|b | \<i\> |" in markdown
    assert markdown.endswith(r"\# \!\[x\](y)")
