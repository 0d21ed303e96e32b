"""Stand-ins that behave as the real services do: thinking, refusing, scoring and truncating."""

import json
import math
import random
import re
import shutil

import pytest

from harness import ROOT, messages, rei, write_episodes
from model_server import ModelServer, completion, refusal
from rei_bench.report import summarise
from rei_bench.run.options import EvalOptions
from rei_core import BadAnswerError, Dialogue, InputError, NoAnswerError, Speaker, Turn
from rei_lm import CappedModel, Caps, Decoding, Message, Prompt, load_model
from rei_planner import request_from
from rei_planner.prompting.answer_formats import numbered_lines
from rei_tocc.protocol import Settings
from rei_tocc.rewrite import RewriteResolver
from scripted import PLAN, REWRITE

ASKED = Prompt((Message("system", "Be kind."), Message("user", "Hello.")))
DIALOGUE = Dialogue((), Turn(Speaker.HUMAN, "Put it away."))
ANSWER = f"Instruction: {REWRITE}"
THOUGHT = "Instruction: what could it be?\n" + "Hmm. " * 50


@pytest.fixture
def server():
    started = ModelServer()
    yield started
    started.close()


def rewritten(model):
    return RewriteResolver(Settings(model=model)).resolve(DIALOGUE).instruction.text


def last_request(server):
    return server.requests[-1][1]


def thinker(style, is_off=lambda body: False, answer=lambda body: ANSWER):
    """Replies as a model that needs 300 tokens to think."""

    def reply(body):
        if is_off(body):
            return answer(body)
        whole = body.get("max_tokens", body.get("max_completion_tokens")) > 300
        text, finish = (answer(body), "stop") if whole else ("", "length")
        usage = {"usage": {"prompt_tokens": 9, "completion_tokens": 300}}
        if style in ("reasoning", "reasoning_content"):
            return completion(text, finish, usage, **{style: THOUGHT})
        if style == "hidden":
            usage["usage"]["completion_tokens_details"] = {"reasoning_tokens": 290}
            spent = (
                "Could not finish the message because max_tokens or model output limit was reached."
            )
            return completion(text, finish, usage) if whole else refusal(spent)
        opening = "<think>\n" if style == "inline" else ""
        return completion(opening + THOUGHT + f"</think>\n\n{text}" * whole, finish, usage)

    return reply


STYLES = ["reasoning", "reasoning_content", "hidden", "inline", "opened by the template"]


@pytest.mark.parametrize("style", STYLES)
def test_a_model_that_must_think_gets_room_and_its_answer_is_read(server, style):
    server.reply = thinker(style)
    model = load_model(server.url)
    assert (model.facts["thinks"], rewritten(model)) == ("true", REWRITE)
    assert not any("grammar" in body for _, body in server.requests)
    capped = CappedModel(model, Caps(tokens=200))
    usages = [capped.generate(ASKED, 50).usage for _ in range(2)]
    assert [usage.thinking_tokens > 200 for usage in usages] == [True, True]


@pytest.mark.parametrize("style", STYLES)
def test_thinking_that_is_cut_off_is_never_an_answer(server, style):
    server.reply = reply = thinker(style)
    model = load_model(server.url)
    server.reply = lambda body: reply(body | {"max_tokens": 1})
    with pytest.raises(NoAnswerError, match="did not end"):
        rewritten(model)
    with pytest.raises(NoAnswerError, match="before it gave any reasoning"):
        request_from(DIALOGUE, "cot", model)
    with pytest.raises(BadAnswerError, match="does not end"):
        model.choose(ASKED, ["hmm", "done"], [0, 0])


@pytest.mark.parametrize(
    "is_off",
    [
        lambda body: body.get("reasoning_effort") == "none",
        lambda body: body.get("chat_template_kwargs", {}).get("enable_thinking") is False,
    ],
)
def test_thinking_is_off_where_it_can_be_unless_it_is_wanted(server, is_off):
    server.reply = thinker("reasoning", is_off)
    for choice, thinks in (("off", "false"), ("on", "true")):
        model = load_model(server.url, decoding=Decoding(thinking=choice))
        assert (model.facts["thinks"], rewritten(model)) == (thinks, REWRITE)
        assert (last_request(server)["max_tokens"] > 4096) == (choice == "on")


def test_a_model_that_thinks_only_about_real_questions(server):
    server.reply = thinker("inline", lambda body: "Say hello" in json.dumps(body))
    model = load_model(server.url)
    assert (model.facts["thinks"], rewritten(model)) == ("false", REWRITE)


