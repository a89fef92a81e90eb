"""The paper's cleaning steps: missing data, duplicates, and texts too short to route."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from annae_nlp.text import clean
from annae_nlp.training.examples import COLUMNS, Example, labelled_example
from annae_tables import BadRows, TableError, read_table

_SHORT_WORDS = 2


class Step(NamedTuple):
    name: str
    found: int
    dropped: int
    left: int


@dataclass(frozen=True)
class Cleaned:
    examples: list[Example]
    steps: list[Step]


def read_cleaned(path: Path, *, keep_duplicates: bool = False, drop_short: bool = False) -> Cleaned:
    """Raises `TableError` for rows that are wrong rather than missing, naming each."""
    examples, missing = _complete_rows(path)
    steps = [Step("Text or specialty missing", missing, missing, len(examples))]

    def step(name: str, passing: list[Example], *, applied: bool) -> list[Example]:
        left = passing if applied else examples
        steps.append(Step(name, len(examples) - len(passing), len(examples) - len(left), len(left)))
        return left

    distinct = list(dict.fromkeys(examples))
    examples = step("Same text and specialty as an earlier row", distinct, applied=not keep_duplicates)
    longer = [example for example in examples if len(example.text.split()) > _SHORT_WORDS]
    examples = step("Two words or fewer", longer, applied=drop_short)
    if not examples:
        raise TableError("no row is left after cleaning")
    return Cleaned(examples, steps)


def _complete_rows(path: Path) -> tuple[list[Example], int]:
    examples, missing, bad = [], 0, BadRows()
    for number, cells in read_table(path, COLUMNS).rows:
        with bad.checking(number):
            if clean(cells["text"]) and cells["specialty"]:
                examples.append(labelled_example(**cells))
            else:
                missing += 1
    bad.raise_if_any()
    return examples, missing
