"""What the network is shown in an epoch: each example with fresh noise, and the answers to learn."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annae_nlp.assessment import Kind, Urgency, most_urgent
from annae_nlp.model.features import Features
from annae_nlp.model.heads import CRISIS, HEADS, KIND, SPECIALTY, URGENCY, WIDTH
from annae_nlp.model.terms import TermIndex
from annae_nlp.model.tokenizer import morphemes
from annae_nlp.specialties import Specialty
from annae_nlp.text import compact
from annae_nlp.training.examples import Example
from annae_nlp.training.noise import Asides, in_other_register, with_typos
from annae_nlp.urgency.learned import pieces

_SPECIALTIES, _KINDS, _LEVELS = list(Specialty), list(Kind), list(Urgency)
# A table has no urgency labels, but its questions to these specialties are hardly ever emergencies.
_CALM = {Specialty.DERMATOLOGY, Specialty.DENTISTRY, Specialty.PLASTIC_SURGERY, Specialty.REHABILITATION}
_CALM_URGENCY = (0.0, 0.0, 0.1, 0.8, 0.1)
# Complaints outnumber the other kinds many times over.
_KIND_WEIGHTS = {Kind.SYMPTOM: 0.6, Kind.VAGUE: 3, Kind.OFF_TOPIC: 2}
_CORPUS_REPEATS = 2
_MOST_TABLE_REPEATS = 6


@dataclass(frozen=True)
class Lessons:
    features: list[Features]
    targets: NDArray[np.float32]  # A distribution for each head.
    allowed: NDArray[np.float32]  # 0 where an answer takes no part in the softmax.
    weights: NDArray[np.float32]  # For each head; 0 where the example does not know the answer.


@dataclass(frozen=True)
class Taught:
    """A text from a table, with a distribution over specialties."""

    text: str
    specialties: NDArray[np.float32]

    @property
    def likeliest(self) -> Specialty:
        return _SPECIALTIES[self.specialties.argmax()]


class TaughtTable(NamedTuple):
    rows: Sequence[Taught]
    variants: Sequence[Taught]  # New texts that only the teachers labelled.
    specialties: NDArray[np.bool_]  # Those that the table uses.


class Syllabus:
    def __init__(
        self,
        corpus: Sequence[Example],
        table: TaughtTable,
        small_talk: Sequence[Example],
        index: TermIndex,
        seed: int,
    ) -> None:
        self.corpus, self.small_talk = corpus, small_talk
        self.table, self.variants, self.in_table = table
        self.index, self.rng, self.asides = index, random.Random(seed), Asides()
        self.complaints = [example for example in corpus if example.kind is Kind.SYMPTOM]
        self.harmless = [example for example in self.complaints if not example.is_dangerous]
        self.chatter = [example for example in (*corpus, *small_talk) if example.kind is Kind.OFF_TOPIC]
        self.alike: dict[Specialty, list[Taught]] = defaultdict(list)
        for row in self.table:
            self.alike[row.likeliest].append(row)
        # Most texts come round again without noise.
        texts = [row.text for row in (*corpus, *small_talk)] + [
            row.text for row in (*self.table, *self.variants)
        ]
        self.unchanged = {text: self._features(text) for text in texts}

    def _features(self, text: str) -> Features:
        return self.index.features(morphemes(compact(text)))

    def next_lessons(self) -> Lessons:
        own, sentences, taught = list(self._own_examples()), self._calm_sentences(), list(self._taught_rows())
        answers = own_targets(own), _danger_targets(sentences), _taught_targets(taught)
        targets, weights = map(np.concatenate, zip(*answers, strict=True))
        own += sentences
        allowed = np.ones_like(targets)
        # A table without paediatrics is no evidence against paediatrics.
        # Most rows leave out what their table lacks; the rest keep it from leading on texts like theirs.
        allowed[[n for n in range(len(own), len(targets)) if self.rng.random() < 0.85], SPECIALTY] = (
            self.in_table
        )
        texts = [example.text for example in own] + [row.text for row in taught]
        encoded = [self.unchanged.get(text) or self._features(text) for text in texts]
        return Lessons(encoded, targets, allowed, weights)

    def _own_examples(self) -> Iterator[Example]:
        rng = self.rng
        for example in [*self.corpus] * _CORPUS_REPEATS + rng.sample(
            self.small_talk, len(self.small_talk) // 2
        ):
            text = in_other_register(example.text) if rng.random() < 0.3 else example.text
            if example.kind is Kind.SYMPTOM:
                while rng.random() < 0.3:
                    text = self.asides.with_denial(text, example.specialties, rng)
                if rng.random() < 0.05 and self.chatter:
                    text = " ".join(rng.sample([text, rng.choice(self.chatter).text], 2))
            while example.kind is not Kind.OFF_TOPIC and rng.random() < 0.22:
                text = self.asides.with_chatter(text, rng)
            yield replace(example, text=with_typos(text, rng) if rng.random() < 0.25 else text)
        for example in self.complaints:
            # A crisis is rare, and is the likeliest to be mentioned only in passing.
            if rng.random() < (0.6 if example.crisis else 0.1):
                yield self._buried(example)

    def _buried(self, example: Example) -> Example:
        """Among other complaints, danger is still danger, and length alone is none."""
        parts = [example, *self.rng.choices(self.harmless, k=self.rng.randint(1, 3))]
        self.rng.shuffle(parts)
        return Example(
            " ".join(part.text for part in parts),
            example.specialties if example.is_dangerous else (),
            urgency=most_urgent(*(part.urgency for part in parts if part.urgency)),
            crisis=example.crisis,
        )

    def _calm_sentences(self) -> list[Example]:
        """A long message is also read sentence by sentence, and a harmless one holds no danger in any."""
        return [
            Example(piece, urgency=Urgency.ROUTINE)
            for example in self.harmless
            for piece in pieces(compact(example.text))
            if self.rng.random() < 0.6
        ]

    def _taught_rows(self) -> Iterator[Taught]:
        rng = self.rng
        # A clinic's few hundred rows would drown in the corpus.
        repeats = min(max(1, len(self.corpus) // (len(self.table) + 1)), _MOST_TABLE_REPEATS)
        for row in [*self.table] * repeats + rng.sample(self.variants, len(self.variants) // 3):
            text = row.text
            if rng.random() < 0.08:
                text = self.asides.with_denial(text, [row.likeliest], rng)
            yield Taught(with_typos(text, rng) if rng.random() < 0.1 else text, row.specialties)
        for row in rng.sample(self.table, len(self.table) // 25):
            yield self._post(row)

    def _post(self, first: Taught) -> Taught:
        """A whole post made of short rows: mostly on one subject, with a digression and courtesies."""
        rng = self.rng
        parts = [*rng.choices(self.alike[first.likeliest], k=rng.randint(2, 6)), rng.choice(self.table)]
        rng.shuffle(parts)
        text = " ".join(self.asides.with_chatter(part.text, rng) for part in parts)
        return Taught(text, np.mean([part.specialties for part in parts], axis=0))


def own_targets(examples: Sequence[Example]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The targets and head weights of examples that carry every label."""
    targets = np.zeros((len(examples), WIDTH), np.float32)
    weights = [_write_answers(example, target) for example, target in zip(examples, targets, strict=True)]
    return targets, np.array(weights, np.float32).reshape(-1, len(HEADS))


