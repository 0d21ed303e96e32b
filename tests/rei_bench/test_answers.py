"""`rei sheet`, and `--method answers` with what comes back."""

import csv
import io
import json
import re
from collections import Counter
from dataclasses import replace

import pytest

from harness import messages, rei, run_scripted, verdicts, write_episodes
from rei_bench.answers import read_answers, sheet_id, sheets_for_people
from rei_bench.answers.cells import from_cell, to_cell
from rei_bench.report import summarise
from rei_bench.run.options import EvalOptions
from rei_core import InputError
from rei_core.cli import main
from rei_data import ALL_CONDITIONS, load_dataset

DATA = load_dataset()
EPISODES = {sheet_id(episode): episode for episode in DATA.episodes()}
A, B, C = list(EPISODES)[:3]
ANSWERS = {A: 'Put the "big" mug; then, the café’s vase.', B: "", C: "Stop."}  # noqa: RUF001


def sheet(out, *options):
    assert main(["sheet", "--out", str(out), *map(str, options)]) == 0
    return rows_of(out) if out.exists() else []


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def table(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def save(path, answers):
    path.write_text(table([("id", "instruction"), *answers.items()], delimiter=";"), "utf-8-sig")
    return str(path)


def ids_played(path, **options):
    episodes = EvalOptions(method="answers", answers=str(path), **options).episodes_of(DATA)
    return list(map(sheet_id, episodes))


def test_a_sheet_holds_only_what_the_robot_would_know(tmp_path):
    rows = sheet(out := tmp_path / "s.csv", "--conditions", "short-implicit")
    assert list(rows[0]) == ["id", "objects", "dialogue", "request", "instruction"]
    assert len(rows) == len(DATA.tasks)
    for row in rows:
        episode, things = EPISODES[row["id"]], row["objects"].split(", ")
        assert re.fullmatch("ep-[a-z]{12}", row["id"])
        assert (things, len(things)) == (sorted(things), len(episode.task.scene.types))
        assert row["dialogue"].splitlines() == [turn.line for turn in episode.dialogue.context]
        assert (row["request"], row["instruction"]) == (episode.dialogue.pending.text, "")
        assert episode.task.id not in out.read_text("utf-8")
    assert [row["id"] for row in rows] == sorted(row["id"] for row in rows)


def test_vague_tellings_come_before_clear_ones_and_the_user_is_warned(tmp_path, capsys):
    levels = [EPISODES[row["id"]].condition.split("-")[1] for row in sheet(tmp_path / "s.csv")]
    assert levels == sorted(levels, key=["implicit", "mixed", "explicit"].index)
    assert "--split" in capsys.readouterr().err


def test_every_condition_has_a_place_on_a_sheet(tmp_path):
    path = tmp_path / "e.jsonl"
    write_episodes(path, "Move it.")
    *head, episode = path.read_text().splitlines()
    path.write_text(
        "\n".join(head + [episode.replace("standard-mixed", c) for c in ALL_CONDITIONS])
    )
    assert len(sheet(tmp_path / "s.csv", "--dataset", path)) == len(ALL_CONDITIONS)


def test_split_sheets_show_nobody_a_task_twice_and_are_read_as_a_folder(tmp_path):
    conditions = "short-explicit,short-mixed,short-implicit"
    sheet(tmp_path / "p.csv", "--conditions", conditions, "--split")
    for number in (1, 2, 3):
        episodes = [EPISODES[row["id"]] for row in rows_of(tmp_path / f"p-{number}.csv")]
        assert sorted(one.task.id for one in episodes) == sorted(task.id for task in DATA.tasks)
        assert set(Counter(one.condition for one in episodes).values()) == {4}
    (tmp_path / ".~lock.p-1.csv#").write_text("someone")
    assert len(ids_played(tmp_path)) == 36
    (tmp_path / "p-3.csv").rename(tmp_path / "p-3.xlsx")
    with pytest.raises(InputError, match=r"p-3\.xlsx is a workbook"):
        ids_played(tmp_path)


def test_a_split_sheet_has_the_tasks_of_one_trial_in_one_condition():
    twins = [replace(task, id=f"{task.id}b") for task in DATA.tasks]
    for part in sheets_for_people(replace(DATA, tasks=(*DATA.tasks, *twins)).episodes()):
        assert len(part) == 2 * len({(one.task.trial, one.condition) for one in part}) == 24


def test_a_sheet_never_overwrites_and_needs_a_known_suffix(tmp_path, capsys):
    (out := tmp_path / "s.csv").write_text("mine")
    assert main(["sheet", "--out", str(out)]) == main(["sheet", "--out", f"{out}.xlsx"]) == 2
    assert (out.read_text(), list(tmp_path.iterdir())) == ("mine", [out])
    assert "must end in .csv or .jsonl" in capsys.readouterr().err


def test_cells_stay_text_and_read_back_as_they_were_said(tmp_path):
    requests = ["=1+1", "-put it down", "@home, move it", "\t+move it", "3/4", "'=é", "'Tis a mug"]
    path = write_episodes(tmp_path / "e.jsonl", *requests)
    rows = sheet(tmp_path / "s.csv", "--dataset", path)
    assert all(row["request"].startswith("'") for row in rows)
    assert (tmp_path / "s.csv").read_text("utf-8").startswith("\ufeff")
    filled = save(tmp_path / "a.csv", {row["id"]: row["request"] for row in rows})
    answers = read_answers(filled, load_dataset(path))
    assert sorted(answers.instructions.values()) == sorted(map(str.strip, requests))
    assert [from_cell(to_cell(text)) for text in ("", "'", "''-", "-")] == ["", "'", "''-", "-"]


PLAIN = [("id", "instruction"), *ANSWERS.items()]
RECORDS = [{"id": name, "instruction": text or None} for name, text in ANSWERS.items()]
SAVED = {
    "commas": table(PLAIN).encode(),
    "semicolons and a mark": table(PLAIN, delimiter=";").encode("utf-8-sig"),
    "tabs in UTF-16": table(PLAIN, delimiter="\t").encode("utf-16"),
    "all quoted": table(PLAIN, delimiter=";", quoting=csv.QUOTE_ALL).encode(),
    "old Mac lines": table(PLAIN, lineterminator="\r").encode(),
    "other columns": table([("a\nb", text, "", name) for name, text in PLAIN]).encode(),
    "header case": table([(" ID ", "Instruction"), *PLAIN[1:]]).encode(),
    "empty rows": table([(), ("", ""), *PLAIN[:2], (" ", ""), *PLAIN[2:], ()]).encode(),
    "a title": ("sep=;\nAda's answers\n" + table(PLAIN, delimiter=";")).encode(),
    "joined": b"".join(table([PLAIN[0], row]).encode("utf-8-sig") for row in PLAIN[:0:-1]),
    "typed": table([*PLAIN[:2], (B.upper(), " ? "), (f" {C} ", "Stop.\n")]).encode(),
    "short row": table([*PLAIN[:2], (B,), PLAIN[3]]).encode(),
    "JSON Lines": "\n\n".join(map(json.dumps, RECORDS)).encode("utf-8-sig"),
    "a JSON array": json.dumps(RECORDS, indent=2).encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_answers_read_the_same_however_they_were_saved(tmp_path, form):
    (path := tmp_path / "a.csv").write_bytes(SAVED[form])
    answers = read_answers(path, DATA)
    assert answers.instructions == {EPISODES[name].id: text for name, text in ANSWERS.items()}
    assert answers.digest == read_answers(save(tmp_path / "b.csv", ANSWERS), DATA).digest


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (f"id,instruction\n{A},x\n\nep-what,y", "line 4: unknown id 'ep-what'"),
        ("id,instruction\n7,y", "give the dataset that the sheet was made from"),
        (f'id,instruction\n{A},"x\ny"\n{A},', r"line 4 \(row 3\): .* repeated from .*line 2$"),
        (f"id,instruction\n{A},x\n,y", "line 3: the row has no id"),
        (f"id,instruction\n{A},x, then y", "line 2: the row has 3 cells"),
        (f'id,instruction\n{A},"x\n{B},y', "line 2: a cell that starts with a double quote"),
        (f"id,instruction\n{A},{'x' * 4001}", "line 2: .* the limit is 4000"),
        (f"id,answer\n{A},x", "no header with the columns id and instruction.*'id,answer'"),
        ("id,instruction,Instruction", "line 1: instruction is given twice"),
        ("id,instruction\n", "has no row of answers"),
        (" \n", "is empty"),
        (f"id,instruction\n{A},café".encode("cp1252"), "line 2: not UTF-8"),
        ("id,instruction".encode("utf-16-le"), "is not UTF-8 text"),
        (f'{{"id": "{A}", "instruction": ""}}\n{{"id": "{B}"}}', "line 2: instruction is missing"),
        (f'{{"id": "{A}", "instruction": 3}}', "line 1: instruction must be a string"),
        (f'{{"id": "{A}", "instruction": ""}}\n3', "line 2: an answer must be an object"),
        ('{"id": ', "line 1, column 8: bad JSON"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_fault_is_refused_with_its_place(tmp_path, content, words):
    (path := tmp_path / "a").write_bytes(content.encode() if isinstance(content, str) else content)
    with pytest.raises(InputError, match=words):
        read_answers(path, DATA)


def test_a_sheet_for_programs_is_read_back(tmp_path):
    out = tmp_path / "s.jsonl"
    assert main(["sheet", "--limit", "1", "--out", str(out)]) == 0
    ids = [json.loads(line)["id"] for line in out.read_text().splitlines()]
    assert sorted(ids_played(out)) == sorted(ids) == sorted(map(sheet_id, DATA.episodes((), 1)))


def test_the_sheets_options_may_be_repeated_or_left_out(tmp_path):
    both, out = "short-mixed,noised-explicit", tmp_path / "s.csv"
    ids = {row["id"] for row in sheet(out, "--conditions", both, "--limit", 4, "--seed", 3)}
    for options in ({}, {"conditions": both}, {"limit": 4, "seed": 3}, {"seed": 8}):
        assert sorted(ids_played(out, **options)) == sorted(ids)
    assert len(ids_played(out, conditions="short-mixed", limit=2, seed=3)) == 2
    assert len(ids_played(out, limit=6, seed=3)) == 12
    assert ids_played(out, shard="1/2") + ids_played(out, shard="2/2") == ids_played(out)
    with pytest.raises(InputError, match="give the sheet's own limit and seed"):
        ids_played(out, limit=4)
    with pytest.raises(InputError, match="has no short-implicit episode"):
        ids_played(out, conditions="short-implicit")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"method": "answers"}, "needs a filled sheet"),
        ({"answers": "a.csv"}, "answers is for the method answers, not grounded"),
        ({"method": "answers", "answers": "a.csv", "planner": "oracle"}, "ignore the answers"),
    ],
)
def test_the_method_and_its_file_go_together(options, words):
    with pytest.raises(InputError, match=words):
        EvalOptions(**options)


