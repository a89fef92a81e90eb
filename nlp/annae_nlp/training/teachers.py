"""Distillation: a fine-tuned BERT and a linear model say what else each text could be."""

import random
from collections.abc import Sequence
from pathlib import Path

from annae_nlp.model.heads import softmax
from annae_nlp.training.bert import BertClassifier
from annae_nlp.training.examples import Example, label_numbers, one_hot, specialties_used
from annae_nlp.training.lessons import Taught
from annae_nlp.training.linear import LinearClassifier
from annae_nlp.training.noise import cropped

_BERT_SHARE = 0.65
_LABEL_SHARE = 0.3


def taught_rows(
    table: Sequence[Example], checkpoint: str, weights: Path | None, seed: int
) -> tuple[list[Taught], list[Taught]]:
    """The table with softened labels, and new variants of its texts that only the teachers label."""
    rng, texts = random.Random(seed), [example.text for example in table]
    labels = one_hot(table)
    bert = BertClassifier(checkpoint, texts)
    if weights and weights.exists():
        bert.network.load_weights(weights)
    else:
        bert.fit(texts, labels, seed=seed)
        if weights:
            bert.network.save_weights(weights)
    linear = LinearClassifier()
    linear.fit(texts, label_numbers(table).tolist())

    parts = [cropped(text, rng) for text in texts]
    splices = [f"{cropped(text, rng)} {cropped(rng.choice(texts), rng)}" for text in texts]
    variants = list(dict.fromkeys(parts + splices))
    every = texts + variants
    opinions = softmax(_BERT_SHARE * bert.logits(every) + (1 - _BERT_SHARE) * linear.logits(every))
    opinions[: len(texts)] = _LABEL_SHARE * labels + (1 - _LABEL_SHARE) * opinions[: len(texts)]
    opinions[:, ~specialties_used(table)] = 0
    rows = [Taught(text, opinion) for text, opinion in zip(every, opinions, strict=True)]
    return rows[: len(texts)], rows[len(texts) :]
