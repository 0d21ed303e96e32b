"""Publishes what is said into a microphone, or in a WAV file, on the speech topic.

It splits the sound at pauses, and has Whisper transcribe each part. It needs torch and
transformers. To use a microphone it also needs sounddevice. The model is downloaded on first use.
"""

import argparse
import math
import queue
import struct
import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]

DEFAULT_MODEL = "openai/whisper-base"
WHISPER_RATE = 16000
THRESHOLD = 0.01
PAUSE_SECONDS = 0.7
FRAME_SECONDS = 0.03
LEAD_IN_SECONDS = 0.3
MIN_SPEECH_SECONDS = 0.09
MAX_SPEECH_SECONDS = 30.0
"""The longest stretch of sound that Whisper can transcribe at once."""
TOKENS_PER_SECOND = 10
"""A limit that no speaker reaches. It stops a model that is stuck repeating itself."""
SUBSCRIBER_WAIT_SECONDS = 30.0
"""How long to wait for the assistant to subscribe before giving up."""
PCM, FLOAT, EXTENSIBLE = 1, 3, 0xFFFE


class SpeechError(Exception):
    """A problem that the user has to fix. It is printed without a traceback."""


def library(name: str, remedy: str) -> Any:
    """Imports a module. If that fails, raises SpeechError with `remedy` as the advice."""
    try:
        return import_module(name)
    except (ImportError, OSError) as error:
        raise SpeechError(f"cannot import {name} ({error}): {remedy}") from None


def read_wav(path: Path) -> tuple[Samples, int]:
    """Returns the samples of a WAV file, mixed down to one channel, and their sample rate.

    This parses the file itself, because the standard wave module reads neither float samples nor
    the header of a multichannel file.
    """
    try:
        data = path.read_bytes()
    except OSError as error:
        raise SpeechError(f"cannot read {path}: {error.strerror}") from None
    chunks: dict[bytes, bytes] = {}
    at = 12
    while data[:4] + data[8:12] == b"RIFFWAVE" and at + 8 <= len(data) and b"data" not in chunks:
        name, size = struct.unpack_from("<4sI", data, at)
        chunks[name] = data[at + 8 : at + 8 + size]
        at += 8 + size + size % 2
    header, body = chunks.get(b"fmt ", b""), chunks.get(b"data")
    if len(header) < 16 or body is None:
        raise SpeechError(f"{path} is not a WAV file")
    encoding, channels, rate, _, _, bits = struct.unpack_from("<HHIIHH", header)
    if encoding == EXTENSIBLE:
        encoding = int.from_bytes(header[24:26], "little")
    if bits not in {PCM: (8, 16, 24, 32), FLOAT: (32, 64)}.get(encoding, ()):
        raise SpeechError(f"{path} has an encoding other than PCM or float")
    if not channels or rate < 1000:
        raise SpeechError(f"{path} says that it has {channels} channels at {rate} Hz")
    width = bits // 8
    raw = np.frombuffer(body, np.uint8, len(body) - len(body) % (width * channels))
    if encoding == FLOAT:
        samples = np.nan_to_num(raw.view(f"<f{width}"), posinf=0, neginf=0)
    elif width == 1:
        samples = raw / 128 - 1
    else:
        samples = np.pad(raw.reshape(-1, width), ((0, 0), (4 - width, 0))).view("<i4") / 2**31
    return samples.reshape(-1, channels).mean(axis=1).astype(np.float32), rate


def open_microphone(device: str | None) -> tuple[Iterator[Samples], int]:
    """Returns an endless iterator over blocks of the microphone's sound, and their sample rate."""
    audio = library("sounddevice", "pip install sounddevice, and apt install libportaudio2")
    blocks: queue.SimpleQueue[Samples] = queue.SimpleQueue()
    try:
        stream = audio.InputStream(
            device=int(device) if device and device.isdecimal() else device,
            channels=1,
            dtype="float32",
            callback=lambda block, *_: blocks.put(block[:, 0].copy()),
        )
    except (audio.PortAudioError, ValueError) as error:
        raise SpeechError(f"cannot open the microphone: {error}") from None

    def listen() -> Iterator[Samples]:
        with stream:
            while True:
                try:
                    yield blocks.get(timeout=5)
                except queue.Empty:
                    raise SpeechError("the microphone has stopped giving sound") from None

    return listen(), round(stream.samplerate)


def frames_of(blocks: Iterable[Samples], length: int) -> Iterator[Samples]:
    """Cuts blocks of any size into frames of `length` samples."""
    rest = np.zeros(0, np.float32)
    for block in blocks:
        rest = np.concatenate([rest, block])
        while len(rest) >= length:
            yield rest[:length]
            rest = rest[length:]