def test_copied_explicit_requests_are_solved(tmp_path):
    explicit = "standard-explicit,noised-explicit,short-explicit"
    rows = sheet(tmp_path / "s.csv", "--conditions", explicit, "--limit", 10)
    filled = save(tmp_path / "a.csv", {row["id"]: row["request"] for row in rows})
    run = tmp_path / "run"
    result = rei("eval", "--method=answers", "--answers", filled, "--concurrency=3", "--out", run)
    assert "planner: symbolic, method: answers" in result.stdout, result.stderr
    assert len(verdicts(run)) == 30
    assert verdicts(run).count("success") >= 18


@pytest.fixture(scope="module")
def answered(tmp_path_factory):
    """A run in which every dialogue is clear, so that only the answers can make it fail."""
    folder = tmp_path_factory.mktemp("answers")
    dataset = write_episodes(
        folder / "e.jsonl", *[["I like my mug.", "Put the mug on the shelf."]] * 5
    )
    texts = ["Put the mug on the shelf.", "", "Put the book on the shelf.", "Help! I fell!"]
    answers = dict(zip(map(sheet_id, load_dataset(dataset).episodes()), texts, strict=False))
    options = ("--dataset", dataset, "--method=answers", "--limit=5", "--out", folder / "run")
    result = rei("eval", *options, "--answers", save(folder / "a.csv", answers))
    assert result.returncode == 0, result.stderr
    return folder, answers


