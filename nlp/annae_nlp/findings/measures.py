"""Ages, temperatures, durations and other readings. Their patterns are in data/measures.toml."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from annae_nlp.findings.context import compile_pattern
from annae_nlp.findings.phrases import Span


@dataclass(frozen=True, slots=True)
class Reading:
    quantity: str
    value: float
    span: Span


class Measures:
    def __init__(self, data: Mapping[str, Any]) -> None:
        self._numerals: dict[str, int] = data["numerals"]
        self._numeral = re.compile("|".join(sorted(self._numerals, key=len, reverse=True)))
        self._units: dict[str, float] = data["units"]
        self._bands: dict[str, dict[str, list[float]]] = data["bands"]
        self._patterns = [
            (
                entry["quantity"],
                frozenset(entry["needs"]),
                compile_pattern(entry["pattern"], data["parts"]),
                entry.get("values", {}),
            )
            for entry in data["patterns"]
        ]

    @property
    def names(self) -> set[str]:
        return {name for bands in self._bands.values() for name in bands}

    def read(self, text: str) -> Iterator[Reading]:
        """Earlier patterns win, so the 50일 of 생후 50일째 is an age and not also a duration."""
        taken: set[int] = set()
        letters = set(text)
        for quantity, needs, pattern, values in self._patterns:
            if letters.isdisjoint(needs):
                continue
            for match in pattern.finditer(text):
                number = range(*match.span("n"))
                if taken.isdisjoint(number):
                    taken.update(number)
                    yield Reading(quantity, values.get(match["n"]) or self._value(match), match.span())

    def bands(self, quantity: str, value: float) -> list[str]:
        """The findings that a reading amounts to: 38.5 °C is `fever`."""
        return [name for name, (low, high) in self._bands.get(quantity, {}).items() if low <= value < high]

    def _value(self, match: re.Match[str]) -> float:
        groups = match.groupdict()
        tenths = self._number(groups.get("tenths") or "0")
        return (self._number(groups["n"]) + tenths / 10) * self._units.get(groups.get("unit") or "", 1)

    def _number(self, written: str) -> float:
        if written[0].isdecimal():
            return float(written.replace(",", "."))
        total = digit = 0
        for numeral in self._numeral.findall(written):
            value = self._numerals[numeral]
            if value < 10:
                digit = value
            else:
                total, digit = total + value * (digit or 1), 0
        return total + digit
