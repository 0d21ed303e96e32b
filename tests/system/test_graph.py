"""The real nodes, each in a process of its own, over DDS."""

import json
import re
from collections import Counter

import pytest

from harness import (
    MUG_TO_SHELF,
    ROOM,
    messages,
    records,
    rei,
    run_scripted,
    verdicts,
    write_episodes,
)
from rei_bench.bag import read_topics
from rei_bench.report import summarise
from scripted import REWRITE

TALK = ["Zanzibar coffee is lovely in my favourite beaker.", "Kindly relocate that vessel."]


def prompts(run, caller):
    calls = (call.prompt for call in messages(run, "model_call") if call.caller == caller)
    return ["\n".join([*(m.content for m in p.messages), p.reply_start]) for p in calls]


def test_with_tocc_no_original_turn_is_in_the_planners_prompt(tmp_path):
    run = tmp_path / "run"
    assert run_scripted(dataset=write_episodes(tmp_path / "e", TALK), out=str(run)) == 0
    assert verdicts(run) == ["success"]
    (rewriting,) = prompts(run, "tocc")
    assert all(turn in rewriting for turn in TALK)
    planning = prompts(run, "planner")
    assert len(planning) == 5
    for prompt in planning:
        assert REWRITE in prompt
        assert not re.search("Zanzibar|beaker|relocate|vessel", prompt)


@pytest.mark.parametrize("method", ["tocc", "none", "no-context", "grounded"])
def test_nothing_that_resolver_or_planner_hears_depends_on_the_goal(tmp_path, method):
    def received(name, goal):
        dataset, run = (
            write_episodes(
                tmp_path / f"{name}.jsonl", [TALK[0], "Put my mug on the shelf."], goal=goal
            ),
            tmp_path / name,
        )
        assert run_scripted(dataset=dataset, planner="saycan", method=method, out=str(run)) == 0
        assert all((TALK[0] in prompt) == (method == "none") for prompt in prompts(run, "planner"))
        incidental = r"\b(sec|nanosec|seconds)=[\d.e-]+|[0-9a-f]{32}"
        texts = [
            re.sub(incidental, "", repr(message))
            for topic, message in read_topics(run)
            if topic not in ("manifest", "episode_outcome")
        ]
        return verdicts(run), sorted(texts)

    one = received("one", MUG_TO_SHELF)
    other = received("other", {"task_type": "place", "target": "Book", "destination": "Bed"})
    assert (one[0], other[0]) == (["success"], ["object_omission"])
    assert one[1] == other[1]
    assert len(one[1]) > 15


def digest(run):
    """Each episode's outcome, with how much of it was in the bag by then."""
    seen, found = Counter(), []
    for topic, message in read_topics(run):
        seen[topic] += 1
        if topic == "episode_outcome":
            found.append((message.verdict, message.steps, dict(seen)))
    return found


@pytest.fixture(scope="module")
def undelayed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undelayed")
    dataset = write_episodes(folder / "e", TALK, "mumble", TALK)
    assert run_scripted(dataset=dataset, out=str(folder / "run")) == 0
    assert verdicts(folder / "run") == ["success", "object_omission", "success"]
    return dataset, digest(folder / "run")


@pytest.mark.parametrize(
    "delayed",
    [
        ("utterance", ["memory"]),
        ("pending_turn", ["tocc"]),
        ("resolved_instruction", ["planner"]),
        ("scene", ["planner"]),
        *((name, ["bench"]) for name in ("scene", "dialogue_context", "pending_turn")),
        *((name, ["bench"]) for name in ("resolution", "resolved_instruction", "model_call")),
        *((name, ["bench"]) for name in ("skill_result", "plan_result")),
    ],
    ids=str,
)
def test_delaying_a_topic_changes_no_outcome(tmp_path, undelayed, delayed):
    dataset, expected = undelayed
    assert run_scripted(delayed, dataset=dataset, out=str(tmp_path)) == 0
    assert digest(tmp_path) == expected


def test_a_resolver_that_fails_is_told_from_one_that_breaks(tmp_path):
    dataset, run = write_episodes(tmp_path / "e", "mumble", "explode", TALK), tmp_path / "run"
    assert run_scripted(dataset=dataset, out=str(run)) == 0
    assert verdicts(run) == ["object_omission", "infrastructure_error", "success"]
    assert "MemoryError: on purpose" in messages(run, "episode_outcome")[1].detail


