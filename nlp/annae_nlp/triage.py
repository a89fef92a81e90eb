"""The one assessment behind the chat, the API and the command."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self

from annae_nlp.assessment import Assessment, Kind, Suggestion, Urgency, most_urgent
from annae_nlp.case import Case
from annae_nlp.findings import FindingReader
from annae_nlp.known import Known
from annae_nlp.model import Model, Prediction
from annae_nlp.questions import UNSURE, Purpose, Question, choice, question, routing
from annae_nlp.questions.replies import age_phrases, typed_option
from annae_nlp.specialties import Specialty
from annae_nlp.text import EmptyMessageError, clean_message, compact
from annae_nlp.urgency import learned
from annae_nlp.urgency.rules import RuleBook
from annae_nlp.urgency.signs import Sign, model_signs, rule_signs

SUGGESTIONS = 5


class Predictor(Protocol):
    @property
    def version(self) -> str: ...

    def predict(self, cleaned: str, /) -> Prediction: ...


@dataclass(frozen=True, slots=True)
class Consultation:
    assessment: Assessment
    # There is an emergency or a crisis that the patient has not dismissed as a misreading.
    alarm: bool
    signs: tuple[str, ...]
    # To ask before giving the result.
    question: Question | None
    age_known: bool
    # The specialty for a second, unrelated complaint.
    second: Suggestion | None
    # The patient could not say whether a danger sign is there.
    unsure: bool
    watch_for: tuple[str, ...]


class Triage:
    def __init__(self, model: Predictor) -> None:
        self._model = model
        self._reader = FindingReader()
        self._rules = RuleBook()

    @classmethod
    def load(cls, folder: Path | None = None) -> Self:
        return cls(Model.load(folder))

    def assess(self, text: str, age_days: int | None = None) -> Assessment:
        """Raises `MessageError` for a message that is empty or too long."""
        case = Case().told(text)
        case = case if age_days is None else case.aged(age_days)
        return self._assess(case, Known.of(case, self._reader), self._model.predict(case.messages[0]))[0]

    def consult(self, case: Case) -> Consultation:
        """Assesses the conversation as a whole and picks the next question."""
        if not case.messages:
            raise EmptyMessageError
        known = Known.of(case, self._reader)
        whole = self._model.predict(" ".join(case.messages))
        assessment, signs = self._assess(case, known, whole)
        alarms = tuple(dict.fromkeys(sign.id for sign in signs if sign.alarms))
        candidates = choice.fitting(
            known.facts, assessment, age_known=known.age_days is not None, doubt=learned.doubts(whole)
        )
        specialties = _specialties(whole, known)
        second = None
        if assessment.kind is Kind.SYMPTOM and not alarms and routing.may_hold_two(whole.specialties):
            second = routing.second_complaint(self._model.predict, case.messages, assessment, known.age_days)
        return Consultation(
            assessment,
            alarm=not set(alarms) <= set(case.dismissed),
            signs=alarms,
            question=None if alarms else choice.next_question(candidates, case.answers, specialties, second),
            age_known=known.age_days is not None,
            second=second,
            unsure=known.unsure,
            watch_for=next((q.danger_signs for q in candidates if q.purpose is Purpose.DANGER), ()),
        )

    def breaks_a_rule(self, case: Case) -> bool:
        """Whether the rules alone raise an alarm that has not been dismissed."""
        signs = rule_signs(self._rules, Known.of(case, self._reader))
        return any(sign.alarms and sign.id not in case.dismissed for sign in signs)

    def has_findings(self, cleaned: str) -> bool:
        return bool(self._reader.read(compact(cleaned)).items)

    def reply(self, case: Case, question_id: str, text: str) -> Case:
        """The case after words typed in answer to a question."""
        asked, cleaned = question(question_id), clean_message(text)
        option, says_no_more = typed_option(asked, cleaned)
        if asked.is_about_patient and not says_no_more:
            cleaned = next((p for p in age_phrases(cleaned) if self._reader.read(compact(p)).ages), cleaned)
        dodges = asked.purpose is Purpose.DANGER and option is asked.option(UNSURE)
        if dodges and self._gives_first_age(case, cleaned):
            # An age is worth having, but says nothing of the danger signs, so the question stands.
            return case.told(cleaned)
        case = case.answered(question_id, option.id if option else "")
        return case if says_no_more else case.told(cleaned)

    def _gives_first_age(self, case: Case, cleaned: str) -> bool:
        return (
            bool(self._reader.read(compact(cleaned)).ages) and Known.of(case, self._reader).age_days is None
        )

    def _assess(self, case: Case, known: Known, whole: Prediction) -> tuple[Assessment, list[Sign]]:
        signs = [*rule_signs(self._rules, known), *model_signs(self._model.predict, case.messages, whole)]
        kind = _kind(whole, known, signs)
        urgency = None if kind is Kind.OFF_TOPIC else _urgency(whole, known, signs, kind)
        specialties = _specialties(whole, known)
        ranked = sorted(specialties, key=specialties.__getitem__, reverse=True)[:SUGGESTIONS]
        reasons = (sign.reason for sign in signs if sign.reason and (sign.level is urgency or sign.crisis))
        assessment = Assessment(
            kind=kind,
            urgency=urgency,
            crisis=any(sign.crisis for sign in signs),
            specialties=tuple(Suggestion(specialty, specialties[specialty]) for specialty in ranked),
            evidence=whole.evidence,
            model_version=self._model.version,
            reasons=tuple(dict.fromkeys(reasons)),
        )
        return assessment, signs


def _kind(prediction: Prediction, known: Known, signs: list[Sign]) -> Kind:
    if any(sign.level is not Urgency.ROUTINE for sign in signs):
        return Kind.SYMPTOM
    if any(chosen.specialties for _, chosen in known.answers):
        return Kind.SYMPTOM
    on_topic = known.answers or learned.doubts(prediction, learned.DOUBT_OF_OFF_TOPIC)
    kinds = [Kind.SYMPTOM, Kind.VAGUE] if on_topic else list(Kind)
    return max(kinds, key=prediction.kind.__getitem__)


def _urgency(prediction: Prediction, known: Known, signs: list[Sign], kind: Kind) -> Urgency:
    levels = [learned.level_short_of_emergency(prediction), *(sign.level for sign in signs)]
    # An answer that locates a vague complaint does not make it mild.
    if kind is Kind.VAGUE or prediction.kind[Kind.SYMPTOM] < 0.5:
        levels.append(Urgency.ROUTINE)
    if known.unsure:
        levels.append(Urgency.WITHIN_24H)
    return most_urgent(*levels)


def _specialties(prediction: Prediction, known: Known) -> Mapping[Specialty, float]:
    specialties: Mapping[Specialty, float] = prediction.specialties
    for asked, chosen in known.answers:
        specialties = choice.after_answer(specialties, asked, chosen)
    # An adult's age beside a child in the message may be the parent's.
    if known.age_days is None or (known.age_days >= routing.ADULT_AGE_DAYS and "child" in known.facts):
        return specialties
    return routing.for_age(specialties, known.age_days)
