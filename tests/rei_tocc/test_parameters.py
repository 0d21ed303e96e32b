"""Tests that the assistant's parameters and their file are checked before any node starts."""

import re
from dataclasses import asdict

import pytest
import rclpy
import yaml

from harness import ROOT
from rei_core import InputError
from rei_core.runtime.parameters.file import read_blocks
from rei_core.text.spelling import is_misspelling
from rei_lm.parameters import ModelParameters
from rei_tocc.assistant import graph as assistant
from rei_tocc.assistant.graph import AssistantOptions, assistant_graph
from rei_tocc.assistant.parameters import PARAMETERS, ToccParameters

SAMPLE = ROOT / "src/rei_tocc/config/assistant.yaml"


def block(name, *lines):
    return f"{name}:\n  ros__parameters:\n" + "".join(f"    {line}\n" for line in lines)


def tocc(*lines):
    return block("/**/tocc", *lines)


@pytest.fixture
def graph_of(tmp_path):
    def build(text, **options):
        file = tmp_path / "p.yaml"
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        options = {"namespace": "lab/r1", "params_file": str(file)} | options
        return assistant_graph(AssistantOptions(**options))

    return build


def values(graph):
    return {node.name: dict(node.parameters) for node in graph.nodes}


def test_the_sample_file_gives_the_defaults(graph_of):
    given = values(graph_of(SAMPLE.read_text(), method="tocc"))
    del given["tocc"]["method"]
    for name, table in {**PARAMETERS, "model": ModelParameters}.items():
        assert given[name]
        assert asdict(table(**given[name])) == asdict(table())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (tocc("hazard: [nuts]"), "p.yaml:3: tocc has no parameter 'hazard'.* nearest is 'hazards'"),
        (tocc("Ask-Below: 0.9", "object: [mug]"), "(?s)'ask_below'.*:4: .*'objects'"),
        (tocc("max_age: 5.0"), r"max_age is a parameter of memory, not of tocc.* /\*\*/memory"),
        (tocc("max_turn: 5"), r"'max_turns', which belongs in /\*\*/memory"),
        (tocc("device: cpu"), "device is a parameter of model"),
        (tocc("hazards:", "  kitchen: [knife]"), "'hazards.kitchen'; the nearest is 'hazards'"),
        (block("/**", "hazzards: [nuts]"), "'hazzards'; the nearest is 'hazards'"),
        (block("/lab/*/*", "use_simtime: true"), "the nearest is 'use_sim_time'"),
        (block("/**", "tocc:", "  hazards: [nuts]"), "hazards is nested under tocc"),
        (block("/**/assistant", "objects: [mug]"), r"/\*\*/assistant .* nearest node is tocc"),
        (block("/**/resolver", "hazards: [nuts]"), r"/\*\*/resolver .* nearest node is tocc"),
        (block("/**/tocc_node", "method: tocc"), "nearest node is tocc"),
        (block("/**/Memroy", "max_age: 5"), "nearest node is memory"),
        (block("/lab/r1", "ask_below: 0.9"), "nearest node is tocc"),
        (block("/**/model", "hazards: [nuts]"), "nearest node is tocc"),
        (block("tocc", "hazards: [nuts]"), "only for the node /tocc.* is /lab/r1/tocc"),
        (block("/tocc", "hazards: [nuts]"), "only for the node /tocc"),
        ("/**/tocc:\n  hazards: [nuts]\n", ":2: 'hazards' must be indented under ros__parameters"),
        ("/**/tocc:\n  ros__parameters:\n  ask_below: 1\n", ":3: 'ask_below' must be indented"),
        ("/**/tocc:\n  ros_parameters:\n    ask_below: 1\n", "with two underscores"),
        ("ros__parameters:\n  ask_below: 1\n", "must be indented under a node's name"),
        ("ask_below: 1\n", "must be indented under ros__parameters, in the block of a node"),
        ("- tocc\n", "must have a block for each node"),
        (tocc("- ask_below: 1"), "must hold lines of 'name: value'"),
        (tocc("hazards: [a]", "hazards: [b]"), ":4: hazards is given twice; see line 3"),
        (tocc("hazards: [a]") + tocc("hazards: [b]"), ":6: hazards is given twice"),
        (tocc("hazards:", "# - knife"), "hazards has no value"),
        (tocc("hazards: null"), "hazards has no value"),
        (tocc("hazards: nuts stairs"), r"spaces and no commas: write \[nuts, stairs\]"),
        (tocc("hazards: [knife pill bleach]"), "put commas between"),
        (tocc("hazards: [nuts, '?']"), "not a word"),
        (tocc("objects: mug sink shelf"), "spaces and no commas"),
        (tocc("objects: [mug sink shelf]"), "put commas between"),
        (tocc("objects: [[mug]]"), "must be a list of words"),
        (tocc("hazards: off"), "must be a list of words"),
        (tocc("ask_below: 0,9"), "ask_below must be a number, not '0,9'"),
        (tocc("ask_below: true"), "ask_below must be a number"),
        (tocc("ask_below: 95"), ":3: ask_below must be from 0 to 1, not 95"),
        (tocc("ask_below: .nan"), "ask_below must be from 0 to 1"),
        (tocc("max_backlog: 2.5"), "must be a whole number"),
        (tocc("max_backlog: 0"), "max_backlog must be at least 1"),
        (tocc(f"max_backlog: {2**63}"), "too large"),
        (tocc("autostart: 1"), "must be true or false"),
        (tocc("use_sim_time: maybe"), "must be true or false"),
        (tocc("method: magic"), ":3: unknown resolver 'magic'"),
        (tocc("vocabulary: nowhere.yaml"), "cannot read the vocabulary nowhere.yaml"),
        (block("/**/memory", "max_turns: 99"), "max_turns may be at most 98"),
        ("/**/tocc:\n\tros__parameters:\n", ":2: bad YAML"),
        (tocc("ask_below:\xa01", "autostart: true"), "has a no-break space"),
        (tocc("objects: [café]").encode("latin-1"), "line 3: not UTF-8"),
        ("a: &a\n  b: *a\n", "nested without end"),
    ],
)
def test_a_fault_is_refused_with_its_cause(graph_of, text, words):
    with pytest.raises(InputError, match=words):
        graph_of(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", {}),
        (block("/**/memory", "# max_turns: 3") + "/**/model:\n" + tocc(), {}),
        (tocc("hazards: knife; pill; pour away"), {"hazards": ("knife", "pill", "pour away")}),
        (tocc("hazards: |", "  nuts", "  stairs"), {"hazards": ("nuts", "stairs")}),
        (tocc("hazards: ['nuts, stairs', no]"), {"hazards": ("nuts", "stairs", "no")}),
        (tocc("hazards: []", 'objects: ""'), {"hazards": (), "objects": ()}),
        (tocc("objects: bread knife"), {"objects": ("bread knife",)}),
        (tocc("question_seconds: 30"), {"question_seconds": 30.0}),
        (tocc("ask_below: 1e-1", "autostart: no"), {"ask_below": 0.1, "autostart": False}),
        ("\ufeff" + tocc("ask_below: 0.5").replace("\n", "\r\n"), {"ask_below": 0.5}),
        (tocc("ask_below: 0.5").encode("utf-16"), {"ask_below": 0.5}),
        (block("/**", "ask_below: 0.5", "max_turns: 5", "device: cpu"), {"ask_below": 0.5}),
        (block("/camera", "method: bilinear", "method: cubic"), {}),
        (block("/memory_monitor", "autostart: true"), {}),
        (block("/safety", "hazards: [cliff]", "rate: 10", "frame: map"), {}),
        (block("/lab/r1/model", "mesh: arm.stl"), {}),
        (block("tocc", "method: tocc") + block("lab/r1/tocc", "ask_below: 1"), {"ask_below": 1.0}),
    ],
)
def test_values_are_read_as_meant(graph_of, text, expected):
    graph = graph_of(text)
    assert (values(graph)["tocc"], graph.notes) == (expected, ())
    assert list(map(type, values(graph)["tocc"].values())) == list(map(type, expected.values()))


