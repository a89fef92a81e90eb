import pytest

from annae_nlp.assessment import Urgency
from annae_nlp.case import Case
from annae_nlp.findings import FindingReader
from annae_nlp.questions import Purpose, questions
from annae_nlp.triage import Triage
from tests.support.predictions import ScriptedModel, prediction

DANGER_SIGNS = [
    pytest.param(question, option, id=f"{question.id}-{option.id}")
    for question in questions().values()
    for option in question.options
    if question.purpose is Purpose.DANGER and option.findings
]


@pytest.fixture(scope="module")
def calm():
    return Triage(ScriptedModel())


def told(text):
    return Case().told(text)


def test_every_question_ends_with_not_sure_and_names_only_findings_that_exist():
    confirmed = {name for question in questions().values() for o in question.options for name in o.findings}
    areas = {name for name in confirmed if name.startswith("area_")}
    known = FindingReader().names | areas | {"symptom", "vague", "self_care", "age_known"}
    assert confirmed <= known
    for question in questions().values():
        assert question.options[-1].label == "잘 모르겠어요"
        assert len(question.options) <= 8
        assert set().union(*(condition.names for condition in question.when)) <= known, question.id


@pytest.mark.parametrize(("question", "option"), DANGER_SIGNS)
def test_every_danger_sign_alarms_whatever_else_was_said(calm, question, option):
    excuses = "공황이 있고 코가 막혔고 과식했고 시술을 받았고 3주째예요"
    consultation = calm.consult(told(excuses).answered(question.id, option.id))
    assert consultation.alarm
    assert consultation.question is None
    assert option.label in consultation.assessment.reasons


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("가슴이 답답해요", "chest_signs"),
        ("머리가 아파요", "headache_signs"),
        ("배가 아파요", "belly_signs"),
        ("열이 나요", "fever_signs"),
        ("머리를 부딪혔어요", "head_injury_signs"),
        ("우울해요", "mood_signs"),
        ("여드름이 나요", None),
        ("석 달째 무릎이 아파요", None),
        ("열은 없고 머리도 안 아파요", None),
    ],
)
def test_danger_signs_are_asked_only_of_risky_complaints(calm, text, asked):
    question = calm.consult(told(text)).question
    assert (question and question.id) == asked


@pytest.mark.parametrize(
    ("question", "option"), [sign for sign in DANGER_SIGNS if "의식" in sign.values[1].label]
)
def test_clouded_consciousness_always_calls_an_ambulance(calm, question, option):
    case = told("불편해요").answered(question.id, option.id)
    assert calm.consult(case).assessment.urgency is Urgency.CALL_119


def test_itchy_eyes_bring_no_question_about_skin():
    triage = Triage(ScriptedModel(prediction(dermatology=0.45, allergy=0.4)))
    assert triage.consult(told("몸이 가려워요")).question.id == "skin_kind"
    assert triage.consult(told("눈이 가려워요")).question is None


def test_not_sure_is_not_no(calm):
    no = calm.consult(told("머리가 아파요").answered("headache_signs", "none"))
    unsure = calm.consult(told("머리가 아파요").answered("headache_signs", "unsure"))
    assert (no.assessment.urgency, no.unsure) == (Urgency.ROUTINE, False)
    assert (unsure.assessment.urgency, unsure.unsure) == (Urgency.WITHIN_24H, True)
    assert "한쪽 마비나 어눌해진 말" in no.watch_for


def test_three_questions_at_most_and_one_is_kept_for_the_age(calm):
    case, asked = told("열이 나고 머리가 아프고 배가 아프고 어지럽고 토했어요"), []
    while question := calm.consult(case).question:
        asked.append(question.id)
        case = case.answered(question.id, "unsure")
    assert len(asked) == 3
    assert asked[-1] == "who"


def test_self_care_waits_for_the_age_and_an_old_patient_does_not_get_it():
    triage = Triage(ScriptedModel(prediction(urgency="self_care")))
    case = told("콧물이 나요")
    assert triage.consult(case).question.id == "who"
    assert triage.consult(told("34살인데 콧물이 나요")).question is None
    assert triage.consult(case.answered("who", "self")).assessment.urgency is Urgency.SELF_CARE
    assert triage.consult(case.answered("who", "elderly")).assessment.urgency is Urgency.ROUTINE
    assert not triage.consult(case.answered("who", "unsure")).age_known


def test_a_vague_complaint_is_resolved_by_questions():
    triage = Triage(ScriptedModel(prediction(kind="vague", urgency="self_care", family_medicine=0.97)))
    case = told("몸이 안 좋아요")
    for expected, answer in [("where", "face"), ("face_part", "eye")]:
        assert triage.consult(case).question.id == expected
        case = case.answered(expected, answer)
    consultation = triage.consult(case)
    assert consultation.question is None
    assert consultation.assessment.kind == "symptom"
    assert consultation.assessment.urgency is Urgency.ROUTINE
    assert consultation.assessment.specialties[0].specialty == "ophthalmology"


