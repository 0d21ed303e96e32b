"""The back end for URLs: its transport and its faults, against a stand-in."""

import json
import logging
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from harness import messages, rei, verdicts, wait_for, write_episodes
from model_server import ModelServer
from rei_bench.report import summarise
from rei_core import BadAnswerError, InfrastructureError, InputError, NoAnswerError
from rei_lm import Message, Prompt, load_model
from rei_lm.remote.throttle import Throttle
from scripted import PLAN

KEY = "sk-0123456789abcdef"
HELLO = Prompt((Message("user", "Hello."),))
OPTIONS = [" find the mug\n", " done"]


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("REI_API_KEY", KEY)
    started = ModelServer()
    yield started
    started.close()


@pytest.fixture
def pauses(monkeypatch):
    """The pauses between retries, which are noted and not taken."""
    noted = []
    clock = SimpleNamespace(**vars(time))
    clock.sleep, clock.monotonic = noted.append, lambda: time.monotonic() + sum(noted)
    monkeypatch.setattr("openai._base_client.time", clock)
    monkeypatch.setattr("rei_lm.remote.throttle.time", clock)
    return noted


def test_passing_faults_are_retried_after_the_pause_asked_for(server, pauses):
    model = load_model(server.url)
    server.faults = [(429, {"Retry-After": "7"}), (503, {"Retry-After": "9999"}), "hang up"]
    assert model.generate(HELLO, 5).text == "Hello."
    assert pauses[:2] == [7, 60]
    assert server.requests[-1][0] == f"Bearer {KEY}"


@pytest.mark.parametrize(
    ("faults", "words", "requests_made"),
    [
        ([(500, {})] * 9, "answered 500", 5),
        ([(501, {})], "answered 501", 1),
        ([(401, {})], "the key is read from REI_API_KEY", 1),
        ([(307, {"Location": "/elsewhere"})], "answered 307", 1),
        (["hang"] * 9, "no reply in 0.3 s", 2),
        (["trickle"], "no whole reply", 1),
        (["nonsense"], "sent no chat completion", 1),
    ],
)
def test_lasting_faults_end_in_an_error_without_the_key(
    server, pauses, faults, words, requests_made
):
    model = load_model(server.url, timeout=0.3)
    server.faults, server.requests = faults, []
    with pytest.raises(InfrastructureError, match=words) as caught:
        model.generate(HELLO, 5)
    assert len(server.requests) == requests_made
    assert KEY not in str(caught.value)


def test_a_prompt_that_is_too_long_is_the_methods_own_failure(server):
    model = load_model(server.url)
    server.reply = lambda _: (400, {"error": {"code": "context_length_exceeded"}})
    with pytest.raises(NoAnswerError, match="too long"):
        model.generate(HELLO, 5)


def test_what_cannot_work_is_refused_at_the_start(server, pauses):
    server.models = ["a", "b"]
    with pytest.raises(InputError, match="offers 2 models, such as a, b; name one"):
        load_model(server.url)
    for url in (f"http://me:{KEY}@127.0.0.1/v1", f"{server.url}?key={KEY}"):
        with pytest.raises(InputError, match="put the key in the environment") as caught:
            load_model(url)
        assert KEY not in str(caught.value)
    server.close()
    with pytest.raises(InputError, match=r"cannot reach .*refused"):
        load_model(server.url, name="a")


def test_a_server_with_schemas_only_and_newer_field_names(server):
    def reply(body):
        if (
            "max_tokens" in body
            or {"grammar", "structured_outputs", "guided_grammar"} & body.keys()
        ):
            return 400, {"error": "unknown field"}
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        return json.dumps({"next": schema["properties"]["next"]["enum"][-1]}) if schema else "Hi."

    server.reply = reply
    model = load_model(server.url.removesuffix("/v1"))
    assert (model.facts["chooses_by"], model.facts["grammars"]) == ("json_schema", "none")
    assert model.choose(HELLO, OPTIONS, [0, 0]).index == 1


def test_a_server_that_constrains_nothing(server):
    model = load_model(server.url)
    assert model.facts["chooses_by"] == "text"
    with pytest.raises(BadAnswerError, match="none of the options"):
        model.choose(HELLO, OPTIONS, [0, 0])
    server.reply = lambda _: "1. Find the mug.\n2. And so on"
    assert model.choose(HELLO, OPTIONS, [0, 0]).index == 0


