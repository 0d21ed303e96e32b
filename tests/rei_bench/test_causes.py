"""The cause of each failure, by the rules and in real runs, and how reports show it."""

import csv
import io
import json
import os
import re
import shutil

import pytest

from harness import ROOT, rei, skill, write_episodes
from model_server import ModelServer
from rei_bench.answers import sheet_id
from rei_bench.bag import BagWriter
from rei_bench.bag.episodes import StoredRun
from rei_bench.report import compare, compare_runs, render, summarise, summarise_run
from rei_bench.report.comparison import comparison_document
from rei_bench.report.run import read_run
from rei_bench.report.tables import document
from rei_bench.report.text import as_latex, as_markdown, as_text
from rei_bench.scoring.causes import Cause, FailedEpisode, cause_of
from rei_core import Failure, Goal, Instruction, Scene, SceneObject, SkillResult, TaskType
from rei_data import load_dataset

TYPES = "Apple Bowl Desk DeskLamp Fridge Knife Microwave Mug Pen Pencil Shelf"
KITCHEN = Scene(tuple(SceneObject.of_type(name, name) for name in TYPES.split()), alfred=True)
PLACE = Goal(TaskType.PLACE, "Mug", "Shelf")
HEAT = Goal(TaskType.HEAT, "Mug", "Shelf")
STACK = Goal(TaskType.STACK, "Pen", "Shelf", container="Bowl")
EXAMINE = Goal(TaskType.EXAMINE, "Pen", lamp="DeskLamp")
SLICED = Goal(TaskType.PLACE, "Apple", "Shelf", sliced=True)
STEP_LIMIT = "the plan reached 30 steps"


def carry(thing, place):
    return f"find {thing}, pick up {thing}, find {place}, put down {thing}"


def cause(goal, plan="", **rest):
    """A step that ends in "!" failed by the rules, and one that ends in "?" by a collision."""
    failures = {"!": Failure.NOT_VISIBLE, "?": Failure.PHYSICAL}
    texts = filter(None, plan.split(", "))
    steps = [SkillResult(skill(text.rstrip("!?")), failures.get(text[-1])) for text in texts]
    return cause_of(FailedEpisode(goal, KITCHEN, steps=steps, **rest))


@pytest.mark.parametrize(
    ("goal", "found", "expected"),
    [
        (HEAT, Goal(TaskType.PLACE, "Apple", "Desk"), "wrong_target"),
        (HEAT, Goal(TaskType.PLACE, "Mug", "Desk"), "wrong_destination"),
        (HEAT, PLACE, "wrong_task"),
        (HEAT, HEAT, "wrong_plan"),
        (STACK, Goal(TaskType.STACK, "Pen", "Shelf", container="Mug"), "wrong_destination"),
        (STACK, Goal(TaskType.STACK, "Pencil", "Shelf", container="Bowl"), "wrong_plan"),
        (EXAMINE, Goal(TaskType.PLACE, "Pen", "Desk"), "wrong_task"),
        (SLICED, Goal(TaskType.PLACE, "Apple", "Shelf"), "wrong_task"),
    ],
)
def test_a_structured_goal_shows_what_was_understood(goal, found, expected):
    instruction = Instruction(found.sentence, goal=found)
    assert cause(goal, carry("knife", "desk"), instruction=instruction) == expected


@pytest.mark.parametrize(
    ("goal", "text", "plan", "expected"),
    [
        (PLACE, "Put it on the shelf.", "", "wrong_target"),
        (PLACE, "Put the apple by the mug on the shelf.", carry("apple", "shelf"), "wrong_target"),
        (PLACE, "Put the vessel on the shelf.", "find mug, pick up mug", "wrong_plan"),
        (PLACE, "Put the mug on the shelf.", carry("apple", "shelf"), "wrong_plan"),
        (PLACE, "Put the mug away.", carry("mug", "desk"), "wrong_destination"),
        (HEAT, "Put the mug on the shelf.", carry("mug", "shelf"), "wrong_task"),
        (HEAT, "Put the warm mug on the shelf.", carry("mug", "shelf"), "wrong_plan"),
        (SLICED, "Put the apple on the shelf.", carry("apple", "shelf"), "wrong_task"),
        (EXAMINE, "Look at the pen under the lamp.", "find pen, pick up pen", "wrong_plan"),
        (EXAMINE, "Put the pen on the desk.", carry("pen", "desk"), "wrong_task"),
    ],
)
def test_a_rewrite_is_blamed_only_for_what_it_lacks(goal, text, plan, expected):
    assert cause(goal, plan, instruction=Instruction(text)) == expected


