"""Local models of other families: their layers, templates and faults, with random weights."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
import transformers

from rei_core import BadAnswerError, InputError
from rei_lm import Decoding, Message, Prompt, load_model
from rei_lm.local import LocalModel, kernels
from rei_lm.local.guided_decoding import Guide
from rei_lm.local.loading import dtype_for
from rei_lm.local.tokenization import ChatFormat

ASKED = Prompt((Message("system", "Plan well. " * 6), Message("user", "Find the pear.")), "1.", "k")
OPTIONS = [f" {verb} the {thing}\n" for verb in ("find", "open") for thing in ("pear", "table")]
ATTENTION = {"num_attention_heads": 4, "num_key_value_heads": 2, "intermediate_size": 64}
FAMILIES = {
    "Qwen3": (ATTENTION | {"head_dim": 8}, "tree"),
    "Qwen3_5Text": (
        ATTENTION
        | {"head_dim": 8, "layer_types": ["linear_attention", "full_attention"]}
        | {"linear_key_head_dim": 8, "linear_value_head_dim": 8}
        | {"linear_num_key_heads": 2, "linear_num_value_heads": 2},
        "stepwise",
    ),
    "Lfm2": (ATTENTION | {"layer_types": ["conv", "full_attention"]}, "stepwise"),
    "GraniteMoeHybrid": (
        ATTENTION
        | {"layer_types": ["mamba", "attention"], "num_local_experts": 2}
        | {"mamba_n_heads": 4, "mamba_d_state": 8, "mamba_chunk_size": 16},
        "stepwise",
    ),
    "Mamba": ({"state_size": 4}, "stepwise"),
    "Bloom": ({"n_head": 4}, "stepwise"),
    "GPTNeo": (
        {"num_heads": 4, "attention_types": [[["global", "local"], 1]], "window_size": 8},
        "stepwise",
    ),
    "OpenAIGPT": ({"n_head": 4}, "plain"),
}
TURNS = "{% for m in messages %}<|start|>{{ m.role }}\n{{ m.content }}<|end|>{% endfor %}"
OFF = "{% if enable_thinking is defined and enable_thinking is false %}"
TEMPLATES = {
    "Qwen3": TURNS + "<|start|>assistant\n" + OFF + "<think>\n\n</think>\n\n{% endif %}",
    "R1": TURNS + "<|start|>assistant\n{{ '<think>\\n' }}",
    "gpt-oss": "{# <|channel|> #}" + TURNS + "<|start|>assistant",
}
FINAL = "<|channel|>final<|message|>"


@pytest.fixture
def tokenizer(tiny_model):
    return transformers.AutoTokenizer.from_pretrained(tiny_model)


@pytest.fixture
def weights(tiny_model):
    return transformers.AutoModelForCausalLM.from_pretrained(tiny_model)


def saved(folder, tokenizer, family):
    sizes = {"vocab_size": len(tokenizer), "hidden_size": 32, "num_hidden_layers": 2}
    ids = {"eos_token_id": tokenizer.eos_token_id, "bos_token_id": None, "pad_token_id": None}
    config = getattr(transformers, f"{family}Config")(
        **sizes, **ids, **FAMILIES.get(family, (ATTENTION,))[0], initializer_range=0.3
    )
    torch.manual_seed(1)
    weights = transformers.AutoModelForCausalLM.from_config(config).eval()
    weights.save_pretrained(folder)
    return weights


@torch.inference_mode()
def assert_agrees_with_plain_passes(model, weights, tokenizer):
    chat = ChatFormat(tokenizer)
    before, truth = chat.encode(ASKED), []
    for option in chat.encode_options(ASKED, OPTIONS):
        rows = weights(torch.tensor([before + option])).logits[0, len(before) - 1 : -1]
        truth.append(float(rows.log_softmax(-1)[range(len(option)), option].sum()))
    for wanted in (0, 3):
        choice = model.choose(ASKED, OPTIONS, [(i == wanted) - t for i, t in enumerate(truth)])
        assert choice.index == wanted
        assert choice.log_likelihoods[wanted] == pytest.approx(truth[wanted], abs=5e-3)
    made = []
    while len(made) < 4 and tokenizer.eos_token_id not in made:
        made.append(int(weights(torch.tensor([before + made])).logits[0, -1].argmax()))
    assert model.generate(ASKED, 4).text == tokenizer.decode(made, skip_special_tokens=True)


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_takes_a_path_that_agrees_with_plain_passes(tmp_path, tokenizer, family):
    weights = saved(tmp_path, tokenizer, family)
    tokenizer.save_pretrained(tmp_path)
    model = load_model(str(tmp_path))
    assert model.facts["passes"] == FAMILIES[family][1]
    assert_agrees_with_plain_passes(model, weights, tokenizer)


def test_a_kernel_that_is_wrong_for_a_model_is_taken_back(
    tiny_model, weights, tokenizer, monkeypatch
):
    right = kernels._grouped_attention
    monkeypatch.setattr(
        kernels, "_grouped_attention", lambda *a, **k: (right(*a, **k)[0] * 2, None)
    )
    model = load_model(str(tiny_model))
    assert model.facts["passes"] == "tree"
    assert_agrees_with_plain_passes(model, weights, tokenizer)


@pytest.mark.parametrize("family", ["Qwen3", "Gemma2", "GPT2", "Llama"])
def test_a_folder_without_a_tokenizer_is_refused(tmp_path, tokenizer, family):
    saved(tmp_path, tokenizer, family)
    with pytest.raises(InputError, match="no usable tokenizer"):
        load_model(str(tmp_path))


def test_a_missing_chat_template_is_noticed(tiny_model, tmp_path, caplog):
    shutil.copytree(tiny_model, tmp_path / "m", ignore=shutil.ignore_patterns("*.jinja"))
    assert load_model(str(tmp_path / "m")).facts["chat_template"] == "false"
    assert "has no chat template" in caplog.text


def test_a_template_never_gets_todays_date(tokenizer):
    tokenizer.chat_template = "{{ strftime_now('%d %b %Y') }}" + TURNS
    text = tokenizer.decode(ChatFormat(tokenizer).encode(ASKED))
    assert text.startswith("26 Jul 2024")


@pytest.mark.parametrize("name", TEMPLATES)
def test_skills_are_scored_after_the_block_of_thinking(tokenizer, name):
    tokenizer.chat_template = TEMPLATES[name]
    text = tokenizer.decode(ChatFormat(tokenizer).encode(ASKED))
    assert text.endswith(
        f"{FINAL}1." if name == "gpt-oss" else "assistant\n<think>\n\n</think>\n\n1."
    )


@pytest.fixture
def says(monkeypatch, tokenizer):
    """Makes a model write the given text, whatever its weights."""
    queue = []
    monkeypatch.setattr(Guide, "take_best", lambda *_: queue.pop(0))

    def script(text):
        queue[:] = tokenizer.encode(text, add_special_tokens=False)

    return script


@pytest.mark.parametrize("name", ["Qwen3", "R1"])
def test_a_local_model_may_think_first(weights, tokenizer, says, name):
    tokenizer.chat_template = TEMPLATES[name]
    model = LocalModel(weights, tokenizer, decoding=Decoding(thinking="on", thinking_tokens=40))
    says("The pear.\n</think> find it\n")
    reply = model.generate(ASKED, 8, ["\n"])
    assert (model.facts["thinks"], reply.text, reply.usage.thinking_tokens > 0) == (
        "true",
        " find it",
        True,
    )
    # A choice is scored after the same thought, which is not written again.
    usage = model.choose(ASKED, OPTIONS, [0] * 4).usage
    assert (usage.prompt_tokens, usage.thinking_tokens) == (reply.usage.prompt_tokens, 0)
    other = Prompt(ASKED.messages[1:])
    says("Hmm.\n" * 40)
    reply = model.generate(other, 8, ["\n"])
    assert (reply.text, reply.truncated) == ("", True)
    with pytest.raises(BadAnswerError, match="thinking does not end"):
        model.choose(other, OPTIONS, [0] * 4)


def test_a_model_that_opens_the_block_itself_is_noticed(weights, tokenizer):
    tokenizer.add_tokens(["<think>", "</think>"])
    weights.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    wanted = Decoding(thinking="on")
    assert LocalModel(weights, tokenizer, decoding=wanted).facts["thinks"] == "false"
    bias = 1e3 * (torch.arange(len(tokenizer)) == tokenizer.convert_tokens_to_ids("<think>"))
    weights.lm_head.bias = torch.nn.Parameter(bias)
    assert LocalModel(weights, tokenizer, decoding=wanted).facts["thinks"] == "true"


@pytest.mark.parametrize("text", ["\nGet it.\n", "<think>\nNo.\n</think>\nGet it.\n"])
def test_neither_a_line_break_after_a_label_nor_thinking_ends_a_reply(
    weights, tokenizer, says, text
):
    model = LocalModel(weights, tokenizer)
    says(text)
    assert model.generate(Prompt(ASKED.messages, "Instruction:"), 40, ["\n"]).text == "Get it."


def test_a_seed_makes_sampling_repeat_whatever_came_before(weights, tokenizer):
    def sampled(seed, earlier=0):
        model = LocalModel(weights, tokenizer, decoding=Decoding(temperature=1.5, seed=seed))
        for _ in range(earlier):
            model.generate(Prompt(ASKED.messages[1:], "", "k"), 5)
        return model.generate(ASKED, 12).text

    assert sampled(1) == sampled(1, earlier=2) != sampled(2)


def test_plans_that_take_turns_choose_as_they_do_alone_and_keep_their_caches(tiny_model):
    def plan(model, number):
        messages, written = (ASKED.messages[0], Message("user", f"Task {number}. " * 9)), ""
        for step in range(1, 5):
            choice = model.choose(Prompt(messages, f"{written}{step}.", "k"), OPTIONS, [0] * 4)
            written += f"{step}.{OPTIONS[choice.index]}"
            yield choice.index, step > 1 and choice.usage.prompt_tokens - choice.usage.cached_tokens

    alone, shared = load_model(str(tiny_model)), load_model(str(tiny_model), concurrency=3)
    expected = [tuple(plan(alone, number)) for number in range(3)]
    in_turns = zip(*(plan(shared, number) for number in range(3)), strict=True)
    assert list(zip(*in_turns, strict=True)) == expected
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda number: tuple(plan(shared, number)), range(3))) == expected


def test_a_gated_models_error_keeps_its_link(monkeypatch):
    def gated(*_):
        raise OSError(
            "You are trying to access a gated repo.\n"
            "Make sure to have access to it at https://example.org/lab/model.\n401 Client Error."
        )

    monkeypatch.setattr("rei_lm.local.loading.read_pretrained", gated)
    with pytest.raises(InputError, match=r"gated repo\. .*example\.org/lab/model\.$"):
        load_model("lab/model")


@pytest.mark.parametrize(("native", "dtype"), [(False, torch.float16), (True, torch.bfloat16)])
def test_a_gpu_that_only_emulates_bfloat16_gets_float16(monkeypatch, native, dtype):
    monkeypatch.setattr(
        torch.cuda,
        "is_bf16_supported",
        lambda including_emulation=True: native or including_emulation,
    )
    assert dtype_for("cuda") == dtype
