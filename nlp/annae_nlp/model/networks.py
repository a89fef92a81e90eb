"""Runs an exported network of either family on a message's morphemes."""

from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from annae_nlp.model.folder import GRAPH, TABLE, TOKENIZER, VOCABULARY, Manifest, ModelError
from annae_nlp.model.terms import TermIndex
from annae_nlp.model.tokenizer import Morpheme


class Reading(NamedTuple):
    logits: NDArray[np.float32]  # Calibrated. The specialties come first.
    votes: NDArray[np.float32]  # What each morpheme adds to each specialty's logit.


class Network(Protocol):
    def read(self, tokens: list[Morpheme]) -> Reading: ...


def open_network(folder: Path) -> Network:
    return BertNetwork(folder) if Manifest.read(folder).family == "bert" else BiLstmNetwork(folder)


def _session(folder: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # A pool would burn a core while idle.
    return onnxruntime.InferenceSession(folder / GRAPH, options, providers=["CPUExecutionProvider"])


class BiLstmNetwork:
    def __init__(self, folder: Path) -> None:
        with (folder / VOCABULARY).open(encoding="utf-8") as lines:
            self._index = TermIndex(line.removesuffix("\n") for line in lines)
        with np.load(folder / TABLE) as stored:
            self._table, self._scales = stored["table"], stored["scales"]
        self._session = _session(folder)

    def read(self, tokens: list[Morpheme]) -> Reading:
        terms, counts = self._index.features(tokens)
        sums = np.add.reduceat(self._table.take(terms, axis=0).astype(np.float32), counts.cumsum() - counts)
        inputs = {"rows": (sums * self._scales)[None], "counts": counts.astype(np.float32)[None, :, None]}
        logits, votes = self._session.run(None, inputs)
        return Reading(logits[0], votes[0])


class BertNetwork:
    def __init__(self, folder: Path) -> None:
        try:
            from tokenizers import Tokenizer
        except ModuleNotFoundError as error:
            raise ModelError("serving a BERT needs the `bert` extra: pip install '.[bert]'") from error
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._session = _session(folder)

    def read(self, tokens: list[Morpheme]) -> Reading:
        encoding = self._tokenizer.encode([token.form for token in tokens], is_pretokenized=True)
        # A message longer than the network's window is read in parts.
        parts = [encoding, *encoding.overflowing]
        outputs = [
            self._session.run(None, {"tokens": np.array([part.ids], np.int32)})[0][0] for part in parts
        ]
        piece_votes = np.concatenate(outputs)
        # Special pieces belong to no morpheme, and go to a spare last row.
        owners = [len(tokens) if owner is None else owner for part in parts for owner in part.word_ids]
        votes = np.zeros((len(tokens) + 1, piece_votes.shape[1]), np.float32)
        np.add.at(votes, owners, piece_votes / len(piece_votes))
        return Reading(votes.sum(axis=0), votes[:-1])