@pytest.mark.parametrize(
    ("goal", "plan", "detail", "expected"),
    [
        (PLACE, carry("apple", "shelf"), "", "wrong_target"),
        (PLACE, "find apple, find apple", STEP_LIMIT, "wrong_target"),
        (PLACE, "find potato!", "", "wrong_target"),
        (PLACE, "find mug, pick up mug, find sofa!, put down mug!", "", "wrong_destination"),
        (PLACE, "find desk, find desk", STEP_LIMIT, "cap_reached"),
        (PLACE, carry("mug", "desk"), "", "wrong_destination"),
        (HEAT, carry("mug", "microwave"), "", "wrong_plan"),
        (HEAT, carry("mug", "shelf"), "", "wrong_task"),
        (STACK, carry("pen", "shelf"), "", "wrong_task"),
        (STACK, carry("bowl", "shelf"), "", "wrong_target"),
        (EXAMINE, carry("pen", "desk"), "", "wrong_task"),
        (SLICED, "find knife, pick up knife", "", "wrong_plan"),
        (PLACE, "", "", "wrong_plan"),
        (PLACE, "find mug, pick up mug, put down mug!", "", "wrong_plan"),
        (PLACE, "find mug, pick up mug, find shelf, put down mug!", "", "skill_failed"),
        (EXAMINE, "find pen, pick up pen, find desk lamp, put down pen!", "", "wrong_plan"),
        (EXAMINE, "find pen, pick up pen, put down pen!", "", "wrong_plan"),
        (PLACE, "pick up mug!", "", "skill_failed"),
        (PLACE, "pick up mug!, find mug, pick up mug", "", "wrong_plan"),
        (PLACE, "open fridge!, find mug, pick up mug", "", "wrong_plan"),
        (PLACE, "find mug, pick up mug?, pick up mug?", STEP_LIMIT, "skill_failed"),
    ],
)
def test_without_an_instruction_the_plan_shows_what_was_understood(goal, plan, detail, expected):
    assert cause(goal, plan, detail=detail) == expected


@pytest.mark.parametrize(("by_model", "expected"), [(True, "bad_answer"), (False, "no_request")])
def test_a_text_that_is_no_instruction_has_no_target_to_get_wrong(by_model, expected):
    refusal, vague = Instruction("Sorry, I do not know."), Instruction("Put it there.")
    assert cause(PLACE, instruction=refusal, resolver_used_model=by_model) == expected
    assert cause(PLACE, instruction=vague, resolver_used_model=by_model) == "wrong_target"


def test_every_cause_has_a_label_and_a_sentence_of_its_own():
    assert len({one.label for one in Cause}) == len({one.explanation for one in Cause}) == 10


SCRIPTS = {
    "right": (carry("the mug", "the shelf"), ""),
    "another": (carry("the book", "the shelf"), "wrong_target"),
    "elsewhere": (carry("the mug", "the bed"), "wrong_destination"),
    "early": ("find the mug, pick up the mug", "wrong_plan"),
    "hasty": ("pick up the mug", "skill_failed"),
    "babble": ("la, " * 9, "bad_answer"),
    "circling": ("find the desk, find the bed, " * 20, "cap_reached"),
}


def scripted_reply(body):
    """Writes the next line of the plan that the request's word stands for."""
    texts = [message["content"] for message in body["messages"]]
    if not (word := re.search(r"case-(\w+)", " ".join(texts))):
        return "Hello."
    so_far = texts[-2] if texts[-1].startswith("Write the next line") else ""
    plan = [*SCRIPTS[word[1]][0].split(", "), "done"]
    return plan[len(re.findall(r"^\d+\.", so_far, re.MULTILINE))]


@pytest.mark.parametrize("max_calls", [100, 6])
def test_a_model_that_errs_in_each_way_gets_that_cause(tmp_path, max_calls):
    dataset, run = write_episodes(tmp_path / "e", *(f"case-{w}" for w in SCRIPTS)), tmp_path / "run"
    server = ModelServer(scripted_reply)
    options = ("--method", "none", "--no-affordances", "--max-calls", max_calls)
    result = rei("eval", *options, "--model", server.url, "--dataset", dataset, "--out", run)
    server.close()
    assert result.returncode == 0, result.stderr
    assert [row.cause for row in read_run(run).rows] == [cause for _, cause in SCRIPTS.values()]


