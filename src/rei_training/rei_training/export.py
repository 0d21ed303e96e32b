"""Exports the networks and tables to a model folder, with the large ones quantised to 8 bits."""

import json
import logging
import tempfile
import warnings
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from rei_tocc.fitting import Model
from rei_training.networks import Encoder, Parser, pretrained

TABLE_ROWS = 10_000
"""The number of phrase vectors that are precomputed, so that the encoder seldom has to run."""


def export_pretrained(folder: Path, phrases: Iterable[str]) -> Model:
    """Writes the parts that need no training: vocabulary, vectors and encoder.

    `phrases` are those whose vectors to precompute, the most important first.
    """
    bert, vocabulary = pretrained()
    (folder / "vocab.txt").write_text(
        "".join(f"{p}\n" for p in sorted(vocabulary, key=vocabulary.__getitem__)), "utf-8"
    )
    weights = bert.get_parameter("embeddings.word_embeddings.weight").detach().numpy()
    table = np.zeros(len(weights), [("scale", np.float32), ("values", np.int8, weights.shape[1])])
    table["scale"] = np.abs(weights).max(1) / 127
    table["values"] = np.round(weights / table["scale"][:, None])
    np.save(folder / "embeddings.npy", table)

    stored = list(
        dict.fromkeys(
            [*phrases, *filter(str.isalpha, sorted(vocabulary, key=vocabulary.__getitem__)[2000:])]
        )
    )
    stored = sorted(stored[:TABLE_ROWS])
    (folder / "vectors.json").write_text(json.dumps(stored, separators=(",", ":")), "utf-8")
    vectors = np.zeros((len(stored), weights.shape[1]), np.int8)
    np.save(folder / "vectors.npy", vectors)
    encoder, model = Encoder().eval(), Model(folder)
    ids = [model.pieces([phrase])[0] for phrase in stored]
    by_length = sorted(range(len(ids)), key=lambda row: len(ids[row]))
    for _, group in groupby(by_length, key=lambda row: len(ids[row])):
        for rows in torch.tensor(list(group)).split(256):
            with torch.no_grad():
                found = encoder(
                    torch.from_numpy(np.stack([model.embeddings(ids[r]) for r in rows]))
                )
            vectors[rows.numpy()] = (
                (127 * found / found.abs().amax(1, keepdim=True)).round().numpy()
            )
    np.save(folder / "vectors.npy", vectors)
    export_transformer(encoder, folder / "encoder.onnx")
    return Model(folder)


def export_transformer(network: Encoder | Parser, path: Path) -> None:
    """Writes the parser or the encoder as a quantised ONNX file."""
    with tempfile.TemporaryDirectory() as scratch:
        exact = Path(scratch) / path.name
        width = network.body.positions.shape[1]
        export_network(network, torch.zeros(1, 7, width), "pieces", 1, exact)
        logging.disable(logging.WARNING)
        # Seven-bit weights cannot overflow on the x86 processors that lack VNNI.
        quantize_dynamic(
            exact,
            path,
            ["MatMul"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )
        logging.disable(logging.NOTSET)


def export_network(network: nn.Module, example: Tensor, name: str, axis: int, path: Path) -> None:
    """Writes a network as ONNX. Its one input, `name`, may have any length along `axis`."""
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            (example,),
            path,
            input_names=[name],
            dynamic_axes={name: {axis: "length"}},
            opset_version=17,
            dynamo=False,
        )
