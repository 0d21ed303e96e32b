"""Tests the steps of training that need no fitting and no pretrained model."""

import onnxruntime
import torch
from torch import nn

from rei_training.export import export_transformer
from rei_training.pipeline import Recipe, train


def test_a_resumed_run_moves_only_the_models_files(tmp_path):
    (draft := tmp_path / "model.partial").mkdir()
    reports = ("prepare.txt", "train_parser.txt", "train_ranker.txt")
    for name in (*reports, "parser.onnx", ".rei-0123456789abcdef.part"):
        (draft / name).write_text("kept")
    train(None, tmp_path / "model", Recipe())
    assert {path.name for path in tmp_path.rglob("*")} == {"model", "FIGURES.md", "parser.onnx"}


def test_a_transformer_is_exported_at_its_own_width(tmp_path):
    network = nn.Sequential()
    network.add_module("body", nn.Linear(16, 16))
    network.body.positions = torch.zeros(8, 16)
    export_transformer(network, tmp_path / "narrow.onnx")
    (pieces,) = onnxruntime.InferenceSession(tmp_path / "narrow.onnx").get_inputs()
    assert pieces.shape == [1, "length", 16]