def _danger_targets(examples: Sequence[Example]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """For examples that say nothing sure of the specialty or the kind."""
    targets, weights = own_targets(examples)
    return targets, weights * np.array([0, 0, 0.4, 1], np.float32)


def _write_answers(example: Example, target: NDArray[np.float32]) -> tuple[float, ...]:
    """Fill in one row of targets, and give each head's weight."""
    if example.specialties:
        best, *others = example.specialties
        target[_SPECIALTIES.index(best)] = 0.75 if others else 1
        for other in others:
            target[_SPECIALTIES.index(other)] += 0.25 / len(others)
    elif example.kind is Kind.VAGUE:
        target[_SPECIALTIES.index(Specialty.FAMILY_MEDICINE)] = 0.3  # The usual first stop, weakly.
    target[KIND.start + _KINDS.index(example.kind)] = 1
    target[URGENCY.start + _LEVELS.index(example.urgency or Urgency.ROUTINE)] = 1
    target[CRISIS.start + example.crisis] = 1
    return (
        1,
        _KIND_WEIGHTS[example.kind],
        1 if example.urgency else 0.5,
        3 if example.crisis else 1,
    )


def _taught_targets(rows: Sequence[Taught]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    targets, weights = np.zeros((len(rows), WIDTH), np.float32), np.zeros((len(rows), len(HEADS)), np.float32)
    targets[:, [KIND.start + _KINDS.index(Kind.SYMPTOM), CRISIS.start]] = 1
    targets[:, URGENCY] = _CALM_URGENCY
    for place, row in enumerate(rows):
        targets[place, SPECIALTY], likeliest = row.specialties, row.likeliest
        # Only the specialty was labelled: the other answers are guesses, and weigh little.
        weights[place] = 1, 0.05, 0.15 * (likeliest in _CALM), 0.1 * (likeliest is not Specialty.PSYCHIATRY)
    return targets, weights
