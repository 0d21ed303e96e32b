"""Writes dialogues as a speech recogniser would hear them, to measure what recognition costs.

It reads the input of `rei resolve`, speaks each last turn with a Piper voice, and transcribes it
with examples/whisper_speech.py. Resolve both files and score them in the same way. It needs
`pip install piper-tts`.
"""

import argparse
import json
import re
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "examples"))

from whisper_speech import (
    DEFAULT_MODEL,
    Recogniser,
    Samples,
    SpeechError,
    library,
    split_on_silence,
)


class Voice:
    def __init__(self, name: str) -> None:
        piper = library("piper", "pip install piper-tts")
        parts = re.fullmatch(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)", name)
        if not parts:
            raise SpeechError(f"{name!r} is not the name of a voice, such as en_US-ljspeech-medium")
        locale, language, speaker, quality = parts.groups()
        stem = f"{language}/{locale}/{speaker}/{quality}/{name}.onnx"
        download = library("huggingface_hub", "pip install huggingface-hub").hf_hub_download
        try:
            files = [download("rhasspy/piper-voices", file) for file in (stem, f"{stem}.json")]
        except OSError as error:
            raise SpeechError(f"cannot get {name}: {' '.join(str(error).split())}") from None
        self._voice = piper.PiperVoice.load(*files)
        # Without its sampling noise, the voice says a sentence in the same way in every run.
        self._config = piper.SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0)
        self.rate: int = self._voice.config.sample_rate

    def say(self, text: str) -> list[Samples]:
        silence = np.zeros(self.rate, np.float32)
        sentences = self._voice.synthesize(text, self._config)
        return [silence, *(sentence.audio_float_array for sentence in sentences), silence]


def words_of(text: str) -> list[str]:
    """Case and punctuation do not count as errors."""
    return re.findall(r"\w+(?:'\w+)*", text.casefold())


def word_errors(said: Sequence[str], heard: Sequence[str]) -> int:
    """Returns the fewest substitutions, insertions and deletions that turn one into the other."""
    row = list(range(len(heard) + 1))
    for count, word in enumerate(said, start=1):
        above, row = row, [count]
        for at, other in enumerate(heard):
            row.append(min(above[at] + (word != other), above[at + 1] + 1, row[at] + 1))
    return row[-1]


def read_dialogues(path: Path) -> list[dict[str, Any]]:
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except (OSError, UnicodeError) as error:
        raise SpeechError(f"cannot read {path}: {error}") from None
    dialogues = []
    for number, line in enumerate(lines, start=1):
        if line.strip():
            try:
                dialogues.append(dialogue := json.loads(line))
                words_of(dialogue["turns"][-1]["text"])
            except (ValueError, LookupError, TypeError, AttributeError):
                raise SpeechError(f"{path}, line {number}: it is not a dialogue") from None
    if not dialogues:
        raise SpeechError(f"{path} has no dialogues")
    return dialogues


def run(typed: Path, out: Path, model: str, voice_name: str) -> None:
    dialogues = read_dialogues(typed)
    if out.exists() or not out.parent.is_dir():
        raise SpeechError(f"{out} must be a new file in a folder that exists")
    voice, recogniser = Voice(voice_name), Recogniser(model)
    errors = words = exact = split = 0
    seconds = 0.0
    with out.open("w", encoding="utf-8") as file:
        for dialogue in dialogues:
            turn = dialogue["turns"][-1]
            said, sound = words_of(turn["text"]), voice.say(turn["text"])
            began = time.process_time()
            parts = list(split_on_silence(sound, voice.rate))
            turn["text"] = " ".join(recogniser.transcribe(part, voice.rate) for part in parts)
            seconds += time.process_time() - began
            print(json.dumps(dialogue), file=file, flush=True)
            wrong = word_errors(said, words_of(turn["text"]))
            errors, words, exact = errors + wrong, words + len(said), exact + (not wrong)
            split += len(parts) > 1
    print(f"{len(dialogues)} turns, spoken by {voice_name} and heard by {model}")
    print(f"word error rate: {errors / max(words, 1):.1%} ({errors} of {words} words)")
    print(f"heard word for word: {exact}; split at a pause and joined again: {split}")
    print(f"recognition: {seconds / len(dialogues):.1f} s of CPU time a turn")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("typed", type=Path, help="A JSON Lines file of dialogues.")
    parser.add_argument("heard", type=Path, help="The file to write.")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--voice", default="en_US-ljspeech-medium")
    arguments = parser.parse_args()
    try:
        run(arguments.typed, arguments.heard, arguments.model, arguments.voice)
    except SpeechError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
