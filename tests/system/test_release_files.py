"""What release 7707a0d stored opens whole, with the counts that the release itself gave."""

import json

from harness import ROOT
from rei_bench.bag import read_topics
from rei_bench.report import summarise
from rei_bench.report.run import read_run
from rei_data import digest_of, load_dataset

STORED = ROOT / "tests/fixtures/release-7707a0d"
EXPECTED = json.loads((STORED / "expected.json").read_text())


def test_the_run_keeps_its_counts_and_even_its_false_verdict():
    run = STORED / "run"
    assert sum(1 for _ in read_topics(run)) == EXPECTED["messages"]
    assert EXPECTED["total"].items() <= summarise(run)["total"].items()
    verdicts = {row.episode: row.verdict for row in read_run(run).rows}
    assert verdicts == EXPECTED["verdicts"]
    assert verdicts["pillow-for-pill/short-explicit"] == "success"


def test_the_episode_file_is_whole_and_has_the_digest_that_the_run_recorded():
    dataset = load_dataset(STORED / "episodes.jsonl")
    assert [episode.id for episode in dataset.episodes()] == list(EXPECTED["verdicts"])
    assert {task.id: len(task.scene.objects) for task in dataset.tasks} == EXPECTED["objects"]
    assert digest_of(dataset) == read_run(STORED / "run").manifest.dataset.sha256