@pytest.mark.parametrize(
    ("specialties", "asked"),
    [
        ({"otolaryngology": 0.45, "neurology": 0.4}, "dizziness_kind"),
        ({"gastroenterology": 0.45, "urology": 0.4}, "belly_company"),
        ({"otolaryngology": 0.9}, None),
        ({"dentistry": 0.49, "dermatology": 0.49}, None),
    ],
)
def test_the_question_that_separates_close_specialties_is_chosen(specialties, asked):
    triage = Triage(ScriptedModel(prediction(**specialties)))
    question = triage.consult(told("석 달째 어지럽고 배가 아파요")).question
    assert (question and question.id) == asked


def test_an_answer_turns_the_ranking():
    triage = Triage(ScriptedModel(prediction(otolaryngology=0.5, neurology=0.3)))
    case = told("석 달째 어지러워요")
    first = [
        triage.consult(case.answered("dizziness_kind", answer)).assessment.specialties[0].specialty
        for answer in ("unsteady", "unsure")
    ]
    assert first == ["neurology", "otolaryngology"]


@pytest.mark.parametrize(
    ("asked", "text", "option", "kept"),
    [
        ("chest_signs", "네", "sweat", None),
        ("chest_signs", "다 있어요", "sweat", None),
        ("chest_signs", "두 번째요", "crushing", None),
        ("chest_signs", "네, 팔로 퍼져요", "spreading", "네, 팔로 퍼져요"),
        ("chest_signs", "아뇨", "none", None),
        ("chest_signs", "네 없어요", "none", None),
        ("chest_signs", "아니요 근데 기침은 나요", "none", "아니요 근데 기침은 나요"),
        ("chest_signs", "몰라요ㅠㅠ", "unsure", None),
        ("chest_signs", "그리고 기침도 나요", "unsure", "그리고 기침도 나요"),
        ("chest_signs", "몰라요 숨이 안 쉬어져요", "unsure", "몰라요 숨이 안 쉬어져요"),
        ("mood_signs", "가끔요", "thoughts", "가끔요"),
        ("mood_signs", "그럴 때 있어요", "thoughts", "그럴 때 있어요"),
        ("mood_signs", "그런 생각 안 들어요", "unsure", "그런 생각 안 들어요"),
        ("where", "무릎이요", "limbs", "무릎이요"),
        ("where", "머리는 아니에요", "", "머리는 아니에요"),
        ("who", "65세 이상", "elderly", None),
        ("who", "50일", "", "생후 50일"),
        ("who", "34", "", "34살"),
        ("who", "딸이고 세 살이에요", "", "딸이고 세 살이에요"),
    ],
)
def test_typed_answers(calm, asked, text, option, kept):
    case = calm.reply(told("불편해요"), asked, text)
    assert case.answers == ((asked, option),)
    assert case.messages[1:] == ((kept,) if kept else ())


@pytest.mark.parametrize("word", ["아니요", "없어요", "네", "몰라요"])
def test_a_long_run_of_one_answer_has_one_reading(calm, word):
    """With two readings of a word, the pattern would try 2 ** 300 of them."""
    case = calm.reply(told("배가 아파요"), "belly_signs", f"{word * 300}만")
    assert case.messages[-1].endswith("만")


def test_an_age_given_at_a_danger_question_leaves_it_standing_once(calm):
    case = told("열이 나요")
    asked = calm.consult(case).question
    case = calm.reply(case, asked.id, "5살이요")
    assert (calm.consult(case).age_known, calm.consult(case).question) == (True, asked)
    assert calm.consult(calm.reply(case, asked.id, "5살이라고요")).unsure


@pytest.mark.parametrize(("other", "second"), [("ophthalmology", "ophthalmology"), ("neurosurgery", None)])
def test_two_unrelated_complaints_get_two_suggestions(other, second):
    halves = {"무릎도 아프고": prediction(orthopedics=0.9), "다른 데도 불편해요": prediction(**{other: 0.9})}
    triage = Triage(ScriptedModel(prediction(orthopedics=0.5, **{other: 0.4}), halves))
    suggestion = triage.consult(told("무릎도 아프고 다른 데도 불편해요")).second
    assert (suggestion and suggestion.specialty) == second


def test_a_message_that_is_surely_about_one_thing_is_not_read_in_halves():
    halves = {
        "무릎도 아프고": prediction(orthopedics=0.9),
        "다른 데도 불편해요": prediction(ophthalmology=0.9),
    }
    triage = Triage(ScriptedModel(prediction(orthopedics=0.999), halves))
    assert triage.consult(told("무릎도 아프고 다른 데도 불편해요")).second is None


def test_a_complaint_that_worries_only_the_model_gets_the_general_danger_question():
    triage = Triage(ScriptedModel(prediction(urgency={"emergency_room": 0.15, "routine": 0.84})))
    assert triage.consult(told("손등이 이상해요")).question.id == "general_signs"
    assert triage.consult(told("배가 아파요").answered("belly_signs", "none")).question is None
