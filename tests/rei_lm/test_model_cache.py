"""The folder of replies."""

import itertools
import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import messages, rei, write_episodes
from model_server import ModelServer, refusal
from rei_bench.report import summarise
from rei_core import BadAnswerError, InfrastructureError, InputError, NoAnswerError
from rei_lm import Decoding, Message, Prompt, load_model
from scripted import PLAN, REWRITE

KEY = "sk-0123456789abcdef"
HELLO = Prompt((Message("user", "Hello."),))


@pytest.fixture
def server(monkeypatch):
    """No two of its replies are the same."""
    monkeypatch.setenv("REI_API_KEY", KEY)
    numbers = itertools.count()
    started = ModelServer(lambda _: f"Reply {next(numbers)}.")
    yield started
    started.close()


@pytest.fixture
def load(server, tmp_path):
    return lambda **more: load_model(server.url, cache=str(tmp_path / "cache"), **more)


def files(tmp_path):
    return [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_a_reply_is_kept_and_counted_apart(load, server):
    first, model = load().generate(HELLO, 5), load(timeout=9, decoding=Decoding(seed=5))
    server.requests = []
    again = model.generate(Prompt(HELLO.messages, cache_key="other"), 5)
    assert (again.text, server.requests) == (first.text, [])
    assert (first.usage.cached_calls, first.usage.seconds > 0) == (0, True)
    assert (again.usage.cached_calls, again.usage.seconds) == (1, 0)
    assert again.usage.completion_tokens == first.usage.completion_tokens


def test_all_that_decides_a_reply_is_in_the_key(load, server):
    model = load()
    calls = [
        (HELLO, 5),
        (HELLO, 6),
        (HELLO, 5, ["!"]),
        (HELLO, 5, [], 'root ::= "a"'),
        (Prompt(HELLO.messages, "Well,"), 5),
        (Prompt((Message("system", "Hello."),)), 5),
    ]
    replies = [model.generate(*call) for call in calls]
    settings = [
        {"temperature": 1.0},
        {"temperature": 1.0, "seed": 1},
        {"thinking": "on"},
        {"server_options": '{"top_k": 1}'},
    ]
    replies += [load(decoding=Decoding(**one)).generate(HELLO, 5) for one in settings]
    replies.append(load(name="another").generate(HELLO, 5))
    server.pages["/v1/models"] = {"data": [{"id": "only", "root": "other/weights"}]}
    replies.append(load().generate(HELLO, 5))
    assert len({reply.text for reply in replies}) == len(replies)


def test_the_models_failures_are_kept_but_not_the_servers_and_never_the_key(load, server, tmp_path):
    model = load()
    server.reply = lambda _: refusal("down", 404)
    with pytest.raises(InfrastructureError):
        model.generate(HELLO, 5)
    assert files(tmp_path) == []
    for reply in (lambda _: f"Your key is {KEY}.", None):
        server.reply = reply
        with pytest.raises(BadAnswerError, match="Your key is"):
            model.choose(HELLO, ["a", "b"], [0, 0])
    for reply in (lambda _: refusal(f"context length exceeded for {KEY}"), None):
        server.reply = reply
        with pytest.raises(NoAnswerError, match="too long"):
            model.generate(HELLO, 5)
    assert [KEY in path.read_text() for path in files(tmp_path)] == [False, False]


@pytest.mark.parametrize(
    "damage", [lambda text: text[:20], lambda text: text.replace("Reply", "Other"), lambda _: "[]"]
)
def test_a_damaged_entry_is_asked_for_again_and_mended(load, tmp_path, damage):
    model = load()
    model.generate(HELLO, 5)
    (path,) = files(tmp_path)
    path.write_text(damage(path.read_text()))
    fresh, again = model.generate(HELLO, 5), model.generate(HELLO, 5)
    assert (fresh.usage.cached_calls, again.usage.cached_calls, again.text) == (0, 1, fresh.text)


def test_callers_that_miss_at_once_go_on_with_the_same_reply(load, server, tmp_path):
    models, together, numbered = [load() for _ in range(4)], threading.Barrier(4), server.reply
    server.reply = lambda body: (together.wait(60), numbered(body))[1]
    with ThreadPoolExecutor(4) as pool:
        texts = set(pool.map(lambda model: model.generate(HELLO, 5).text, models))
    assert (texts, len(files(tmp_path))) == ({models[0].generate(HELLO, 5).text}, 1)


def test_a_folder_that_cannot_be_written(load, tmp_path, caplog):
    model = load()
    (tmp_path / "cache").rmdir()
    (tmp_path / "cache").touch()
    assert model.generate(HELLO, 5).text.startswith("Reply")
    assert "cannot add to the cache" in caplog.text
    with pytest.raises(InputError, match="cannot keep a cache in"):
        load()


def test_a_local_models_choices_are_kept_until_its_files_change(tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "model")

    def choose(weights):
        return load_model(str(folder), cache=str(tmp_path / "cache")).choose(
            HELLO, ["a", "b c"], weights
        )

    first, again = choose([0, 0]), choose([0.0, 0.0])
    assert (again.usage.cached_calls, again.log_likelihoods) == (1, first.log_likelihoods)
    assert choose([0, 1]).usage.cached_calls == 0
    with (folder / "config.json").open("a") as file:
        file.write("\n")
    assert choose([0, 0]).usage.cached_calls == 0


def test_a_run_again_makes_no_episodes_call_and_gives_the_same_outcomes(server, tmp_path):
    script = ["Let me see.", *PLAN]

    def reply(body):
        return script.pop(0) if "Task:" in json.dumps(body) else REWRITE

    server.reply, dataset = reply, write_episodes(tmp_path / "e", "Shelve it.", "Put it away.")
    options = ("--dataset", dataset, "--method", "tocc", "--model", server.url)
    outcomes = []
    for run in (tmp_path / "first", tmp_path / "again"):
        server.requests = []
        result = rei("eval", *options, "--cache", tmp_path / "cache", "--out", run)
        assert result.returncode == 0, result.stderr
        played = messages(run, "episode_outcome")
        outcomes.append([(o.verdict, o.instruction, o.steps, o.bad_answers) for o in played])
    assert outcomes[0] == outcomes[1] == [("success", REWRITE, 4, 1)] * 2
    assert all("Say hello" in json.dumps(body) for _, body in server.requests)
    first, again = summarise(tmp_path / "first"), summarise(tmp_path / "again")
    # The two rewrites are the same, so the first run already had the second plan from the cache.
    assert (first["total"]["cached_calls"], again["total"]["cached_calls"]) == (6, 14)
    assert (
        first["costs"]["seconds"]["mean"]
        == messages(tmp_path / "first", "episode_outcome")[0].seconds
    )
    assert "seconds" not in again["costs"]
    assert "14 of 14 model calls were answered from the cache" in result.stdout
    assert rei("eval", "--resume", "--cache", tmp_path / "other", "--out", run).returncode == 0
