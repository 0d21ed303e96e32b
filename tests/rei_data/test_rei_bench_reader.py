import json
import re
import shutil
from statistics import fmean

import pytest

import fake_checkout
from fake_checkout import ALFRED, SPLIT, TASK
from rei_core import Goal, InputError, Speaker, TaskType, spoken
from rei_data import CONTEXTS, LEVELS, load_dataset
from rei_data.sources import rei_bench as benchmark
from rei_data.sources.checkout import Checkout


@pytest.fixture
def split(tmp_path):
    return fake_checkout.make(tmp_path / "split", "split")


def edit(path, change):
    content = json.loads(path.read_text())
    change(content)
    fake_checkout.save(path, content)


def test_both_layouts_give_the_same_dialogues_and_goals(split, tmp_path):
    (one,) = load_dataset(split).tasks
    (other,) = load_dataset(fake_checkout.make(tmp_path / "prepared", "prepared")).tasks
    assert (one.id, one.goal, one.dialogues) == (other.id, other.goal, other.dialogues)
    assert (one.id, one.goal) == ("trial_A/1", Goal(TaskType.PLACE, "Apple", "CounterTop"))


def test_the_robots_lines_are_left_out_unless_asked_for(split):
    def speakers(**keywords):
        dialogue = load_dataset(split, **keywords).tasks[0].dialogues["standard-mixed"]
        assert dialogue.pending.text == "Move the fruit."
        return [turn.speaker for turn in dialogue.context]

    assert speakers() == [Speaker.HUMAN] * 3
    assert speakers(robot_turns=True) == [Speaker.HUMAN, Speaker.ROBOT] * 3


def test_the_scene_draws_on_layouts_and_on_other_trials(split):
    scene = load_dataset(split).tasks[0].scene
    enclosures = [scene.enclosure(scene.of_type(name)[0]).type for name in ("Apple", "Egg")]
    assert enclosures == ["Fridge", "Cabinet"]
    assert scene.of_type("Faucet")[0].position == scene.of_type("sink")[0].position
    assert "Window" in scene.types
    assert "Sink" not in scene.types


def test_parsing_is_cached_outside_the_data_until_the_data_changes(split, monkeypatch):
    before = sorted(split.rglob("*"))
    first = load_dataset(split)
    assert sorted(split.rglob("*")) == before
    with monkeypatch.context() as patch:
        patch.setattr(benchmark, "read_rei_bench", None)
        assert load_dataset(split) == first
    edit(split / SPLIT, lambda content: content["valid_seen"][0].update(repeat_idx=10))
    assert load_dataset(split).tasks[0].id == "trial_A/10"


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda root: shutil.rmtree(root / "alfred"), "the layouts belong in alfred/gen/layouts"),
        (lambda root: shutil.rmtree(root / ALFRED / "train" / TASK), "trial_A is not under"),
        (lambda root: (root / SPLIT).unlink(), "holds no dialogue"),
        (lambda root: (root / SPLIT).write_text('{\n"valid_seen": [,'), "json, line 2, column 16"),
        (
            lambda root: edit(root / SPLIT, lambda c: c["valid_seen"][0].pop("memory2-3")),
            r"valid_seen\[0\] \(trial_A\), the noised-implicit dialogue: `memory2-3` is missing",
        ),
        (
            lambda root: edit(next(root.rglob("trial_A/*.json")), lambda c: c.pop("scene")),
            "traj_data.json: .* missing required field `scene`",
        ),
        (
            lambda root: next(root.rglob("*-objects.json")).unlink(),
            "cannot read .*FloorPlan99-objects.json",
        ),
    ],
)
def test_a_fault_is_named(split, damage, complaint):
    damage(split)
    with pytest.raises(InputError, match=complaint):
        load_dataset(split)


def test_a_prepared_file_that_fell_back_to_the_clear_instruction_is_refused(tmp_path):
    root = fake_checkout.make(tmp_path, "prepared")
    clear = {"task_desc1-2": "Move the apple."}
    edit(next(root.rglob("ann_1.json")), lambda c: c["turk_annotations"]["anns"][1].update(clear))
    with pytest.raises(InputError, match="the standard-mixed dialogue"):
        load_dataset(root)


def assert_each_name_loads_its_condition(dataset):
    """Levels differ in how often the target is named, and contexts in look-alikes and length."""

    def mean(context, level, measure):
        episodes = dataset.episodes([f"{context}-{level}"])
        return fmean(measure(e.dialogue, spoken(e.task.goal.target).split()[-1]) for e in episodes)

    def in_request(dialogue, name):
        return name in dialogue.pending.text.lower()

    def earlier(dialogue, name):
        return sum(name in turn.text.lower() for turn in dialogue.context)

    def look_alikes(dialogue, _):
        texts = " ".join(turn.text for turn in dialogue.turns)
        return len(re.findall(r"\b[A-Z]\w+ [A-Z][a-z]+", texts))

    for context in CONTEXTS:
        assert mean(context, "explicit", in_request) > 0.7
        assert max(mean(context, level, in_request) for level in ("mixed", "implicit")) < 0.2
    for context in ("standard", "noised"):
        assert min(mean(context, level, earlier) for level in ("explicit", "mixed")) >= 2
        assert mean(context, "implicit", earlier) < 1.3
    for level in LEVELS:
        assert mean("short", level, earlier) < 1.3
        assert mean("standard", level, look_alikes) < 0.5
        assert min(mean(context, level, look_alikes) for context in ("noised", "short")) > 1.5


def test_conditions_of_a_made_up_checkout(split):
    assert_each_name_loads_its_condition(load_dataset(split))


def test_conditions_of_the_starter_set():
    assert_each_name_loads_its_condition(load_dataset())


def test_conditions_of_rei_bench(rei_bench_checkout):
    assert_each_name_loads_its_condition(load_dataset(rei_bench_checkout))


def test_both_layouts_of_rei_bench_agree(rei_bench_checkout, tmp_path):
    real, prepared = Checkout(rei_bench_checkout), Checkout(tmp_path)
    shutil.copytree(real.layouts, prepared.layouts)
    shutil.copytree(real.alfred, prepared.alfred, ignore=shutil.ignore_patterns("train", "valid_*"))

    def content(root):
        return [(task.id, task.goal, task.dialogues) for task in load_dataset(root).tasks]

    assert content(tmp_path) == content(rei_bench_checkout) != []