def split_on_silence(
    blocks: Iterable[Samples], rate: int, threshold: float = THRESHOLD, pause: float = PAUSE_SECONDS
) -> Iterator[Samples]:
    """Yields each stretch of speech as soon as `pause` seconds of silence have followed it.

    A frame counts as speech if its RMS level is above `threshold`. Each stretch includes a little
    of the sound before it, so that a quiet first syllable is not lost.
    """
    length = round(FRAME_SECONDS * rate)
    lead_in: deque[Samples] = deque(maxlen=round(LEAD_IN_SECONDS / FRAME_SECONDS))
    speech: list[Samples] = []
    loud = quiet = 0
    enough = round(MIN_SPEECH_SECONDS / FRAME_SECONDS)
    for frame in frames_of(blocks, length):
        is_loud = bool(frame.std() > threshold)
        if not (speech or is_loud):
            lead_in.append(frame)
            continue
        speech += [*lead_in, frame]
        lead_in.clear()
        loud, quiet = loud + is_loud, 0 if is_loud else quiet + 1
        full = (len(speech) + 1) * length > MAX_SPEECH_SECONDS * rate
        if full or quiet * FRAME_SECONDS >= pause:
            if loud >= enough:
                yield np.concatenate(speech)
            speech, loud, quiet = [], 0, 0
    if loud >= enough:
        yield np.concatenate(speech)


def resample(samples: Samples, rate: int) -> Samples:
    """Converts samples to Whisper's rate. It works on the spectrum, which avoids aliasing."""
    if rate == WHISPER_RATE:
        return samples
    length = round(len(samples) * WHISPER_RATE / rate)
    converted = np.fft.irfft(np.fft.rfft(samples), length) * length / len(samples)
    return converted.astype(np.float32)


class Recogniser:
    """Transcribes English speech with a Whisper model, given by its hub id or its folder."""

    def __init__(self, model: str = DEFAULT_MODEL) -> None:
        remedy = "pip install torch transformers"
        library("torch", remedy)
        transformers = library("transformers", remedy)
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self._processor = transformers.WhisperProcessor.from_pretrained(model)
            self._model = transformers.WhisperForConditionalGeneration.from_pretrained(model)
        except (OSError, ValueError) as error:
            raise SpeechError(f"cannot load {model}: {' '.join(str(error).split())}") from None
        multilingual = getattr(self._model.generation_config, "is_multilingual", False)
        self._options = {"language": "en", "task": "transcribe"} if multilingual else {}

    def transcribe(self, samples: Samples, rate: int) -> str:
        """Returns the text of one stretch of speech."""
        sound = resample(samples, rate)
        features = self._processor(sound, sampling_rate=WHISPER_RATE, return_tensors="pt")
        limit = 10 + math.ceil(TOKENS_PER_SECOND * len(samples) / rate)
        tokens = self._model.generate(**features, max_new_tokens=limit, **self._options)
        return str(self._processor.batch_decode(tokens, skip_special_tokens=True)[0]).strip()


def publish(texts: Iterable[str], ros_arguments: list[str]) -> None:
    """Waits for a subscriber to the topic `speech`, and then publishes each text on it."""
    rclpy = library("rclpy", "source your ROS installation, or use --print-only")
    string = import_module("std_msgs.msg").String
    no_handlers = import_module("rclpy.signals").SignalHandlerOptions.NO
    rclpy.init(args=ros_arguments, signal_handler_options=no_handlers)
    publisher = rclpy.create_node("whisper").create_publisher(string, "speech", 100)
    try:
        deadline = time.monotonic() + SUBSCRIBER_WAIT_SECONDS
        while not publisher.get_subscription_count():
            if time.monotonic() > deadline:
                raise SpeechError(f"nothing listens to {publisher.topic_name}: start the assistant")
            time.sleep(0.05)
        for text in texts:
            publisher.publish(string(data=text))
            print(text, flush=True)
        publisher.wait_for_all_acked(import_module("rclpy.duration").Duration(seconds=5))
    finally:
        rclpy.shutdown()


def positive(text: str) -> float:
    """Parses a command-line value that must be a finite number above 0."""
    if not 0 < (number := float(text)) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return number


def main() -> int:
    """Runs the command, and returns its exit code."""
    parser = argparse.ArgumentParser(description=__doc__, epilog="--ros-args may follow.")
    parser.add_argument("wav", nargs="?", type=Path, help="Without it, the microphone is used.")
    parser.add_argument("--model", default=DEFAULT_MODEL, help="A Whisper hub id or folder.")
    parser.add_argument("--device", help="The microphone's name or number.")
    parser.add_argument(
        "--threshold", type=positive, default=THRESHOLD, help="The RMS level of speech, of 1."
    )
    parser.add_argument(
        "--pause", type=positive, default=PAUSE_SECONDS, help="Seconds of silence that end a turn."
    )
    parser.add_argument("--print-only", action="store_true", help="Publish nothing.")
    own = sys.argv.index("--ros-args") if "--ros-args" in sys.argv else len(sys.argv)
    arguments = parser.parse_args(sys.argv[1:own])
    try:
        blocks: Iterable[Samples]
        if arguments.wav:
            samples, rate = read_wav(arguments.wav)
            blocks = [samples]
        else:
            blocks, rate = open_microphone(arguments.device)
        recogniser = Recogniser(arguments.model)
        parts = split_on_silence(blocks, rate, arguments.threshold, arguments.pause)
        texts = filter(None, (recogniser.transcribe(part, rate) for part in parts))
        if arguments.print_only:
            for text in texts:
                print(text, flush=True)
        else:
            publish(texts, sys.argv[own:])
    except SpeechError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
