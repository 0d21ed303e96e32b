"""The parts of the Whisper example and of its benchmark that need no model."""

import struct
import sys
import wave
from importlib import import_module

import numpy as np
import pytest

from harness import ROOT


@pytest.fixture
def speech(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    return import_module("whisper_speech")


@pytest.fixture
def benchmark_script(monkeypatch, speech):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return import_module("recognition_cost")


def tone(seconds, rate, hertz=440, level=0.5):
    times = np.arange(round(seconds * rate)) / rate
    return (level * np.sin(2 * np.pi * hertz * times)).astype(np.float32)


def riff(header, body):
    chunks = [(b"LIST", b"odd"), (b"fmt ", header), (b"data", body)]
    data = b"".join(n + struct.pack("<I", len(c)) + c + b"\0" * (len(c) % 2) for n, c in chunks)
    return b"RIFF" + struct.pack("<I", len(data) + 4) + b"WAVE" + data


@pytest.mark.parametrize(
    ("width", "channels", "rate"), [(1, 1, 8000), (2, 2, 44100), (3, 6, 48000), (4, 1, 96000)]
)
def test_pcm_of_any_width_channels_and_rate_is_read(speech, tmp_path, width, channels, rate):
    sound, path = tone(0.02, rate), tmp_path / "a.wav"
    levels = [round(float(x) * 2 ** (8 * width - 1)) + 128 * (width == 1) for x in sound]
    with wave.open(str(path), "wb") as file:
        file.setparams((channels, width, rate, 0, "NONE", ""))
        file.writeframes(
            b"".join(n.to_bytes(width, "little", signed=width > 1) * channels for n in levels)
        )
    samples, found = speech.read_wav(path)
    assert found == rate
    assert samples == pytest.approx(sound, abs=0.005)


def test_floats_under_an_extensible_header_are_read_even_if_cut_short(speech, tmp_path):
    header = struct.pack("<HHIIHHHHIH14x", 0xFFFE, 2, 16000, 128000, 8, 32, 22, 32, 3, 3)
    body = np.array([0.5, 0, np.nan, -1, 1, 1], "<f4").tobytes()
    (tmp_path / "a.wav").write_bytes(riff(header, body)[:-3])
    assert speech.read_wav(tmp_path / "a.wav")[0].tolist() == [0.25, -0.5]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot read"),
        (b"", "is not a WAV file"),
        (b"ID3" * 99, "is not a WAV file"),
        (riff(struct.pack("<HHIIHH", 7, 1, 8000, 8000, 1, 8), b"ab"), "other than PCM or float"),
        (riff(struct.pack("<HHIIHH", 1, 0, 8000, 8000, 1, 8), b"ab"), "0 channels"),
    ],
)
def test_a_bad_file_is_one_clear_line(speech, tmp_path, monkeypatch, capsys, content, cause):
    if content is not None:
        (tmp_path / "a.wav").write_bytes(content)
    monkeypatch.setattr(sys, "argv", ["whisper_speech.py", str(tmp_path / "a.wav")])
    assert speech.main() == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_a_missing_library_says_what_to_install(speech, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setitem(sys.modules, "sounddevice", None)
    with pytest.raises(speech.SpeechError, match="pip install torch transformers"):
        speech.Recogniser()
    with pytest.raises(speech.SpeechError, match="pip install sounddevice"):
        speech.open_microphone(None)


@pytest.mark.parametrize(("rate", "blocks"), [(8000, 1), (44100, 997)])
def test_sound_is_split_at_pauses_and_clicks_are_ignored(speech, rate, blocks):
    spans = [(1, 0), (0.02, 0.5), (1, 0), (1, 0.5), (0.3, 0), (1, 0.5), (2, 0), (0.3, 0.5)]
    sound = np.concatenate([tone(seconds, rate, level=level) for seconds, level in spans])
    sound += 0.1 + np.random.default_rng(0).normal(0, 0.002, len(sound)).astype(np.float32)
    parts = speech.split_on_silence(np.array_split(sound, blocks), rate)
    assert [len(part) / rate for part in parts] == pytest.approx([3.3, 0.6], abs=0.1)


def test_endless_sound_is_cut_to_what_whisper_takes(speech):
    lengths = [len(part) / 8000 for part in speech.split_on_silence([tone(66, 8000)], 8000)]
    assert lengths == [30, 30, 6]


@pytest.mark.parametrize("rate", [8000, 16000, 22050, 48000])
def test_resampling_keeps_speech_and_does_not_alias(speech, rate):
    whistle = tone(1, rate, 10000) if rate > 20000 else 0
    assert speech.resample(tone(1, rate) + whistle, rate) == pytest.approx(tone(1, 16000), abs=1e-3)


@pytest.mark.parametrize(
    ("heard", "errors"),
    [("don't PUT it down", 0), ("Put it town now.", 3), ("", 4), ("oh don't put it down", 1)],
)
def test_word_errors(benchmark_script, heard, errors):
    words = map(benchmark_script.words_of, ("Don't put it down!", heard))
    assert benchmark_script.word_errors(*words) == errors


def test_the_benchmark_names_a_bad_line(benchmark_script, speech, tmp_path):
    (tmp_path / "a").write_text('{"turns": [{"text": "Hi."}]}\n\n{"turns": []}\n')
    with pytest.raises(speech.SpeechError, match="line 3: it is not a dialogue"):
        benchmark_script.read_dialogues(tmp_path / "a")
