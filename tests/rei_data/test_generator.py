"""`rei generate` and `rei data check`."""

import json
import re
import shlex
from collections import Counter
from dataclasses import replace

import pytest

import fake_checkout
from harness import ROOT, records, rei
from rei_bench.dry_run import DryRun
from rei_bench.report import summarise
from rei_core import InputError, spoken
from rei_data import ALL_CONDITIONS, HARDER, STARTER, Dataset, load_dataset
from rei_data.check import check_data
from rei_data.formats.episode_file import write_episode_file
from rei_data.generate.pipeline import Generator
from rei_data.generate.seeds import read_seeds
from rei_data.generate.writer import ModelWriter, Writer
from rei_lm import Completion
from scripted import ScriptedModel

FLAT = (ROOT / "examples/care-flat.yaml").read_text()
ORACLE = DryRun().with_planner("oracle")


def generate(path, seed=0, writer=None, **options):
    generator = Generator(writer or Writer(), ORACLE, seed, **options)
    return list(generator.tasks(read_seeds(path, seed).drawn)), generator


def saved(tmp_path, text, encoding="utf-8"):
    (tmp_path / "seeds.yaml").write_bytes(text.encode(encoding))
    return tmp_path / "seeds.yaml"


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "source", [STARTER, ROOT / "examples/care-flat.yaml"], ids=["starter", "flat"]
)
def test_every_dialogue_keeps_its_conditions_rule(source, seed):
    """Counted here by the plain name, apart from the generator's own filter."""
    tasks, generator = generate(source, seed, harder=True)
    assert (len(tasks), generator.left_out) in ((12, {}), (3, {}))
    for task in tasks:
        assert tuple(task.dialogues) == ALL_CONDITIONS
        name = re.compile(rf"\b{spoken(task.goal.target)}\b")
        for condition, dialogue in task.dialogues.items():
            context, _, level = condition.partition("-")
            *earlier, last = (len(name.findall(turn.text)) for turn in dialogue.turns)
            assert bool(last) == (level == "explicit")
            if level == "implicit":
                assert sum(earlier) == 1
            elif context == "short":
                assert sum(map(bool, earlier)) == 1
            else:
                assert sum(map(bool, earlier)) >= (1 if condition in HARDER else 2)
            if condition in HARDER:
                assert not name.match(dialogue.turns[0].text.lower().removeprefix("the "))
            first = {}
            for link in task.links[condition]:
                assert dialogue.turns[link.turn - 1].text[link.start :].startswith(link.expression)
                assert link.referent == getattr(task.goal, link.role)
                first.setdefault(link.role, link)
            assert all(link.expression.endswith(spoken(link.referent)) for link in first.values())
            assert set(first) == set(task.goal.task_type.roles)
        words = " ".join(turn.text for turn in task.dialogues["noised-explicit"].turns)
        assert Counter(re.findall(r"(?=\b([A-Z]\w+ [A-Z]\w+))", words)).most_common(1)[0][1] >= 4


