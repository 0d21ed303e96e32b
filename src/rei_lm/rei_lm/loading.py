"""Loading a model by name. torch and transformers are imported only here, and late."""

import sys
from pathlib import Path

from rei_core import InputError
from rei_lm.protocol import LanguageModel, Message, Prompt

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
DEVICES = ("auto", "cpu", "cuda")


def load_model(name: str, device: str = "auto") -> LanguageModel:
    """A causal language model from a Hugging Face id or a folder. On CUDA, in half precision."""
    if "://" in name:
        raise InputError(f"cannot load model {name!r}: give a Hugging Face id or a folder")
    folder = Path(name).expanduser()
    if (folder.exists() or name.startswith(("/", ".", "~"))) and not (
        folder / "config.json"
    ).is_file():
        cause = "it has no config.json" if folder.is_dir() else "there is no such folder"
        raise InputError(f"cannot load model {name!r}: {cause}")
    try:
        import torch
        import transformers
    except ImportError as error:
        raise InputError(
            f"a language model needs {error.name}: pip install torch transformers"
        ) from error
    from rei_lm.local import LocalModel

    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "cpu"
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("the device is cuda, but torch finds no CUDA GPU")
    dtype = torch.float32
    if device == "cuda":
        dtype = torch.bfloat16 if torch.cuda.is_bf16_supported() else torch.float16
    transformers.logging.set_verbosity_error()
    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    source = str(folder) if folder.exists() else name
    try:
        transformers.AutoConfig.from_pretrained(source)
        tokenizer = transformers.AutoTokenizer.from_pretrained(source)
        weights, loaded = transformers.AutoModelForCausalLM.from_pretrained(
            source, dtype=dtype, output_loading_info=True
        )
        if loaded["missing_keys"]:
            raise ValueError("its weights are not those of a causal language model")
        model = LocalModel(weights.to(device), tokenizer)
        # A model that cannot run says so now, and not in every episode.
        model.choose(Prompt((Message("user", "Hello."),)), ["Hello there.", "Bye."], [0.0, 0.0])
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot load model {name!r}: {cause}") from error
    return model
