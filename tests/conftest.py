import os
import tarfile
import tempfile
from pathlib import Path

import pytest

from thor_setup import StandIn

SUPPORT = Path(__file__).parent / "support"
DATA = Path(__file__).parents[2] / "shared/data"

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["ROS_DOMAIN_ID"] = str(20 + os.getpid() % 60)
if "PYTEST_XDIST_WORKER" in os.environ:
    # Threads that spin while they wait would starve the other worker.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(SUPPORT), os.getenv("PYTHONPATH")]))


@pytest.fixture(scope="session", autouse=True)
def private_folders():
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        # Models stay where they are, so that each is downloaded once.
        cache = Path(os.getenv("XDG_CACHE_HOME") or Path.home() / ".cache")
        patch.setenv("HF_HOME", os.getenv("HF_HOME") or str(cache / "huggingface"))
        patch.setenv("XDG_CACHE_HOME", folder)
        patch.setenv("ROS_LOG_DIR", folder)
        yield


def pytest_addoption(parser):
    parser.addoption("--unity-data", help="Run the simulator contract on this REI-Bench checkout.")
    parser.addoption("--unity-build", default="", help="The Unity program to run it on.")


@pytest.fixture(scope="module")
def stand_in(tmp_path_factory):
    pytest.importorskip("ai2thor", reason="needs the thor extra")
    with pytest.MonkeyPatch.context() as patch:
        yield StandIn(tmp_path_factory.mktemp("stand in"), patch)


def unpacked(name):
    archive = DATA / name
    if not archive.exists():
        pytest.skip(f"needs {name}, which is not part of the repository")
    with tempfile.TemporaryDirectory() as folder:
        with tarfile.open(archive) as tar:
            tar.extractall(folder, filter="data")
        yield next(Path(folder).iterdir())


@pytest.fixture(scope="session")
def rei_bench_checkout():
    yield from unpacked("rei-bench-dev.tar.xz")


@pytest.fixture(scope="session")
def recordings():
    yield from unpacked("thor-recordings.tar.xz")


@pytest.fixture(scope="session")
def grounded():
    """The shipped resolver."""
    from rei_tocc import load_grounded

    return load_grounded()


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """The folder of a real transformer with random weights, so that no test needs a large one."""
    import torch
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

    words = Tokenizer(models.BPE())
    words.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    words.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=700,
        special_tokens=["<|start|>", "<|end|>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
    )
    words.train([str(path) for path in SUPPORT.parents[1].glob("src/*/*/data/*.txt")], trainer)
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, eos_token="<|end|>")
    tokenizer.chat_template = (
        "{% for m in messages %}<|start|>{{ m.role }}\n{{ m.content }}<|end|>{% endfor %}"
        "<|start|>assistant\n"
    )
    torch.manual_seed(0)
    config = LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        max_position_embeddings=4096,
        initializer_range=0.3,
        eos_token_id=tokenizer.eos_token_id,
    )
    folder = tmp_path_factory.mktemp("tiny-model")
    LlamaForCausalLM(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