def test_the_manuals_files_are_accepted(graph_of):
    listening, managed = re.findall(
        r"(?s)```yaml\n(.*?)```", (ROOT / "docs/operations.md").read_text()
    )
    assert values(graph_of(listening))["memory"] == {"discovery_seconds": 4.0}
    assert values(graph_of(managed)) == {name: {"autostart": False} for name in PARAMETERS}


def test_a_plain_node_name_holds_at_the_root(graph_of):
    graph = graph_of(block("tocc", "hazards: [nuts]"), namespace="")
    assert values(graph)["tocc"] == {"hazards": ("nuts",)}


def test_what_may_be_another_robots_or_programs_is_ignored_with_a_note(graph_of):
    graph = graph_of(block("/lab/r2/tocc", "method: tocc") + block("/**", "max_range: 3.5"))
    assert values(graph) == {"memory": {}, "tocc": {}}
    assert re.search("/lab/r2/tocc.*this node is /lab/r1/tocc.*max_range", " ".join(graph.notes))


def test_the_method_of_a_nested_namespace_starts_the_model_node(graph_of):
    text = yaml.safe_dump({"lab": {"r1": {"tocc": {"ros__parameters": {"method": "tocc"}}}}})
    assert values(graph_of(text + block("/**/model", "device: cpu")))["model"] == {"device": "cpu"}
    with pytest.raises(InputError, match="model has no parameter 'devise'"):
        graph_of(text + block("/**/model", "devise: cpu"))


