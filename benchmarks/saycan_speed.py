"""A SayCan step beside guidance's `select` and beside scoring every skill on its own.

All three get the same model, prompts and options: those of the steps that SayCan takes here.
"""

import argparse
import json
import os
import subprocess
import time
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
import transformers

from rei_bench.dry_run import why_unsolved
from rei_data import STARTER, load_dataset
from rei_lm import DEFAULT_MODEL, Choice, LanguageModel, Prompt, load_model
from rei_lm.local.tokenization import ChatFormat
from rei_planner import Settings, planner_class


class Recording:
    def __init__(self, model: LanguageModel) -> None:
        self.generate, self._choose = model.generate, model.choose
        self.steps: list[tuple[Prompt, list[str], float]] = []

    def choose(self, prompt: Prompt, options: Any, log_weights: Any) -> Choice:
        began = time.perf_counter()
        choice = self._choose(prompt, options, log_weights)
        self.steps.append((prompt, options, time.perf_counter() - began))
        return choice


@torch.inference_mode()
def separately(model: Any, prompt: list[int], options: list[list[int]]) -> float:
    """Seconds for one pass an option. The prompt is cached, and is not timed."""
    cache = model(torch.tensor([prompt[:-1]]), logits_to_keep=1).past_key_values
    began = time.perf_counter()
    for option in options:
        logits = model(torch.tensor([prompt[-1:] + option[:-1]]), past_key_values=cache).logits
        logits[0].log_softmax(-1)[range(len(option)), option].sum()
        cache.crop(-len(option))
    return time.perf_counter() - began


def with_guidance(python: str, model: str, steps: list[tuple[str, list[str]]]) -> list[float]:
    unset = ("LD_LIBRARY_PATH", "PYTHONPATH", "_ROS_WHEELS_BOOTSTRAP_COMPLETE")
    done = subprocess.run(
        [python, str(Path(__file__).with_name("guidance_select.py")), model],
        input=json.dumps(steps),
        env={name: value for name, value in os.environ.items() if name not in unset},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return json.loads(done.stdout.splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dataset", default=STARTER)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--episodes", type=int, default=4)
    parser.add_argument("--affordances", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--separately", type=int, default=2, help="Steps to score one by one.")
    parser.add_argument("--guidance", metavar="PYTHON", help="Of a venv that has guidance.")
    arguments = parser.parse_args()
    model = Recording(load_model(arguments.model, "cpu"))
    planner = planner_class("saycan")(Settings(model, arguments.affordances))
    for episode in load_dataset(arguments.dataset).episodes(
        ["standard-explicit"], arguments.episodes
    ):
        why_unsolved(episode.task, planner)
    prompts, options, ours = zip(*model.steps, strict=True)
    later = [n for n, prompt in enumerate(prompts) if prompt.reply_start != "1."]
    print(f"{len(ours)} steps with {fmean(map(len, options)):.0f} skills on offer")

    def show(name: str, times: Any) -> None:
        for which, steps in (("all steps", range(len(ours))), ("after an episode's first", later)):
            mean, base = (fmean(column[n] for n in steps) for column in (times, ours))
            print(f"{name}, {which}: {mean:.2f} s a step, {mean / base:.1f} times rei's")

    show("rei", ours)
    tokenizer = transformers.AutoTokenizer.from_pretrained(arguments.model)
    chat = ChatFormat(tokenizer)
    if arguments.guidance:
        texts = (tokenizer.decode(chat.encode(prompt)) for prompt in prompts)
        show(
            "guidance",
            with_guidance(
                arguments.guidance, arguments.model, list(zip(texts, options, strict=True))
            ),
        )
    if some := later[:: max(len(later) // max(arguments.separately, 1), 1)][: arguments.separately]:
        plain = transformers.AutoModelForCausalLM.from_pretrained(arguments.model, dtype="float32")
        mean = fmean(
            separately(plain, chat.encode(prompts[n]), chat.encode_options(prompts[n], options[n]))
            for n in some
        )
        ratio = mean / fmean(ours[n] for n in some)
        print(f"separately, {len(some)} later steps: {mean:.1f} s a step, {ratio:.0f} times rei's")


if __name__ == "__main__":
    main()