def test_crashes_and_deadlines_stay_in_the_denominator(tmp_path):
    dataset = write_episodes(tmp_path / "e", "crash", "work", "dawdle", "work", "stop short")
    run = tmp_path / "run"
    assert (
        run_scripted(dataset=dataset, planner="moody", method="none", timeout=4, out=str(run)) == 0
    )
    assert verdicts(run) == ["infrastructure_error", "success"] * 2 + ["execution_error"]
    assert messages(run, "plan_result")[2].status == "cancelled"
    row = summarise(run)["conditions"]["standard-mixed"]
    assert (row["episodes"], row["success"], row["infrastructure_error"]) == (5, 2, 2)


def test_saying_done_succeeds_only_where_the_goal_holds_at_the_start(tmp_path):
    assert run_scripted(planner="done", method="none", limit=6, out=str(tmp_path / "a")) == 0
    assert verdicts(tmp_path / "a") == ["object_omission"] * 54
    dataset = write_episodes(tmp_path / "e", "Go.", goal=MUG_TO_SHELF | {"destination": "Desk"})
    assert (
        run_scripted(dataset=dataset, planner="done", method="none", out=str(tmp_path / "b")) == 0
    )
    summary = summarise(tmp_path / "b")
    assert (summary["total"]["success"], summary["held_at_start"]) == (1, ["t0"])


def test_a_real_transformer_drives_saycan(tmp_path, tiny_model):
    run = tmp_path / 'a "run": #1 é'
    result = rei(
        *("eval", "--method", "none", "--model", tiny_model, "--no-affordances"),
        *("--limit", 1, "--conditions", "standard-mixed,short-implicit", "--out", run),
    )
    assert result.returncode == 0, result.stderr
    assert "infrastructure_error" not in verdicts(run)
    first, *later = messages(run, "model_call")
    assert first.usage.cached_tokens == 0
    assert min(call.usage.cached_tokens for call in later) > 200


def test_the_oracle_solves_rei_bench(tmp_path, rei_bench_checkout):
    result = rei(
        *("eval", "--dataset", rei_bench_checkout, "--planner", "oracle"),
        *("--limit", 60, "--conditions", "noised-mixed", "--out", tmp_path),
    )
    assert result.returncode == 0, result.stderr
    assert verdicts(tmp_path) == ["success"] * 60
    for turn in messages(tmp_path, "utterance"):
        assert re.fullmatch(r"trial_T[\d_]+/\d+/noised-mixed", turn.conversation)


def test_the_default_run_needs_no_language_model(tmp_path, grounded):
    result = rei("eval", "--conditions", "standard-explicit", "--out", tmp_path)
    assert "planner: symbolic, method: grounded, simulator" in result.stdout, result.stderr
    assert "goal correct" in result.stdout
    assert verdicts(tmp_path).count("success") >= 10
    assert messages(tmp_path, "model_call") == []


TWINS = [
    *ROOM[:3],
    *({"type": f"{c} jug", "pickupable": True, "in": "Desk"} for c in ("red", "tin")),
]


@pytest.mark.parametrize(
    "delayed", [None, ("clarification", ["memory"]), ("scene", ["tocc"])], ids=str
)
def test_with_ask_one_question_settles_what_a_guess_cannot(tmp_path, grounded, delayed):
    found = []
    for name in ("red jug", "tin jug"):
        found += records("Put the jug on the shelf.", goal=MUG_TO_SHELF | {"target": name})[2:]
        found[-2]["id"] = found[-1]["task"] = f"task {len(found)}"
    found = [*records("Stop it, please!", objects=TWINS), *found]
    (tmp_path / "e").write_text("\n".join(map(json.dumps, found)).replace('"Mug"', '"red jug"'))

    def total(ask):
        run = tmp_path / f"ask-{ask}"
        options = {"dataset": str(tmp_path / "e"), "method": "grounded", "out": str(run)}
        assert run_scripted(delayed, ask=ask, **options) == 0
        row = summarise(run)["total"]
        assert len(messages(run, "clarification")) == row["asked"]
        assert len(messages(run, "cancel")) == 1
        return row["success"], row["goal_correct"], row["asked"], row["infrastructure_error"]

    assert total(True) == (2, 2, 2, 0)
    if not delayed:
        assert total(False) == (1, 1, 0, 0)
