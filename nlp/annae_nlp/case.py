"""What is known of one complaint, small enough to travel in the conversation's state."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

from annae_nlp.questions import question
from annae_nlp.text import MessageError, clean_message

MAX_MESSAGES = 20
MAX_TOTAL_CHARACTERS = 3000
_FORMAT = 1


class FullCaseError(MessageError):
    def __init__(self) -> None:
        super().__init__(
            f"a case holds {MAX_MESSAGES} messages and {MAX_TOTAL_CHARACTERS:,} characters at most"
        )


@dataclass(frozen=True, slots=True)
class Case:
    messages: tuple[str, ...] = ()
    # Question and option ids. An empty option marks a question answered in the patient's own words.
    answers: tuple[tuple[str, str], ...] = ()
    age_days: int | None = None
    dismissed: tuple[str, ...] = ()

    def told(self, text: str) -> Self:
        messages = (*self.messages, clean_message(text))
        if len(messages) > MAX_MESSAGES or sum(map(len, messages)) > MAX_TOTAL_CHARACTERS:
            raise FullCaseError
        return replace(self, messages=messages)

    def corrected(self, text: str) -> Self:
        """The same patient with another complaint."""
        kept = tuple(answer for answer in self.answers if question(answer[0]).is_about_patient and answer[1])
        return type(self)(answers=kept, age_days=self.age_days).told(text)

    def answered(self, question_id: str, option_id: str) -> Self:
        asked = question(question_id)
        if option_id:
            asked.option(option_id)
        others = (answer for answer in self.answers if answer[0] != question_id)
        return replace(self, answers=(*others, (question_id, option_id)))

    def aged(self, age_days: int) -> Self:
        if age_days < 0:
            raise ValueError("an age cannot be negative")
        return replace(self, age_days=age_days)

    def dismissing(self, signs: Iterable[str]) -> Self:
        return replace(self, dismissed=tuple(sorted({*self.dismissed, *signs})))

    def to_json(self) -> dict[str, Any]:
        return {
            "format": _FORMAT,
            "messages": list(self.messages),
            "answers": dict(self.answers),
            "age_days": self.age_days,
            "dismissed": list(self.dismissed),
        }

    @classmethod
    def from_json(cls, stored: object) -> Self:
        match stored:
            case {
                "format": version,
                "messages": list(messages),
                "answers": dict(answers),
                "age_days": int() | None as age_days,
                "dismissed": list(dismissed),
            } if version == _FORMAT and all(
                isinstance(text, str) for text in (*messages, *answers.values(), *dismissed)
            ):
                case = cls().dismissing(dismissed)
                for message in messages:
                    case = case.told(message)
                for question_id, option_id in answers.items():
                    case = case.answered(question_id, option_id)
                return case if age_days is None else case.aged(age_days)
        raise ValueError("not a stored case")