def test_a_run_counts_bad_answers_notices_a_dead_server_and_never_holds_the_key(server, tmp_path):
    script = ["Let me think.", *PLAN]

    def reply(body):
        if "Task:" not in json.dumps(body):
            return "Hello."
        return script.pop(0) if script else (401, {"error": f"{KEY} is not valid"})

    server.reply, run = reply, tmp_path / "run"
    dataset = write_episodes(tmp_path / "e", *["Shelve the mug."] * 8)
    result = rei(
        "eval", "--dataset", dataset, "--method", "none", "--model", server.url, "--out", run
    )
    assert (result.returncode, verdicts(run)) == (1, ["success"] + ["infrastructure_error"] * 5)
    summary = summarise(run)
    assert (summary["total"]["bad_answers"], summary["manifest"]["model"]["chooses_by"]) == (
        1,
        "text",
    )
    stored = [
        messages(run, topic)
        for topic in ("manifest", "model_call", "plan_result", "episode_outcome")
    ]
    assert "[key] is not valid" in repr(stored)
    assert KEY not in repr(stored) + result.stdout + result.stderr


def test_an_account_without_credit_is_not_retried(server, pauses):
    model = load_model(server.url)
    server.reply, server.requests = lambda _: (429, {"error": {"code": "insufficient_quota"}}), []
    with pytest.raises(InfrastructureError, match="insufficient_quota"):
        model.generate(HELLO, 5)
    assert (len(server.requests), pauses) == (1, [])


@pytest.mark.parametrize("status", [200, 500])
def test_a_huge_reply_is_dropped(server, status):
    model = load_model(server.url)
    server.reply, server.requests = lambda _: (status, "x" * 9 * 2**20), []
    with pytest.raises(InfrastructureError, match="sent over 8388608 bytes"):
        model.generate(HELLO, 5)
    assert len(server.requests) == 1


def test_the_key_is_in_no_log_and_no_other_is_sent(server, pauses, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG)
    model = load_model(server.url)
    server.faults = [(500, {})]
    assert model.generate(HELLO, 5).text == "Hello."
    assert "Retrying" in caplog.text
    assert KEY not in caplog.text
    monkeypatch.delenv("REI_API_KEY")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setenv("OPENAI_ADMIN_KEY", KEY)
    load_model(server.url)
    assert server.requests[-1][0] is None


def test_a_deadline_bounds_a_call_with_its_retries(server):
    model = load_model(server.url, deadline=0.5)
    server.faults = [(503, {"Retry-After": "60"})] * 9
    with pytest.raises(InfrastructureError, match="by the call's deadline"):
        model.generate(HELLO, 5)


def test_a_429_holds_back_other_calls_too(server):
    model = load_model(server.url, deadline=1.0)
    server.faults, server.requests = [(429, {"Retry-After": "60"})], []
    while not server.requests or server.faults:
        with pytest.raises(InfrastructureError, match="deadline"):
            model.generate(HELLO, 5)
    with pytest.raises(InfrastructureError, match="deadline"):
        model.generate(Prompt((Message("user", "Another call."),)), 5)
    assert len(server.requests) == 1


def test_after_a_429_fewer_requests_are_in_flight_until_they_succeed():
    throttle, looks, entered = Throttle(), [], threading.Event()
    with throttle.turn(bool), throttle.turn(bool):
        throttle.slow_down(0)

    def second():
        with throttle.turn(lambda: looks.append(1)):
            entered.set()

    with throttle.turn(bool):
        threading.Thread(target=second, daemon=True).start()
        wait_for(lambda: len(looks) > 1)
        assert not entered.is_set()
        throttle.speed_up()
        wait_for(entered.is_set)


def test_calls_from_several_threads_are_in_flight_together(server):
    model, together = load_model(server.url), threading.Barrier(16, timeout=60)

    def echo(body):
        together.wait()
        return body["messages"][-1]["content"]

    server.reply, texts = echo, [f"call {number}" for number in range(16)]
    with ThreadPoolExecutor(16) as pool:
        replies = pool.map(lambda t: model.generate(Prompt((Message("user", t),)), 5).text, texts)
        assert list(replies) == texts


def test_the_client_is_imported_late_and_its_absence_says_what_to_install(server):
    program = (
        "import sys, rei_lm; assert not {'openai', 'httpx2', 'torch'} & sys.modules.keys();"
        f"sys.modules['openai'] = None; rei_lm.load_model({server.url!r})"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "InputError: this model needs openai: pip install openai" in result.stderr
