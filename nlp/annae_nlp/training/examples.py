"""Labelled messages: a clinic's or the paper's table, and the project's own model-written corpus."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from annae_nlp.assessment import Kind, Urgency
from annae_nlp.specialties import Specialty, specialty_named
from annae_nlp.text import clean_message
from annae_tables import BadRows, TableError, read_table

CORPUS = Path(__file__).parent / "corpus"
COLUMNS = {
    "text": ("증상", "문장", "내용", "제목", "symptom", "sentence", "title"),
    "specialty": ("진료과", "진료과목", "전문과목", "과", "department", "label", "class"),
}


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    specialties: tuple[Specialty, ...] = ()  # The best first stop, then others that are right.
    kind: Kind = Kind.SYMPTOM
    urgency: Urgency | None = None
    crisis: bool = False

    @property
    def is_dangerous(self) -> bool:
        return self.crisis or bool(self.urgency and self.urgency.is_emergency)


def labelled_example(text: str, specialty: str) -> Example:
    if not (known := specialty_named(specialty)):
        raise ValueError(f"'{specialty}' is not the id or Korean name of one specialty")
    return Example(clean_message(text), (known,))


def read_labelled(path: Path) -> list[Example]:
    """A CSV or xlsx table of texts and specialties. Raises `TableError`, naming each bad row."""
    examples, bad = [], BadRows()
    for number, cells in read_table(path, COLUMNS).rows:
        with bad.checking(number):
            examples.append(labelled_example(**cells))
    bad.raise_if_any()
    if not examples:
        raise TableError("there are no rows under the header")
    return examples


def own_rows(path: Path) -> Iterator[dict[str, str]]:
    """The rows of one of the project's own tab-separated files."""
    with path.open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)


def read_corpus(folder: Path = CORPUS) -> list[Example]:
    return [
        Example(
            clean_message(row["text"]),
            tuple(map(Specialty, f"{row['specialty']} {row['also']}".split())),
            Kind(row["kind"]),
            Urgency(row["urgency"]) if row["urgency"] else None,
            row["crisis"] == "yes",
        )
        for path in sorted(folder.glob("*.tsv"))
        for row in own_rows(path)
    ]


def label_numbers(examples: Sequence[Example]) -> NDArray[np.intp]:
    """The place of each example's best specialty in `Specialty`."""
    order = list(Specialty)
    return np.array([order.index(example.specialties[0]) for example in examples], np.intp)


def specialties_used(examples: Sequence[Example]) -> NDArray[np.bool_]:
    """Marks each specialty that is some example's best."""
    return np.isin(range(len(Specialty)), label_numbers(examples))


def one_hot(examples: Sequence[Example]) -> NDArray[np.float32]:
    return np.eye(len(Specialty), dtype=np.float32)[label_numbers(examples)]
