"""Runs the trained model with ONNX Runtime. README.md in this folder is its model card."""

import json
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import BertWordPieceTokenizer

from rei_core import InputError
from rei_tocc.parse.tags import Array, Tags

MAX_PIECES = 500
"""The most word pieces, which are the tokenizer's tokens, that a parsed turn may have."""
MAX_PHRASE_PIECES = 32
"""A phrase with more word pieces than this is embedded by its start alone."""


class Model:
    """The three networks and their tables, from a folder that `make train` wrote.

    The parser tags the words of a turn (`tags`), the encoder embeds phrases (`embed`), and the
    ranker scores candidates (`rank`). Recent results of the first two are cached.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._tokenizer = BertWordPieceTokenizer(str(folder / "vocab.txt"))
        self._embeddings = np.load(folder / "embeddings.npy")
        self._vectors = np.load(folder / "vectors.npy")
        self._rows = {
            phrase: row
            for row, phrase in enumerate(json.loads((folder / "vectors.json").read_bytes()))
        }
        self.tags = lru_cache(maxsize=512)(self._tags)
        self._ids = lru_cache(maxsize=8192)(self._ids_of)
        self._encode = lru_cache(maxsize=8192)(self._encoded)

    def pieces(self, words: Sequence[str]) -> tuple[list[int], list[int]]:
        """Returns the ids of the words' pieces, and the index of each word's first piece."""
        ids, starts = [self._tokenizer.token_to_id("[CLS]")], []
        for word in words:
            starts.append(len(ids))
            ids += self._ids(word)
        return [*ids, self._tokenizer.token_to_id("[SEP]")], starts

    def embeddings(self, ids: Sequence[int]) -> Array:
        """Returns the pretrained vectors of word pieces, which the parser and the encoder share."""
        rows = self._embeddings[list(ids)]
        result: Array = rows["values"] * rows["scale"][:, None]
        return result

    def embed(self, phrases: Sequence[str]) -> Array:
        """Returns a unit vector for each phrase. Those of common phrases come from a table."""
        rows = [self._rows.get(phrase, -1) for phrase in phrases]
        vectors: Array = self._vectors[rows].astype(np.float32)
        for place in (place for place, row in enumerate(rows) if row < 0):
            vectors[place] = self._encode(phrases[place])
        vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
        return vectors

    def rank(self, cues: Array) -> Array:
        """Returns a probability for each row of cues, and a last one for no candidate at all."""
        probabilities: Array = self._ranker.run(None, {"cues": cues})[0]
        return probabilities

    def load(self) -> None:
        """Loads the networks now, which otherwise happens when each is first used."""
        _ = self._parser, self._encoder, self._ranker

    def _ids_of(self, word: str) -> list[int]:
        found: list[int] = self._tokenizer.encode(word, add_special_tokens=False).ids
        return found or [self._tokenizer.token_to_id("[UNK]")]

    def _tags(self, words: tuple[str, ...]) -> Tags:
        ids, starts = self.pieces(words)
        if len(ids) - 2 > MAX_PIECES:
            raise InputError(f"a turn has {len(ids) - 2} word pieces; the limit is {MAX_PIECES}")
        *tables, turn = self._parser.run(None, {"pieces": self.embeddings(ids)[None]})
        acts, roles, flags, actions = (rows[0, starts] for rows in tables)
        return Tags(acts, roles, flags, actions, turn[0])

    def _encoded(self, phrase: str) -> Array:
        # Encode one phrase at a time, because quantisation would otherwise make a vector depend on
        # the rest of its batch.
        ids = self.pieces([phrase])[0][:MAX_PHRASE_PIECES]
        vector: Array = self._encoder.run(None, {"pieces": self.embeddings(ids)[None]})[0][0]
        return vector

    @cached_property
    def _parser(self) -> onnxruntime.InferenceSession:
        return self._session("parser")

    @cached_property
    def _encoder(self) -> onnxruntime.InferenceSession:
        return self._session("encoder")

    @cached_property
    def _ranker(self) -> onnxruntime.InferenceSession:
        return self._session("ranker")

    def _session(self, name: str) -> onnxruntime.InferenceSession:
        # Turns are too short for more threads to help, and a robot has other uses for its cores.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        path = str(self.folder / f"{name}.onnx")
        return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
