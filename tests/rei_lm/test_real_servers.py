"""The back end for URLs against real llama-server and Ollama, where they are installed.

Both serve SmolLM2-135M, which they take for a reasoning model if its template opens <think>.
"""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests

from harness import messages, rei, wait_for, write_episodes
from rei_core import InputError, NoAnswerError
from rei_lm import Decoding, Message, Prompt, load_model
from rei_lm.text.grammar import grammar_of, one_of

KEY = "sk-0123456789abcdef"
CAPITAL = Prompt((Message("user", "What is the capital of France?"),))
JINJA = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n"
    "{% if m.reasoning_content %}<think>{{ m.reasoning_content }}</think>{% endif %}"
    "{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n<think>\n"
    "{% if enable_thinking is defined and not enable_thinking %}"
    "{{ '\\n</think>\\n\\n' }}{% endif %}{% endif %}"
)
GO_MESSAGES = (
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n%s{{ .Content }}<|im_end|>\n{{ end }}"
    "<|im_start|>assistant\n"
)
GO_TEMPLATES = {
    "plain": GO_MESSAGES % "",
    "thinking": GO_MESSAGES % "{{ if .Thinking }}<think>{{ .Thinking }}</think>{{ end }}"
    + "<think>\n{{ if and .IsThinkSet (not .Think) }}\n</think>\n\n{{ end }}",
}


def installed(name):
    return shutil.which(name) or pytest.skip(f"needs {name}")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def environment(**more):
    """ROS's libraries must not take the place of the program's own."""
    return {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"} | more


@contextmanager
def serving(command, health, env):
    with subprocess.Popen(command, env=env) as process:

        def is_up():
            assert process.poll() is None
            try:
                return requests.get(health, timeout=30).ok
            except requests.ConnectionError:
                return False

        try:
            wait_for(is_up)
            yield
        finally:
            process.terminate()  # Ollama then ends the process that runs its model.
            try:
                process.wait(20)
            finally:
                process.kill()


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    if not (shutil.which("llama-server") or shutil.which("ollama")):
        pytest.skip("needs llama-server or ollama")
    from huggingface_hub import snapshot_download

    from to_gguf import convert

    path, wanted = tmp_path_factory.mktemp("gguf") / "smol.gguf", ["*.json", "model.safetensors"]
    convert(
        Path(snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=wanted)), path
    )
    return path


@contextmanager
def llama_server(weights, *options):
    port = str(free_port())
    command = [installed("llama-server"), "-m", weights, "--host", "127.0.0.1", "--port", port]
    command += ["-c", "4096", "-t", "1", "-np", "1", *options]
    with serving(command, f"http://127.0.0.1:{port}/health", environment()):
        yield f"http://127.0.0.1:{port}/v1"


@pytest.fixture(scope="module")
def llama(weights):
    with llama_server(weights, "--api-key", KEY) as url:
        yield url


@pytest.fixture(scope="module")
def ollama(weights, tmp_path_factory):
    program, home = installed("ollama"), tmp_path_factory.mktemp("ollama")
    host = f"127.0.0.1:{free_port()}"
    env = environment(HOME=str(home), OLLAMA_HOST=host, OLLAMA_NO_CLOUD="1")
    env["OLLAMA_MODELS"] = str(home / "models")
    with serving([program, "serve"], f"http://{host}", env):
        for name, template in GO_TEMPLATES.items():
            (home / name).write_text(
                f'FROM {weights}\nTEMPLATE """{template}"""\n'
                "PARAMETER num_ctx 512\nPARAMETER num_thread 1\n"
            )
            subprocess.run([program, "create", name, "-f", home / name], env=env, check=True)
        yield f"http://{host}/v1"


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


def test_llama_server_with_a_thinking_template(weights):
    with llama_server(weights, "--jinja", "--chat-template", JINJA) as url:
        model = load_model(url)
        assert (model.facts["thinks"], model.facts["chooses_by"]) == ("false", "grammar")
        assert model.choose(CAPITAL, ["Paris", "zq7 vex"], [0, 0]).index == 0
        # This model never closes the block, so all that it writes is thinking.
        with pytest.raises(InputError, match="no usable answer"):
            load_model(url, decoding=Decoding(thinking="on", thinking_tokens=1))


def test_ollama_obeys_a_schema_and_is_not_left_to_shorten_a_prompt(ollama):
    model = load_model(ollama, name="plain")
    assert model.facts["chooses_by"] == "json_schema"
    assert "Paris" in model.generate(CAPITAL, 12).text
    earlier = Message("user", "word " * 600), Message("assistant", "Noted.")
    with pytest.raises(NoAnswerError, match=r"too long.*OLLAMA_CONTEXT_LENGTH"):
        model.generate(Prompt((*earlier, *CAPITAL.messages)), 1)


def test_ollama_with_a_thinking_template(ollama):
    model = load_model(ollama, name="thinking")
    assert model.facts["thinks"] == "false"
    assert model.generate(CAPITAL, 8).text
    with pytest.raises(InputError, match="no usable answer"):
        load_model(ollama, name="thinking", decoding=Decoding(thinking="on", thinking_tokens=1))
