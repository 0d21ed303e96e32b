"""What a sweep file stands for: its axes, its runs and their names. Nothing here is played."""

import json
import random
import re

import pytest

from harness import write_episodes
from rei_bench.answers import sheet_id
from rei_bench.run.options import EvalOptions
from rei_bench.sweep.plan import read_sweep
from rei_bench.sweep.shard import _arguments
from rei_core import InputError
from rei_core.cli import main
from rei_data import load_dataset

URL = "http://127.0.0.1:9/v1"


@pytest.fixture
def sweep_of(tmp_path):
    def read(text):
        (tmp_path / "grid.yaml").write_text(text, "utf-8")
        return read_sweep(tmp_path / "grid.yaml")

    return read


def names(sweep):
    return [run.out.name for run in sweep.planned]


@pytest.mark.parametrize(
    "text", ["seed: [0, 1]", "seeds: [0, 1]", "Seeds: 0,1", "seed: 0, 1,", "seed:\n- 0\n- 1\n- 01"]
)
def test_seeds_are_an_axis_however_they_are_written(sweep_of, text):
    sweep = sweep_of(f"limit: 2\n{text}")
    assert [run.seed for run in sweep.runs] == [0, 1]
    assert names(sweep) == ["symbolic_grounded_seed-0", "symbolic_grounded_seed-1"]


@pytest.mark.parametrize(
    ("text", "endings"),
    [
        ("affordances: [on, off]", ["affordances", "no-affordances"]),
        ("protocols: rei, paper", ["protocol-rei", "protocol-paper"]),
        ("temperature: [0, 0.7]", ["temperature-0", "temperature-0.7"]),
        ("max_calls: [5, 10]", ["max-calls-5", "max-calls-10"]),
        ("concurrency: [1, 4]", ["concurrency-1", "concurrency-4"]),
        ("models: [a/small, a/large]", ["small", "large"]),
        ("second_opinion: [null, a/judge]", ["no-second-opinion", "second-opinion-judge"]),
        (f"models: [{{url: '{URL}', names: [a/one, 'two:8b']}}]", ["one", "two-8b"]),
        (f"model: {URL}\nmodel_names: one, two", ["one", "two"]),
        (
            "conditions: [[short-mixed], [standard-mixed, Noised Mixed]]",
            ["conditions-short-mixed", "conditions-standard-mixed-noised-mixed"],
        ),
    ],
)
def test_runs_are_named_by_what_differs(sweep_of, text, endings):
    sweep = sweep_of(f"planner: dag\nlimit: 1\n{text}")
    assert names(sweep) == [f"dag_grounded_{ending}" for ending in endings]


def test_a_plain_list_of_conditions_is_one_run(sweep_of):
    (run,) = sweep_of("conditions: [short-mixed, standard-mixed]").runs
    assert run.conditions == "short-mixed,standard-mixed"


def test_a_model_keeps_its_own_name_beside_a_name_for_the_rest(sweep_of):
    text = f"planner: dag\nmodel_name: common\nmodels: [{{url: '{URL}', name: own}}, '{URL}']"
    assert [(run.model, run.model_name) for run in sweep_of(text).runs] == [
        (URL, "own"),
        (URL, "common"),
    ]


def test_names_are_safe_and_unique_whatever_the_values(sweep_of):
    rng = random.Random(0)
    pieces = ["..", "/", "A", "a", " ", "é", "$(x)", "-", "_", "x" * 200, "\\", "*", "."]
    listed = {"m" + "".join(rng.choices(pieces, k=rng.randint(1, 4))).strip() for _ in range(60)}
    entries = "".join(f"\n- {{url: '{URL}', name: '{name}'}}" for name in sorted(listed))
    found = names(sweep_of(f"planner: dag\nseeds: [1, 2]\nmodels:{entries}"))
    assert len({name.casefold() for name in found}) == 2 * len(listed)
    assert all(re.fullmatch(r"[a-z][\w.-]{1,159}", name, re.ASCII) for name in found)


def test_runs_that_would_be_the_same_are_made_once(sweep_of):
    sweep = sweep_of(
        "planners: [symbolic, dag]\nmethods: [grounded, none]\ntemperature: 0.5, 1\nask: no, yes"
    )
    assert [(r.planner, r.method, r.temperature, r.ask) for r in sweep.runs] == [
        ("symbolic", "grounded", 0, False),
        ("symbolic", "grounded", 0, True),
        *(("dag", "grounded", heat, ask) for heat in (0.5, 1) for ask in (False, True)),
        *(("dag", "none", heat, False) for heat in (0.5, 1)),
    ]
    assert sweep.remarks[0] == "left out symbolic with none, which yields no goal"
    assert sweep.remarks[1].endswith("made once, which saves 4")


