"""What the patient's age and a second complaint do to the specialties."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from annae_nlp.assessment import Assessment, Kind, Suggestion
from annae_nlp.model import Prediction
from annae_nlp.specialties import Specialty
from annae_nlp.text import compact

PEDIATRIC_AGE_DAYS = 15 * 365
ADULT_AGE_DAYS = 19 * 365


def _group(names: str) -> frozenset[Specialty]:
    return frozenset(map(Specialty, names.split()))


# A child with one of their complaints sees a paediatrician first.
_GENERAL_MEDICINE = _group(
    "allergy cardiology endocrinology family_medicine gastroenterology hematology_oncology "
    "infectious_disease korean_medicine nephrology neurology pulmonology rheumatology"
)
# Complaints of one family are usually one illness: a cough, a sore throat and a fever.
_FAMILIES = [
    _group(family)
    for family in (
        "orthopedics neurosurgery pain_medicine rehabilitation rheumatology korean_medicine",
        "neurology neurosurgery pain_medicine psychiatry",
        "otolaryngology pulmonology allergy infectious_disease",
        "cardiology pulmonology thoracic_surgery psychiatry",
        "dermatology plastic_surgery allergy general_surgery",
        "gastroenterology general_surgery infectious_disease",
        "urology nephrology obstetrics_gynecology",
        "neurology otolaryngology",
    )
]
_UNSPECIFIC = _group("family_medicine pediatrics emergency_medicine")
_SEAM = re.compile(
    r"(?P<marked>그리고|그리구|그거랑|그것과|이거랑|별개로|별도로|또하나|하나더|또한가지|그밖에|게다가|간김에|가는김에|\n)"
    r"|(?<=[가-힣][고구])(?:요[.,]?|,)?(?=.{1,10}?[도는은이가에])|(?<=[요다][.])|(?<=[어아해워네려져나파]요|니다)(?![.])"
)
_SHORTEST_COMPLAINT = 5
_MOST_SEAMS = 3
# Each seam has the whole text read again, so a long one gets its likeliest seam alone.
_LONGEST_FOR_ALL_SEAMS = 200
# Each half must be this surely a complaint of one family for the two to count as two.
_SURE_OF_A_HALF = 0.8
_TRACE_OF_ANOTHER = 0.005


def for_age(specialties: Mapping[Specialty, float], age_days: int) -> Mapping[Specialty, float]:
    if age_days < PEDIATRIC_AGE_DAYS:
        sources, target = _GENERAL_MEDICINE, Specialty.PEDIATRICS
    elif age_days >= ADULT_AGE_DAYS:
        sources, target = frozenset({Specialty.PEDIATRICS}), Specialty.FAMILY_MEDICINE
    else:
        return specialties
    # A fifth stays behind, so that the order among the others survives.
    moved = {specialty: p * 0.2 if specialty in sources else p for specialty, p in specialties.items()}
    moved[target] += 0.8 * sum(specialties[source] for source in sources)
    return moved


def may_hold_two(specialties: Mapping[Specialty, float]) -> bool:
    """A second complaint nearly always leaves a trace in the reading of the whole."""
    best = max(specialties, key=specialties.__getitem__)
    return sum(p for other, p in specialties.items() if _unrelated(best, other)) >= _TRACE_OF_ANOTHER


def second_complaint(
    predict: Callable[[str], Prediction],
    messages: Sequence[str],
    assessment: Assessment,
    age_days: int | None,
) -> Suggestion | None:
    def suggest(half: str) -> Suggestion | None:
        prediction = predict(half.replace("\n", " "))
        specialties = (
            prediction.specialties if age_days is None else for_age(prediction.specialties, age_days)
        )
        specialty = max(specialties, key=specialties.__getitem__)
        related = sum(p for other, p in specialties.items() if not _unrelated(specialty, other))
        sure = min(related, prediction.kind[Kind.SYMPTOM]) >= _SURE_OF_A_HALF
        return Suggestion(specialty, specialties[specialty]) if sure else None

    ranked = {suggestion.specialty: suggestion.probability for suggestion in assessment.specialties}
    for front, back in _halves("\n".join(map(compact, messages))):
        if (
            (one := suggest(front))
            and (other := suggest(back))
            and _unrelated(one.specialty, other.specialty)
        ):
            # The complaint that the assessment of the whole serves worse.
            worse = min((other, one), key=lambda each: ranked.get(each.specialty, 0.0))
            return worse if _unrelated(assessment.specialties[0].specialty, worse.specialty) else None
    return None


def _halves(text: str) -> Iterator[tuple[str, str]]:
    """The likeliest ways in which compact text is two complaints joined by "and"."""
    seams = [
        seam
        for seam in _SEAM.finditer(text)
        if seam.start() >= _SHORTEST_COMPLAINT and len(text) - seam.end() >= _SHORTEST_COMPLAINT
    ]
    seams.sort(key=lambda seam: (not seam["marked"], abs(seam.start() - len(text) / 2)))
    for seam in seams[: _MOST_SEAMS if len(text) <= _LONGEST_FOR_ALL_SEAMS else 1]:
        yield text[: seam.start()], text[seam.end() :]


@cache
def _unrelated(one: Specialty, other: Specialty) -> bool:
    pair = {one, other}
    return len(pair) == 2 and pair.isdisjoint(_UNSPECIFIC) and not any(pair <= family for family in _FAMILIES)