def test_the_room_for_thinking_shrinks_to_fit_the_context(server):
    think = thinker("reasoning")
    too_long = refusal("This model's maximum context length is 2048 tokens.")
    server.reply = lambda body: too_long if body["max_tokens"] > 1500 else think(body)
    assert rewritten(load_model(server.url)) == REWRITE


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (completion(None), "its reply has no content"),
        (completion("", reasoning="Hello!"), "has thinking and no content"),
        (completion("<think>Well", "length"), "still thinking after 4096 tokens"),
        (completion(None, refusal="I cannot."), "the model refused"),
    ],
)
def test_a_model_with_no_usable_answer_is_refused_at_the_start(server, reply, words):
    server.reply = lambda _: reply
    with pytest.raises(InputError, match=words):
        load_model(server.url)


@pytest.mark.parametrize(
    "text",
    [
        f"Sure, here it is:\n{ANSWER}",
        f"Here is the instruction:\n\n**Instruction:** {REWRITE}\nI hope that helps!",
        f"Of course! {ANSWER}",
        f"Instruction:\n{REWRITE}",
        f"Sure, here it is:\n```\n{REWRITE}\n```",
        f"\n{REWRITE}",
        f"<think>\n\n</think>\n\n{ANSWER}",
        f"[THINK]Instruction: no.[/THINK]{ANSWER}",
    ],
)
def test_the_rewrite_is_found_among_small_talk(server, text):
    server.reply = lambda _: text
    assert rewritten(load_model(server.url)) == REWRITE


def test_planners_find_their_lines_among_small_talk(server):
    model, options = load_model(server.url), [" find the mug\n", " pick up the mug\n"]
    step = Prompt(ASKED.messages, "1. find the mug\n2.")
    for text in (
        "Sure:\n2. Pick up the mug.",
        "1. find the mug\n2. pick up the mug",
        "Next: pick up the mug",
    ):
        server.reply = lambda _, text=text: text
        assert model.choose(step, options, [0, 0]).index == 1
    server.reply = lambda _: "Sure!\nReasoning:\nIt is the mug.\nAnything else?"
    assert request_from(DIALOGUE, "cot", model).note == "Reasoning: It is the mug."
    assert numbered_lines("Plan:\n1. **get the mug**\nStep 2: `heat the mug`") == [
        (1, "get the mug"),
        (2, "heat the mug"),
    ]


def test_a_server_that_refuses_the_system_role(server):
    def gemma(body):
        has_system = any(message["role"] == "system" for message in body["messages"])
        return refusal("System role not supported") if has_system else "Hi."

    server.reply = gemma
    assert load_model(server.url).generate(ASKED, 5).text == "Hi."
    assert last_request(server)["messages"] == [{"role": "user", "content": "Be kind.\n\nHello."}]


def like_openai(efforts):
    """Replies as OpenAI's reasoning models, which take a temperature only if they do not think."""
    think = thinker("hidden", lambda body: body.get("reasoning_effort") == "none")
    known = {
        "model",
        "messages",
        "max_completion_tokens",
        "temperature",
        "seed",
        "reasoning_effort",
    }

    def reply(body):
        effort = body.get("reasoning_effort", "medium")
        if unknown := body.keys() - known:
            return refusal(f"Unsupported parameter: {min(unknown)!r}")
        if effort not in efforts:
            return refusal(f"Unsupported value: 'reasoning_effort' does not support {effort!r}")
        if "temperature" in body and effort != "none":
            return refusal("Unsupported value: 'temperature'")
        return think(body)

    return reply


def test_openais_reasoning_models_think_as_little_as_they_can(server):
    server.reply = like_openai(["none", "low", "medium"])
    model = load_model(server.url)
    assert (rewritten(model), model.facts["greedy"], model.facts["thinks"]) == (
        REWRITE,
        "true",
        "false",
    )
    server.reply = like_openai(["low", "medium"])
    model = load_model(server.url, decoding=Decoding(seed=7))
    assert (rewritten(model), model.facts["greedy"]) == (REWRITE, "false")
    assert (last_request(server)["reasoning_effort"], last_request(server)["seed"]) == ("low", 7)
    with pytest.raises(InputError, match=r"refuses a temperature of 0\.5"):
        load_model(server.url, decoding=Decoding(temperature=0.5))