def test_what_cannot_go_together_is_left_out_and_said(sweep_of):
    sweep = sweep_of("protocol: [rei, paper]\nask: [no, yes]")
    assert [(run.protocol, run.ask) for run in sweep.runs] == [
        ("rei", False),
        ("rei", True),
        ("paper", False),
    ]
    assert "does not go with protocol paper" in sweep.remarks[0]


def test_an_option_for_one_method_goes_only_to_its_runs(sweep_of, tmp_path):
    dataset = load_dataset(write_episodes(tmp_path / "e.jsonl", "one", "two", "three"))
    answer = {"id": sheet_id(dataset.episodes()[0]), "instruction": "Go."}
    (tmp_path / "a.jsonl").write_text(json.dumps(answer))
    sweep = sweep_of(
        "dataset: e.jsonl\nplanner: dag\nmethods: [none, grounded, answers]\n"
        "answers: a.jsonl\nsecond_opinion: a/judge"
    )
    assert [(r.options.answers, r.options.second_opinion, r.episodes) for r in sweep.planned] == [
        ("", "", 3),
        ("", "a/judge", 3),
        (str(tmp_path / "a.jsonl"), "", 1),
    ]


def test_each_run_has_its_own_number_of_shards(sweep_of):
    sweep = sweep_of("limit: [1, 7]\nconditions: short-mixed\nshard_episodes: 3")
    assert [[size for _, size in run.shards] for run in sweep.planned] == [[1], [2, 2, 3]]


def test_a_shard_is_given_every_option_of_its_run(sweep_of):
    (run,) = sweep_of("planner: dag\nask: yes\nask_below: 0\naffordances: off").planned
    ((shard, _),) = run.shards
    given = {}
    for flag in _arguments(shard):
        name, has_value, value = flag.removeprefix("--").partition("=")
        truth = str(not name.startswith("no-"))
        given[name.removeprefix("no-").replace("-", "_")] = value if has_value else truth
    assert EvalOptions.from_text(given) == shard


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("planner: dag\nplanners: [saycan]", "line 2: both planners and planner are given"),
        ("seeds: [1]\nseed: 2", "line 1: both seeds and seed are given"),
        ("planners: [saycan]\nmethods: [null, tocc]", "line 2: methods has an entry that is empty"),
        ("planners: [saycan]\nmethod: null", "line 2: method is empty or null"),
        ("limit:\n- 1\n-", "line 1: limit has an entry that is empty"),
        ("ask: no\nseed: [1, -1]", "line 2: seed must be from 0"),
        ("temperature: 0,5", "temperature must be a number, not '0,5'"),
        ("limit: 1,000", "limit must be a whole number"),
        ("seed: [[1, 2]]", "seed takes one value, or a list of values"),
        ("conditions: [[short-mixed], []]", "conditions has an entry that is empty"),
        ("server_options: {top_k: 20}", "so quote it"),
        (f"models: [{{url: '{URL}', nmae: x}}]", r"as \{url: URL, name: NAME\}"),
        ("models: [{model: a/b, name: x}]", "only a model behind a URL has a name"),
        ("methods: [none, tocc]\nsecond_opinion: a/b", "second_opinion is for the grounded method"),
        ("protocol: paper\nask: yes", "no run is left.*does not go with protocol paper"),
        ("methods: [none, answers]\nanswers: absent.csv", "absent.csv"),
        (f"seed: {list(range(40))}\nlimit: {list(range(1, 41))}", "1600 runs; the limit is 1000"),
    ],
    ids=lambda value: value[:24],
)
def test_a_faulty_file_is_refused_with_the_cause(sweep_of, text, words):
    with pytest.raises(InputError, match=words):
        sweep_of(text)


def test_a_dry_run_lists_episodes_and_calls_and_writes_nothing(tmp_path, capsys):
    (file := tmp_path / "grid.yaml").write_text(
        "planners: [saycan, symbolic]\nmethods: [tocc, grounded]\nlimit: 2\nconditions: short-mixed"
    )
    assert main(["sweep", str(file), "--dry-run"]) == 0
    output = capsys.readouterr().out
    assert [line.split() for line in output.splitlines()[3:7]] == [
        ["saycan_tocc", "2", "2", "1", "28"],
        ["saycan_grounded", "2", "2", "1", "26"],
        ["symbolic_grounded", "2", "2", "1", "0"],
        ["all", "6", "6", "3", "54"],
    ]
    assert "left out symbolic with tocc" in output
    assert list(tmp_path.iterdir()) == [file]