def test_an_episode_goes_by_its_answer_and_a_blank_has_its_own_cause(answered):
    run = answered[0] / "run"
    causes = {name: count for name, count in summarise(run)["total"]["causes"].items() if count}
    assert causes == {"blank_answer": 2, "wrong_target": 1, "no_request": 1}
    assert verdicts(run).count("success") == 1
    assert {one.turn.text for one in messages(run, "pending_turn")} == {"Put the mug on the shelf."}


def test_a_run_resumes_with_its_answers_saved_anew_and_with_no_others(answered):
    folder, answers = answered
    resume = ("eval", "--resume", "--out", folder / "run", "--answers")
    changed = rei(*resume, save(folder / "b.csv", dict.fromkeys(answers, "Move the mug.")))
    assert (changed.returncode, "the answers changed" in changed.stderr) == (2, True)
    moved = rei(*resume, save(folder / "c.csv", dict(reversed(answers.items()))))
    assert moved.returncode == 0, moved.stderr
    manifest = json.loads((folder / "run/manifest.json").read_text())
    assert (manifest["resumes"][0]["kept"], manifest["answers"]["rows"]) == (5, 4)


def test_a_model_planner_is_told_the_answer_as_it_was_written(tmp_path):
    dataset = write_episodes(tmp_path / "e.jsonl", ["I like my mug.", "Shelve it."])
    filled = save(
        tmp_path / "a.csv", {sheet_id(load_dataset(dataset).episodes()[0]): "mug > shelf"}
    )
    options = {"method": "answers", "planner": "saycan", "protocol": "paper", "answers": filled}
    assert run_scripted(dataset=dataset, out=str(run := tmp_path / "run"), **options) == 0
    assert messages(run, "model_call")[0].prompt.messages[-1].content == "Task: mug > shelf"
    assert not messages(run, "resolved_instruction")[0].has_goal
    assert verdicts(run) == ["success"]
