"""Scores a folder that `annae train` wrote, one text at a time, as it is served."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from annae_nlp.model.folder import Manifest
from annae_nlp.model.networks import open_network
from annae_nlp.training.examples import Example, label_numbers, specialties_used
from annae_nlp.training.figures import served_probabilities
from annae_nlp.training.splits import is_dev
from annae_nlp.training.study import StudyError
from annae_nlp.training.study.results import Fold, Result

_FLOOR = np.finfo(np.float32).tiny


def score_trained(folder: Path, examples: Sequence[Example], *, dev_only: bool) -> Result:
    scored = [example for example in examples if not dev_only or is_dev(example.text)]
    if not scored:
        raise StudyError("the table has no dev rows; if the model was not trained on it, use --score all")
    probabilities, labels = served_probabilities(open_network(folder), scored), label_numbers(scored)
    # A table without paediatrics labels a child's fever otherwise, and paediatrics is then no mistake.
    in_table = specialties_used(examples)
    unranked = Fold(labels, probabilities)
    method = (
        "Its dev rows, which training holds out and uses only for calibration"
        if dev_only
        else "Every row: the figures are too high if the model was trained on any of them"
    )
    if outside := int((~in_table[unranked.first]).sum()):
        method += (
            f". Rows whose first choice was a specialty that the table lacks: {outside:,}. "
            f"With all specialties ranked, F1 is {unranked.figures.f1:.3f}"
        )
    fold = Fold(labels, np.log(np.maximum(probabilities * in_table, _FLOOR)), method)
    scope = f"{'dev' if dev_only else 'all'} rows, {in_table.sum()} specialties ranked"
    return Result(f"Model {Manifest.read(folder).version}", scope, [fold], is_cross_validated=False)
