"""Every name, flag, topic and parameter that release 7707a0d offered is still there."""

import json
import shlex

import pytest

import public_api
from harness import ROOT
from rei_tocc.assistant import AssistantOptions, assistant_graph

RELEASE = ROOT / "tests/fixtures/release-7707a0d"
API = json.loads((RELEASE / "api.json").read_text())


def accepts_the_same_calls(old, new):
    """Tells whether every call that fitted the arguments `old` also fits `new`."""
    optional = {name.strip("*=") for name in new if name.endswith("=")}
    old_names, new_names = ([name.strip("*=") for name in names] for names in (old, new))
    old_order, new_order = ([n.strip("=") for n in names if n[0] != "*"] for names in (old, new))
    was_required = {name.strip("*") for name in old if not name.endswith("=")}
    return (
        new_order[: len(old_order)] == old_order
        and set(old_names) <= set(new_names)
        and set(new_names) - optional <= was_required
    )


@pytest.mark.parametrize(
    ("new", "accepted"),
    [("a b= c= *k=", True), ("a= b= k=", True), ("b= a= *k=", False), ("a b *k=", False),
     ("a b=", False), ("a b= *c *k=", False), ("a *b= *k=", False)],
)  # fmt: skip
def test_the_comparison_of_arguments_notices_a_break(new, accepted):
    assert accepts_the_same_calls(["a", "b=", "*k="], new.split()) == accepted


def test_every_released_name_imports_and_takes_the_same_arguments():
    today = public_api.offered_names()
    assert sorted(set(API["names"]) - set(today)) == []
    changed = {
        name: today[name]
        for name, old in API["names"].items()
        if old is not None
        and (today[name] is None or not accepts_the_same_calls(old.split(), today[name]))
    }
    assert changed == {}


def test_every_released_command_takes_every_released_flag():
    parser = public_api.command_parser()
    for line in API["command_lines"]:
        assert callable(parser.parse_args(shlex.split(line)).command), line


def test_every_released_topic_keeps_its_type():
    assert API["topics"].items() <= public_api.topic_types().items()


def test_the_released_parameter_file_is_accepted_and_applied():
    options = AssistantOptions(params_file=str(RELEASE / "assistant.yaml"), method="tocc")
    nodes = {node.name: node.parameters for node in assistant_graph(options).nodes}
    assert (nodes["tocc"]["max_backlog"], nodes["memory"]["max_turns"]) == (8, 30)
    assert nodes["model"]["request_timeout"] == 120.0