def test_the_resolvers_mistakes_get_their_causes(tmp_path):
    requests = {
        "Put the mug on the shelf.": "",
        "What a lovely morning.": "no_request",
        "Put the book on the shelf.": "wrong_target",
        "Put the mug on the bed.": "wrong_destination",
    }
    dataset = write_episodes(tmp_path / "e", *requests)
    assert rei("eval", "--dataset", dataset, "--out", tmp_path / "run").returncode == 0
    assert [row.cause for row in read_run(tmp_path / "run").rows] == list(requests.values())


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Two runs of five implicit episodes, of which the first loses one to a crash."""
    folder = tmp_path_factory.mktemp("causes")
    named, decoy = "I washed the mug.", "I rang my friend Mug Hero."
    dialogues = [named, "work"], [named, "flake"], [named, "idle"], [decoy, "idle"], ["Hi.", "work"]
    dataset = folder / "e"
    write_episodes(dataset, *dialogues)
    dataset.write_text(dataset.read_text().replace("standard-mixed", "standard-implicit"))
    for protocol, flake in (("rei", "1"), ("paper", "")):
        options = ("--planner", "moody", "--method", "none", "--protocol", protocol)
        out, environment = folder / protocol, {**os.environ, "FLAKE": flake}
        result = rei("eval", *options, "--dataset", dataset, "--out", out, env=environment)
        assert result.returncode == 0, result.stderr
    return folder / "rei", folder / "paper"


def test_causes_sum_to_the_failures_in_every_row_even_of_stored_runs(runs):
    fixtures = ROOT / "tests/fixtures"
    for run in (*runs, fixtures / "run-v1", fixtures / "release-7707a0d/run"):
        summary = json.loads(json.dumps(summarise(run)))
        groups = (summary[key] for key in ("conditions", "levels", "task_types", "implicit"))
        for row in (summary["total"], *(row for group in groups for row in group.values())):
            assert sum(row["causes"].values()) == row["episodes"] - row["success"]
            assert row["causes"]["infrastructure"] == row["infrastructure_error"]
    assert (summary["protocol"], summary["total"]["causes"]["wrong_target"]) == ("rei", 1)


def test_implicit_scores_are_split_by_whether_the_dialogue_names_the_target(runs):
    split = summarise(runs[0])["implicit"]
    counts = {name: (row["success"], row["episodes"]) for name, row in split.items()}
    assert counts == {"named": (1, 3), "unnamed": (1, 2)}


def test_a_run_that_did_not_record_the_split_gets_it_from_its_dialogues(runs, tmp_path):
    shutil.copy(runs[0] / "manifest.json", tmp_path)
    stored, writer = StoredRun(runs[0] / "bag"), BagWriter(tmp_path / "bag")
    with writer.draft():
        stored.write_manifest(writer)
        for _, messages in stored.episodes():
            for channel, time, data in messages:
                writer.write(channel, time, data.replace(b"dialogue_names", b"xxxxxxxx_names"))
    writer.close()
    assert [row.dialogue_names_target for row in read_run(tmp_path).rows] == [1, 1, 1, 0, 0]


@pytest.mark.parametrize("layout", [as_text, as_markdown, as_latex])
def test_every_format_has_causes_the_protocol_and_the_rate_without_errors(runs, layout):
    text = layout(document(summarise_run(runs[0]))).replace("\\", "")
    assert re.search(r"standard .*40\.0% \(2/5\).*; 50\.0% without 1 infrastructure error", text)
    assert re.search(r"wrong plan.*40\.0% \(2/5\)", text)
    assert "protocol: rei" in text and "never names the target" in text


def test_a_run_with_no_such_error_says_nothing_of_them(runs):
    text = render(summarise(runs[1]))
    assert "protocol: paper" in text and "without" not in text


def test_the_csv_has_each_episodes_cause(runs):
    rows = csv.DictReader(io.StringIO(rei("report", runs[0], "--format", "csv").stdout))
    assert [row["cause"] for row in rows] == ["", "infrastructure", "wrong_plan", "wrong_plan", ""]


def test_compare_warns_across_protocols_and_leaves_errors_out_beside_its_rates(runs):
    comparison = compare(*runs)
    found = comparison["runs"][0]["differences"]["all"]
    assert found["difference"] == pytest.approx(0.2)
    assert (found["infrastructure_errors"], found["without_infrastructure"]["difference"]) == (1, 0)
    text = as_text(comparison_document(compare_runs(*runs)))
    assert re.search(r"all without infrastructure errors +4 +50\.0% +50\.0%", text)
    assert "the protocols differ: the baseline has rei and this run has paper" in text
    assert "protocols differ" not in str(compare(runs[1], runs[1]))


def test_reports_say_what_answers_are_and_a_blank_one_is_its_own_cause(tmp_path):
    dataset, run = write_episodes(tmp_path / "e", "one", "two"), tmp_path / "run"
    filled = zip(load_dataset(dataset).episodes(), ["work", ""], strict=True)
    answers = ({"id": sheet_id(episode), "instruction": text} for episode, text in filled)
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, answers)))
    options = ("--planner", "moody", "--method", "answers", "--answers", tmp_path / "a.jsonl")
    result = rei("eval", *options, "--dataset", dataset, "--out", run)
    assert [row.cause for row in read_run(run).rows] == ["", "blank_answer"], result.stderr
    assert "The answers cover 2 of the data set's 2 episodes. Blank answers: 1." in result.stdout
    assert "written outside this run" in as_text(comparison_document(compare_runs(run, run)))