def test_the_last_refusal_is_the_one_shown(server):
    server.reply = lambda body: refusal("old field" if "max_tokens" in body else "must be verified")
    with pytest.raises(InputError, match="must be verified"):
        load_model(server.url)


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (completion("Instruction: No.", refusal="I cannot help."), "refused: I cannot help"),
        (completion("Instruction: Carry the", "content_filter"), "content filter"),
        ((400, {"error": {"code": "content_filter"}}), "filter refused it"),
        (
            refusal(
                "The decoder prompt (length 9000) is longer than the maximum model length of 8192."
            ),
            "too long",
        ),
    ],
)
def test_what_is_no_answer_is_the_methods_own_failure(server, reply, words):
    model = load_model(server.url)
    server.reply = lambda _: reply
    with pytest.raises(NoAnswerError, match=words):
        rewritten(model)


@pytest.mark.parametrize("own_routes", [True, False])
def test_ollama_is_not_left_to_drop_messages(server, own_routes):
    def ollama(body):
        size = sum(len(message["content"]) for message in body["messages"]) // 4
        if body.get("truncate") is False:
            return refusal("the input length exceeds the context length") if size > 600 else "."
        usage = {"prompt_tokens": size if size <= 600 else 5, "completion_tokens": 2}
        return completion("Hi.", top={"system_fingerprint": "fp_ollama", "usage": usage})

    server.reply = ollama
    if own_routes:
        loaded = {"name": "only:latest", "context_length": 600, "digest": "abc"}
        server.pages["/api/ps"] = {"models": [loaded]}
    model = load_model(server.url)
    assert model.generate(Prompt((Message("user", "word " * 400),)), 5).text == "Hi."
    with pytest.raises(NoAnswerError, match=r"too long.*OLLAMA_CONTEXT_LENGTH"):
        model.generate(Prompt((Message("user", "word " * 600), *ASKED.messages[1:])), 5)


class Vllm:
    """Scores prompts by a random model over few tokens, in the form of vLLM's `prompt_logprobs`."""

    WORDS = "find open slice the pen cil pear mug done zq7 vex".split()
    TOKENS = ("\n", "0", "1", ".", "cil", *(f" {word}" for word in WORDS))

    def __init__(self, seed, gives_ids):
        self.seed, self.gives_ids = seed, gives_ids

    def split(self, text):
        return re.findall("|".join(map(re.escape, self.TOKENS)), text)

    def after(self, tokens):
        rng = random.Random(repr((self.seed, tokens)))
        logits = [rng.gauss(0, 3) for _ in self.TOKENS]
        total = math.log(sum(map(math.exp, logits)))
        return {token: logit - total for token, logit in zip(self.TOKENS, logits, strict=True)}

    def likelihood(self, start, option):
        tokens, first = self.split(start + option), len(self.split(start))
        return sum(self.after(tokens[:at])[tokens[at]] for at in range(first, len(tokens)))

    def __call__(self, body):
        if not body.get("continue_final_message"):
            return "Hello."
        # Templates trim a message, and SentencePiece decodes a lone token without its space.
        tokens, places = self.split(body["messages"][-1]["content"].strip()), [None]
        for at in range(1, len(tokens)):
            row = self.after(tokens[:at])
            best = sorted(row, key=row.get, reverse=True)[: body["prompt_logprobs"]]
            places.append(
                {
                    self.TOKENS.index(t): {"logprob": row[t], "decoded_token": t.lstrip(" ")}
                    for t in ([*best, tokens[at]] if self.gives_ids else [tokens[at], *best])
                }
            )
        ids = list(map(self.TOKENS.index, tokens)) if self.gives_ids else None
        return completion("x", "length", {"prompt_logprobs": places, "prompt_token_ids": ids})


@pytest.mark.parametrize("seed", range(6))
def test_vllm_chooses_as_if_it_had_scored_every_option(server, seed):
    server.reply = vllm = Vllm(seed, gives_ids=seed % 2)
    model, rng = load_model(server.url), random.Random(seed)
    assert model.facts["chooses_by"] == "likelihood"
    things = ("pen", "pencil", "pear", "mug")
    options = [f" {verb} the {thing}\n" for verb in ("find", "open", "slice") for thing in things]
    options.append(" done")
    truth = [vllm.likelihood("1.", option) for option in options]
    for share in (0, 0.9):  # Weights that nearly level the field make the search go deep.
        weights, server.requests = [rng.random() - share * score for score in truth], []
        choice = model.choose(Prompt(ASKED.messages, "1."), options, weights)
        assert choice.index == max(range(len(options)), key=lambda i: truth[i] + weights[i])
        for score, exact, true in zip(choice.log_likelihoods, choice.exact, truth, strict=True):
            assert score == pytest.approx(true) if exact else score >= true - 1e-9
        assert (choice.usage.calls, len(server.requests)) == (1, sum(choice.exact))
        assert share or len(server.requests) < len(options)
    assert (
        load_model(server.url, decoding=Decoding(server_scoring=False)).facts["chooses_by"]
        == "text"
    )


