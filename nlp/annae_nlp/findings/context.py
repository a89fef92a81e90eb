"""Whether a finding is asserted of the patient now. The rules are in data/context.toml."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any, Self

from annae_nlp.findings.phrases import Span

_PART = re.compile(r"\$([a-z_]+)")


class Status(StrEnum):
    PRESENT = auto()
    LONG_STANDING = auto()
    RESOLVED = auto()
    DENIED = auto()
    PAST = auto()
    HYPOTHETICAL = auto()
    # Family history, a pet, the news. A relative who is ill now is the patient.
    SOMEONE_ELSES = auto()


class Direction(StrEnum):
    """Where a cue looks for the finding that it modifies."""

    FORWARD = auto()
    BACKWARD = auto()
    NEXT_WORD = auto()


def compile_pattern(source: str, parts: Mapping[str, str]) -> re.Pattern[str]:
    """A verbose regular expression in which `$name` stands for one of `parts`."""
    while (filled := _PART.sub(lambda name: f"(?:{parts[name[1]]})", source)) != source:
        source = filled
    return re.compile(source, re.VERBOSE)


@dataclass(frozen=True, slots=True)
class ContextRule:
    status: Status
    direction: Direction
    cues: re.Pattern[str]
    scope: int
    between: re.Pattern[str] | None
    terminators: re.Pattern[str] | None
    # The findings that it applies to; all, if empty.
    only: frozenset[str]

    @classmethod
    def parse(cls, entry: Mapping[str, Any], parts: Mapping[str, str]) -> Self:
        # A decoy is matched first, so that the cue inside it is passed over.
        decoys = f"(?:{entry['decoys']})|" if "decoys" in entry else ""
        return cls(
            Status(entry["status"]),
            Direction(entry["direction"]),
            compile_pattern(f"{decoys}(?P<cue>{entry['cues']})", parts),
            entry.get("scope", 0),
            compile_pattern(entry["between"], parts) if "between" in entry else None,
            compile_pattern(entry["terminators"], parts) if "terminators" in entry else None,
            frozenset(entry.get("only", "").split()),
        )

    def covers(self, text: str, cues: Sequence[Span], words: Sequence[Span]) -> bool:
        if self.direction is Direction.BACKWARD:
            end = words[-1][1]
            index = bisect_left(cues, (end,))
            # The finding's last syllables may be the very ending that closes its sentence.
            return index < len(cues) and self._reaches(text, end, cues[index][0], overlap=2)
        for start, _ in words if self.direction is Direction.NEXT_WORD else words[-1:]:
            index = bisect_right(cues, start, key=lambda cue: cue[1])
            if index and self._reaches(text, cues[index - 1][1], start):
                return True
        return False

    def _reaches(self, text: str, start: int, end: int, overlap: int = 0) -> bool:
        return (
            end - start <= self.scope
            and not (self.between and not self.between.fullmatch(text, start, end))
            and not (self.terminators and self.terminators.search(text, start - overlap, end))
        )


class Context:
    """The cues of one message."""

    def __init__(self, rules: Sequence[ContextRule], text: str) -> None:
        self._text = text
        self._cued: list[tuple[ContextRule, list[Span]]] = []
        searched: re.Pattern[str] | None = None
        cues: list[Span] = []
        for rule in rules:
            # Neighbouring rules often share their cues.
            if rule.cues is not searched:
                searched = rule.cues
                cues = [match.span() for match in searched.finditer(text) if match["cue"]]
            if cues:
                self._cued.append((rule, cues))

    def status(self, name: str, words: Sequence[Span]) -> Status:
        """The first rule that covers the words decides."""
        for rule, cues in self._cued:
            if (not rule.only or name in rule.only) and rule.covers(self._text, cues, words):
                return rule.status
        return Status.PRESENT