def test_the_same_seed_gives_the_same_file_and_it_reads_back(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        assert (
            rei(
                "generate",
                ROOT / "examples/care-flat.yaml",
                "--out",
                tmp_path / name,
                "--seed",
                seed,
            ).returncode
            == 0
        )
    a, b, c = ((tmp_path / name).read_bytes() for name in "abc")
    assert a == b != c
    assert "exists already" in rei("generate", STARTER, "--out", tmp_path / "a").stderr
    tasks, _ = generate(STARTER)
    with (tmp_path / "d").open("w") as file:
        write_episode_file(Dataset("d", "", tuple(tasks)), file)
    for old, new in zip(tasks, load_dataset(tmp_path / "d").tasks, strict=True):
        assert replace(new, scene=old.scene) == old
        assert [
            (t.type, t.position, t.is_on) for t in new.scene.objects if t.type == old.goal.target
        ] == [(t.type, t.position, t.is_on) for t in old.scene.objects if t.type == old.goal.target]


def test_the_manuals_two_commands_reach_a_report(tmp_path, grounded):
    shown = re.search(r"```sh\n(.*?)```", (ROOT / "docs/generate.md").read_text(), re.S)[1]
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    _, last = (rei(*shlex.split(line)[1:], cwd=tmp_path) for line in shown.splitlines())
    assert "expressions resolved" in last.stdout, last.stderr
    total = summarise(tmp_path / "runs/flat")["total"]
    assert (total["episodes"], total["links"]) == (27, 54)
    assert total["success"] >= 20
    assert total["links_correct"] >= 2 * total["goal_correct"]


def test_alfreds_seeds_leave_the_benchmarks_trials_out(tmp_path):
    (task,), _ = generate(fake_checkout.make(tmp_path, "split"))
    assert (task.id, "FloorPlan99" in task.thor_json) == ("trial_B", True)


def test_a_planner_can_filter_the_seeds():
    plan = ["find the candle", "pick up the candle", "find the cabinet", "open the cabinet"]
    planner = DryRun().with_planner("saycan", ScriptedModel([*plan, "put down the candle", "done"]))
    tasks, generator = generate(STARTER, planner=planner)
    assert ([task.goal.target for task in tasks], len(generator.left_out)) == (["Candle"], 11)


def test_a_model_writes_and_what_breaks_a_rule_is_counted(tmp_path):
    class Model:
        def __init__(self, words):
            self.words = words

        def generate(self, prompt, max_tokens, stop=(), grammar=""):
            return Completion(self.words if prompt.reply_start else "A gadget.")

    seeds = saved(tmp_path, re.sub(r", descriptions: \[.*\]", "", FLAT))
    tasks, _ = generate(seeds, writer=ModelWriter(Model(" is <T> lovely"), "a test"))
    said = " ".join(
        turn.text for task in tasks for d in task.dialogues.values() for turn in d.turns
    )
    assert (len(tasks), "is T lovely." in said, " gadget" in said) == (3, True, True)
    tasks, generator = generate(seeds, writer=ModelWriter(Model(" has my hearing aid"), "a test"))
    assert (len(tasks), generator.rewritten.total()) == (2, 4)
    assert generator.left_out["task-3"].startswith("after 4 tries")


@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (lambda text: text.replace("\n", "  \r\n\r\n"), "utf-8-sig"),
        (lambda text: text, "utf-16"),
        (
            lambda text: re.sub(
                r"\b(rooms|tasks|type|target|in|clean|flat):?", lambda m: m[0].upper(), text
            ),
            "utf-8",
        ),
        (
            lambda text: text.replace("pill organiser", '" Pill_Organiser "').replace(
                "  ", "\u00a0 "
            ),
            "utf-8",
        ),
    ],
)
def test_seed_files_as_people_save_them(tmp_path, change, encoding):
    clean, _ = generate(saved(tmp_path, FLAT))
    assert generate(saved(tmp_path, change(FLAT), encoding))[0] == clean


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("tasks:", "chores:", "line 2: a seed file has `rooms`"),
        ("target: feeding beaker", "target: mug", "line 17: the goal's target, 'mug', is not in"),
        ("type: clean", "type: polish", "line 17: unknown task_type 'polish'"),
        ("in: wall cabinet", "inside: wall cabinet", "line 11: .*unknown field `inside`"),
        ("in: wall cabinet", "in: attic", "line 11: pill organiser is in 'attic', which"),
        ("    - sink", "\t- sink", "line 6: bad YAML: a tab"),
    ],
)
def test_a_fault_in_a_seed_file_is_named_with_its_line(tmp_path, old, new, complaint):
    with pytest.raises(InputError, match=complaint):
        read_seeds(saved(tmp_path, FLAT.replace(old, new)))


def test_check_lists_every_fault_and_what_cannot_be_solved(tmp_path):
    found = records("Shelve the mug.", ["I like that mug.", "Shelve it."], "Shelve it.", " ")
    found[2]["goal"] = {"task_type": "heat", "target": "Mug", "destination": "Shelf"}
    lines = [*map(json.dumps, found), '{"kind": "task" "id"}', '{"kind": "cat"}']
    (tmp_path / "e").write_text("\n".join(lines))
    result = rei("data", "check", tmp_path / "e", "--json")
    checked = json.loads(result.stdout)
    assert (result.returncode, checked["unsolvable"]) == (1, {"t0": "there is no microwave here"})
    assert [re.search(r"line (\d+)", fault)[1] for fault in checked["faults"]] == ["10", "11", "12"]
    counts = checked["conditions"]["standard-mixed"]
    assert (counts["episodes"], counts["never_names_target"], counts["earlier_mentions"]) == (
        3,
        1,
        1,
    )
    assert rei("data", "check", STARTER).stdout.endswith(
        "0 tasks that oracle cannot solve, 0 faults.\n"
    )


def test_check_lists_every_fault_of_a_checkout(tmp_path):
    split = fake_checkout.make(tmp_path, "split") / fake_checkout.SPLIT
    (entry,) = json.loads(split.read_text())["valid_seen"]
    entries = [entry | {"memory1-2": "", "memory3-3": 7}, entry | {"task": "a/trial_Z"}]
    fake_checkout.save(split, {"valid_seen": entries})
    faults = "\n".join(check_data(tmp_path, ORACLE).faults)
    assert re.fullmatch(
        r".*\[0\].*standard-mixed.*\n.*short-implicit.*\n.*\[1\].*trial_Z.*", faults
    )
