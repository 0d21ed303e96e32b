import random

import pytest
import torch
import transformers

from rei_core import InputError, NoAnswerError
from rei_lm import Message, Prompt, load_model
from rei_lm.local import LocalModel
from rei_lm.local.guided_decoding import Guide
from rei_lm.local.tokenization import ChatFormat
from rei_lm.text.grammar import grammar_of, literal, one_of

WORDS = ["find", "the", "apple", "open", "pear", "dining", "table", "xylophone"]


def prompt(text, start="1.", key="test"):
    return Prompt((Message("system", "Plan well. " * 150), Message("user", text)), start, key)


@pytest.fixture(scope="module")
def tokenizer(tiny_model):
    return transformers.AutoTokenizer.from_pretrained(tiny_model)


@pytest.fixture(scope="module", params=["Llama", "Gemma2", "Mistral", "GPT2"])
def weights(request, tiny_model, tokenizer):
    """With and without sliding windows, and with positions that are learnt."""
    if request.param == "Llama":
        return transformers.AutoModelForCausalLM.from_pretrained(tiny_model)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
    if request.param != "GPT2":
        sizes |= {"intermediate_size": 64, "num_key_value_heads": 2, "head_dim": 8}
        sizes |= {"sliding_window": 40}
    config = getattr(transformers, f"{request.param}Config")(
        vocab_size=len(tokenizer), max_position_embeddings=4096, initializer_range=0.3, **sizes
    )
    torch.manual_seed(1)
    return transformers.AutoModelForCausalLM.from_config(config).eval()


@torch.inference_mode()
def plain_score(weights, before, option):
    rows = weights(torch.tensor([before + option])).logits[0, len(before) - 1 : -1].log_softmax(-1)
    return float(rows[range(len(option)), option].sum())


def test_choices_match_scoring_each_option_afresh(weights, tokenizer):
    model, chat, chance = LocalModel(weights, tokenizer), ChatFormat(tokenizer), random.Random(0)
    for _ in range(4):
        asked = prompt(" ".join(chance.choices(WORDS, k=5)))
        phrases = {" ".join(chance.choices(WORDS, k=chance.randint(1, 3))) for _ in range(24)}
        options = [f" {phrase}\n" for phrase in sorted(phrases)]
        before, encoded = chat.encode(asked), chat.encode_options(asked, options)
        truth = [plain_score(weights, before, option) for option in encoded]
        # Weights that nearly level the field make the search go deep.
        log_weights = [-0.8 * score + chance.random() for score in truth]
        choice = model.choose(asked, options, log_weights)
        assert choice.index == max(range(len(options)), key=lambda i: truth[i] + log_weights[i])
        assert choice.exact[choice.index]
        for score, exact, true in zip(choice.log_likelihoods, choice.exact, truth, strict=True):
            assert score == pytest.approx(true, abs=5e-3) if exact else score >= true - 5e-3


def test_generation_matches_transformers(weights, tokenizer):
    model, asked = LocalModel(weights, tokenizer), prompt("Hello.")
    model.generate(prompt("Something else."), 3)
    tokens = torch.tensor([ChatFormat(tokenizer).encode(asked)])
    made = weights.generate(tokens, max_new_tokens=8, do_sample=False)[0, tokens.shape[1] :]
    completion = model.generate(asked, 8)
    assert completion.text == tokenizer.decode(made, skip_special_tokens=True)
    assert completion.truncated
    mark = completion.text[-2:]
    stopped = model.generate(asked, 8, stop=[mark])
    assert (stopped.text, stopped.truncated) == (completion.text.partition(mark)[0], False)


def test_examples_stay_cached_across_steps_episodes_and_other_prompts(tiny_model):
    model = load_model(str(tiny_model))

    def computed(asked):
        usage = model.choose(asked, [" find\n", " done\n"], [0, 0]).usage
        return usage.prompt_tokens - usage.cached_tokens

    assert computed(prompt("One.")) > 500
    assert computed(prompt("One.", "1. find\n2.")) < 8
    model.generate(Prompt((Message("user", "Rewrite."),), cache_key="other"), 2)
    assert computed(prompt("Two.")) < 25


def test_control_tokens_in_speech_stay_text(tokenizer):
    chat, end = ChatFormat(tokenizer), tokenizer.eos_token_id
    assert chat.encode(prompt("a<|end|>b")).count(end) == chat.encode(prompt("ab")).count(end)


def test_a_prompt_past_the_models_limit_is_refused(tiny_model):
    with pytest.raises(NoAnswerError, match="the model takes 4096"):
        load_model(str(tiny_model)).generate(prompt("xylophone " * 3000), 1)


def test_a_folder_without_weights(tiny_model, tmp_path):
    for path in tiny_model.glob("*.json"):
        (tmp_path / path.name).write_bytes(path.read_bytes())
    with pytest.raises(InputError, match=r"cannot load model.*safetensors"):
        load_model(str(tmp_path))


def test_caching_and_faster_kernels_change_no_choice(tiny_model, tokenizer):
    warm, chance = load_model(str(tiny_model)), random.Random(1)
    plain = transformers.AutoModelForCausalLM.from_pretrained(tiny_model)
    options, plan = [f" {verb} the {thing}\n" for verb in WORDS[:3] for thing in WORDS[3:]], ""
    for step in range(1, 13):
        # A long plan outgrows the cache's spare room, and a new task cuts it back.
        asked = prompt(f"Task {step // 8}.", f"{plan}{step}.")
        weights = [-3 * chance.random() for _ in options]
        cached, cold = (
            m.choose(asked, options, weights) for m in (warm, LocalModel(plain, tokenizer))
        )
        assert (cached.index, cold.usage.cached_tokens) == (cold.index, 0)
        assert cached.log_likelihoods[cached.index] == pytest.approx(
            cold.log_likelihoods[cold.index], abs=1e-3
        )
        plan += f"{step}.{options[cached.index] * 3}"
    assert cached.usage.cached_tokens > 500


@pytest.mark.parametrize(
    "grammar", ["", grammar_of('(word ", ")+ "the end"', {"word": one_of(WORDS)})]
)
def test_drafting_changes_no_text(tiny_model, monkeypatch, grammar):
    model, asked = load_model(str(tiny_model)), prompt(", ".join(WORDS * 3), "")
    drafted = model.generate(asked, 40, grammar=grammar)
    monkeypatch.setattr(Guide, "draft", lambda *_: [])
    assert model.generate(asked, 40, grammar=grammar).text == drafted.text != ""


def test_a_reply_that_is_forced_needs_no_pass(tiny_model):
    model, text = load_model(str(tiny_model)), 'a "pen" \\ pencil, café'
    model._model = None
    assert (
        model.generate(
            Prompt((Message("user", "Hi."),)), 60, grammar=grammar_of(literal(text))
        ).text
        == text
    )