def test_sampling_and_a_servers_own_options_reach_each_request(server):
    own = '{"top_k": 20, "chat_template_kwargs": {"date_string": "1 May"}}'
    decoding = Decoding(temperature=0.7, seed=3, server_options=own)
    load_model(server.url, decoding=decoding).generate(ASKED, 5)
    body = last_request(server)
    assert (body["temperature"], body["seed"], body["top_k"]) == (0.7, 3, 20)
    assert body["chat_template_kwargs"] == {"enable_thinking": False, "date_string": "1 May"}


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"temperature": math.nan}, "temperature must be"),
        ({"thinking": "maybe"}, "choose from off, on"),
        ({"thinking_tokens": 0}, "thinking_tokens must be"),
        ({"server_options": "top_k=20"}, "must be a JSON object"),
        ({"server_options": '{"temperature": 1}'}, "use the option temperature"),
        ({"server_options": '{"extra": {"api_key": "sk-1"}}'}, "may hold no key"),
    ],
)
def test_bad_settings_are_refused(settings, words):
    with pytest.raises(InputError, match=words):
        Decoding(**settings)


def plan_or_rewrite(body):
    if "Task:" not in json.dumps(body):
        return ANSWER
    written = body["messages"][-2]["content"] if "next line only" in json.dumps(body) else ""
    return PLAN[len(re.findall(r"^\d+\.", written, re.MULTILINE))]


def test_a_run_reads_a_thinking_model_and_records_how_it_decoded(server, tmp_path):
    server.reply, run = thinker("inline", answer=plan_or_rewrite), tmp_path / "run"
    dataset, own = write_episodes(tmp_path / "e", "Shelve it."), '{"stop": ["é: \\"#"]}'
    options = ("--method", "tocc", "--model", server.url, "--server-options", own)
    result = rei(
        "eval", "--dataset", dataset, *options, "--temperature", 0.5, "--seed", 4, "--out", run
    )
    assert result.returncode == 0, result.stderr
    (outcome,) = messages(run, "episode_outcome")
    assert (outcome.instruction, outcome.verdict) == (REWRITE, "success")
    assert (last_request(server)["stop"], last_request(server)["seed"]) == (['é: "#'], 4)
    summary = summarise(run)
    recorded = summary["manifest"]["options"]
    assert [recorded[name] for name in ("temperature", "thinking", "server_options")] == [
        0.5,
        "off",
        own,
    ]
    assert summary["costs"]["thinking_tokens"]["mean"] > 1000
    assert "Decoding was not greedy" in result.stdout
    assert "could not be turned off" in result.stdout


def test_a_run_on_a_server_that_returns_no_content_exits_with_2(server, tmp_path):
    server.reply, dataset = lambda _: completion(None), write_episodes(tmp_path / "e", "Shelve it.")
    options = ("--method", "tocc", "--model", server.url, "--out", tmp_path / "run")
    result = rei("eval", "--dataset", dataset, *options)
    assert (result.returncode, "no usable answer" in result.stderr) == (2, True)


def test_a_run_of_the_release_resumes_as_it_was_made(tmp_path):
    run = shutil.copytree(ROOT / "tests/fixtures/run-v1", tmp_path / "run")
    given = {"resume": "true", "out": str(run)}
    options = EvalOptions.from_text(given | {"cache": str(tmp_path / "cache")})
    assert options.decoding == Decoding(server_scoring=False)
    with pytest.raises(InputError, match=r"temperature was 0\.0 and is now 0\.7"):
        EvalOptions.from_text(given | {"temperature": "0.7"})


def test_a_servers_options_are_refused_for_a_local_model():
    with pytest.raises(InputError, match="for a model behind a URL"):
        EvalOptions(method="tocc", server_options='{"top_k": 1}')
