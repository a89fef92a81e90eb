"""Trains a model from start to finish and leaves it in a folder, ready to serve."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np
from numpy.typing import NDArray

from annae_nlp.model.heads import HEADS, WIDTH
from annae_nlp.model.networks import open_network
from annae_nlp.model.terms import TermIndex
from annae_nlp.model.tokenizer import morphemes
from annae_nlp.text import compact
from annae_nlp.training.bilstm import BiLstm
from annae_nlp.training.calibration import fit_mix
from annae_nlp.training.examples import Example, label_numbers, one_hot, specialties_used
from annae_nlp.training.export import export_bert, export_bilstm, write_manifest
from annae_nlp.training.figures import served_probabilities, specialty_figures
from annae_nlp.training.lessons import Syllabus, Taught, TaughtTable, own_targets
from annae_nlp.training.splits import is_dev
from annae_nlp.training.vocabulary import build_vocabulary


@dataclass(frozen=True)
class Data:
    table: Sequence[Example]
    corpus: Sequence[Example]
    small_talk: Sequence[Example] = ()

    def where(self, keep: Callable[[Example], bool]) -> "Data":
        return Data(*(list(filter(keep, part)) for part in (self.table, self.corpus, self.small_talk)))


@dataclass(frozen=True)
class Options:
    family: str = "bilstm"
    epochs: int | None = None
    seed: int = 0
    bert: str | None = None  # The model to fine-tune, or for a BiLSTM its teacher.
    teacher_weights: Path | None = None


def train(data: Data, options: Options, out: Path) -> dict[str, Any]:
    """Returns the figures on the dev rows, which set the calibration and nothing else."""
    keras.utils.set_random_seed(options.seed)
    rows, dev = data.where(lambda row: not is_dev(row.text)), data.where(lambda row: is_dev(row.text))
    # Whatever is in `out` stays whole until the new model has been run.
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (_train_bert if options.family == "bert" else _train_bilstm)(rows, dev, options, folder)
        record: dict[str, Any] = {"seed": options.seed, "bert": options.bert and Path(options.bert).name}
        record["rows"] = {name: len(part) for name, part in vars(rows).items()}
        write_manifest(folder, options.family, record)
        record["dev"] = _dev_figures(folder, rows, dev)
        write_manifest(folder, options.family, record)
        out.mkdir(parents=True, exist_ok=True)
        for file in folder.iterdir():
            shutil.copyfile(file, out / file.name)
    return record


def _train_bilstm(rows: Data, dev: Data, options: Options, folder: Path) -> None:
    if options.bert and rows.table:
        from annae_nlp.training.teachers import taught_rows

        table, variants = taught_rows(rows.table, options.bert, options.teacher_weights, options.seed)
    else:
        table = [Taught(row.text, label) for row, label in zip(rows.table, one_hot(rows.table), strict=True)]
        variants = []
    vocabulary = build_vocabulary(row.text for row in (*rows.table, *rows.corpus, *rows.small_talk))
    index = TermIndex(vocabulary)
    taught = TaughtTable(table, variants, specialties_used(rows.table))
    syllabus = Syllabus(rows.corpus, taught, rows.small_talk, index, options.seed)
    network = BiLstm(len(vocabulary))
    network.fit(syllabus.next_lessons, options.epochs or 8, options.seed)
    export_bilstm(network, vocabulary, _calibrated_mix(network, index, dev), folder)


def _calibrated_mix(network: BiLstm, index: TermIndex, dev: Data) -> NDArray[np.float32]:
    examples = [*dev.corpus, *dev.table]
    logits = network.logits([index.features(morphemes(compact(row.text))) for row in examples])
    targets, _ = own_targets(examples)
    mix = np.zeros((2, WIDTH), np.float32)
    for name, head in HEADS.items():
        # A table knows the specialty alone; the corpus knows it only for complaints.
        known = [
            bool(row.specialties) if name == "specialty" else n < len(dev.corpus)
            for n, row in enumerate(examples)
        ]
        mix[:, head] = fit_mix(logits[known][:, :, head], targets[known][:, head].argmax(axis=1))[:, None]
    return mix


def _train_bert(rows: Data, dev: Data, options: Options, folder: Path) -> None:
    from annae_nlp.training.bert import DEFAULT_CHECKPOINT, BertClassifier

    def routed(data: Data) -> tuple[list[str], list[Example]]:
        examples = [row for row in (*data.table, *data.corpus) if row.specialties]
        # Spaced by the tagger, as in serving, so that the writer's spacing cannot matter.
        return [" ".join(token.form for token in morphemes(compact(row.text))) for row in examples], examples

    (texts, examples), (dev_texts, dev_examples) = routed(rows), routed(dev)
    network = BertClassifier(options.bert or DEFAULT_CHECKPOINT, texts, dtype="float32")
    network.fit(texts, one_hot(examples), epochs=options.epochs or 4, seed=options.seed)
    [sharpness] = fit_mix(network.logits(dev_texts)[:, None], label_numbers(dev_examples))
    export_bert(network, float(sharpness), folder)


def _dev_figures(folder: Path, rows: Data, dev: Data) -> dict[str, dict[str, float]]:
    network = open_network(folder)
    everyday = [row for row in dev.corpus if row.specialties and not row.is_dangerous]
    parts = {"table": (dev.table, specialties_used(rows.table)), "corpus": (everyday, None)}
    return {
        name: specialty_figures(served_probabilities(network, examples), examples, ranked)
        for name, (examples, ranked) in parts.items()
        if examples
    }
