"""The back end for URLs: its faults against a stand-in, and a real llama-server."""

import json
import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
import requests
import urllib3.util.retry

from harness import messages, rei, verdicts, wait_for, write_episodes
from model_server import ModelServer
from rei_bench.report import summarise
from rei_core import BadAnswerError, InfrastructureError, InputError, NoAnswerError
from rei_lm import Message, Prompt, load_model
from rei_lm.grammar import grammar_of, one_of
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
    clock = type("Clock", (), {"sleep": noted.append, "time": urllib3.util.retry.time.time})
    monkeypatch.setattr(urllib3.util.retry, "time", clock)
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


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    if not (program := shutil.which("llama-server")):
        pytest.skip("needs llama.cpp's llama-server")
    from huggingface_hub import snapshot_download

    from to_gguf import convert

    weights = tmp_path_factory.mktemp("llama") / "smol.gguf"
    wanted = ["*.json", "model.safetensors"]
    convert(
        Path(snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=wanted)),
        weights,
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program, "-m", weights, "--host", "127.0.0.1", "--port", str(port), "--api-key", KEY]
    # ROS's libraries must not take the place of the program's own.
    environment = {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"}
    with subprocess.Popen(
        [*command, "-c", "4096", "-t", "1", "-np", "1"], env=environment
    ) as process:

        def is_up():
            assert process.poll() is None
            try:
                return requests.get(f"http://127.0.0.1:{port}/health", timeout=5).ok
            except requests.ConnectionError:
                return False

        try:
            wait_for(is_up)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def test_llama_server_holds_to_a_grammar_and_wants_its_key(llama, monkeypatch):
    monkeypatch.setenv("REI_API_KEY", "another-key")
    with pytest.raises(InputError, match="answered 401"):
        load_model(llama)
    monkeypatch.setenv("REI_API_KEY", KEY)
    model, asked = load_model(llama), Prompt((Message("user", "What is the capital of France?"),))
    assert model.facts["chooses_by"] == "grammar"
    assert "Paris" in model.generate(asked, 12).text
    assert model.generate(asked, 12, grammar=grammar_of(one_of(["Lyon", "Nice"]))).text in (
        "Lyon",
        "Nice",
    )
    with pytest.raises(NoAnswerError, match="too long"):
        model.generate(Prompt((Message("user", "word " * 5000),)), 1)


@pytest.mark.parametrize(("planner", "method"), [("hpe", "tocc"), ("llmp", "none")])
def test_llama_server_drives_a_run(llama, monkeypatch, tmp_path, planner, method):
    monkeypatch.setenv("REI_API_KEY", KEY)
    dataset, run = write_episodes(tmp_path / "e", "Put the mug on the shelf."), tmp_path / "run"
    options = ("--planner", planner, "--method", method, "--model", llama, "--max-calls", 3)
    result = rei("eval", "--dataset", dataset, *options, "--out", run)
    assert result.returncode == 0, result.stderr
    (outcome,) = messages(run, "episode_outcome")
    assert (outcome.verdict != "infrastructure_error", outcome.steps > 0) == (True, True)
    assert outcome.usage.completion_tokens > 0
    assert "chooses by: grammar" in result.stdout