def test_an_explicit_option_wins(graph_of):
    text = block("/**", "method: bilinear") + tocc("objects: [cup]", "encoder: a", "actions: [go]")
    options = {"objects": "mug", "method": "grounded", "encoder": "b", "actions": "put"}
    assert values(graph_of(text, **options))["tocc"] == options


def test_blocks_reach_a_node_as_they_do_in_rcl(tmp_path):
    names = "/**/tocc /** /* /*/tocc /*/*/tocc /lab/** /lab/*/tocc lab/r1/tocc tocc /lab/r2/tocc"
    lines = "octal: 010", "hex: 0x10", "real: 1e3", "truth: y", "text: '7'", "far: -.inf"
    file = tmp_path / "p.yaml"
    file.write_text(
        "".join(block(n, f"own{i}: 1", f"last: {i}", *lines) for i, n in enumerate(names.split()))
        + "lab:\n  r1:\n    memory:\n      ros__parameters:\n        nested:\n          key: a\n"
        + tocc("late: 1")
    )
    context = rclpy.Context()
    context.init()
    try:
        for full_name in ("/tocc", "/lab/tocc", "/lab/r1/tocc", "/lab/r1/memory"):
            namespace, _, name = full_name.rpartition("/")
            node = rclpy.create_node(
                name,
                namespace=namespace,
                context=context,
                cli_args=["--ros-args", "--params-file", str(file)],
            )
            theirs = {key: given.value for key, given in node._parameter_overrides.items()}
            node.destroy_node()
            reaching = (one for one in read_blocks(file) if one.matches(full_name))
            assert {e.key: e.value for one in reaching for e in one.entries} == theirs
    finally:
        context.shutdown()


@pytest.mark.parametrize(
    ("action", "words"),
    [
        ("pickup", "did you mean 'pick_up'"),
        ("switch-on", "did you mean 'switch_on'"),
        ("swich_off", "did you mean 'switch_off'"),
        ("Bring", "did you mean 'bring'"),
        ("opne", "did you mean 'open'"),
        ("Water", "a verb in lower case"),
    ],
)
def test_a_misspelt_action_is_refused(action, words):
    with pytest.raises(InputError, match=words):
        assistant_graph(AssistantOptions(actions=f"put,{action}"))


def test_a_verb_near_an_action_is_no_misspelling():
    verbs = ("pick_up", "water", "cook", "clear", "wring", "fold", "wipe_down")
    assert ToccParameters(actions=",".join(verbs)).actions == verbs


@pytest.mark.parametrize("other", ["max_range", "max_rate", "max", "", "age_max"])
def test_two_typos_make_another_name(other):
    assert not is_misspelling(other, "max_age")


def test_the_bridges_are_started_and_their_blocks_checked(graph_of):
    graph = graph_of(block("/**/hri", "grace_seconds: 2"), bridges="hri, detections")
    assert list(values(graph)) == ["memory", "tocc", "hri", "detections"]
    assert values(graph)["hri"] == {"grace_seconds": 2.0}
    with pytest.raises(InputError, match="the nearest is 'min_score'"):
        graph_of(block("/**/detections", "minscore: 0.2"), bridges="detections")
    with pytest.raises(InputError, match="unknown bridge 'lidar'; choose from detections, hri"):
        graph_of("", bridges="lidar")


def test_bridges_that_are_not_installed_are_refused(graph_of, monkeypatch):
    monkeypatch.setattr(assistant, "find_spec", lambda _: None)
    assert list(values(graph_of(block("/**/hri", "voices: [a]")))) == ["memory", "tocc"]
    with pytest.raises(InputError, match="rei_bridges package, which is not installed"):
        graph_of("", bridges="hri")
