import pytest

from annae_nlp.assessment import Kind
from annae_nlp.triage import Triage
from tests.support.predictions import ScriptedModel, prediction

NO_FINDINGS = "요즘 그런 일이 있었습니다"


def assess(**answer):
    return Triage(ScriptedModel(prediction(**answer))).assess(NO_FINDINGS)


@pytest.mark.parametrize(("specialty", "alarms"), [("emergency_medicine", True), ("dermatology", False)])
def test_a_weak_emergency_alarms_when_the_specialty_agrees(specialty, alarms):
    urgency = {"routine": 0.8, "emergency_room": 0.2}
    assert assess(urgency=urgency, **{specialty: 0.9}).urgency.is_emergency == alarms


@pytest.mark.parametrize(("specialty", "alarms"), [("psychiatry", True), ("dermatology", False)])
def test_a_weak_crisis_alarms_when_the_specialty_agrees(specialty, alarms):
    assert assess(crisis=0.05, **{specialty: 0.9}).crisis == alarms


@pytest.mark.parametrize(("crisis", "off_topic"), [(0.08, False), (0.001, True)])
def test_a_trace_of_a_crisis_is_never_off_topic(crisis, off_topic):
    assert (assess(kind="off_topic", crisis=crisis).kind is Kind.OFF_TOPIC) == off_topic


def test_small_talk_is_not_seconded_by_its_specialty():
    assert not assess(kind="off_topic", crisis=0.05, psychiatry=0.9).crisis


@pytest.mark.parametrize(
    ("text", "alarms"),
    [
        ("임신 12주인데 산부인과 예약하려고요", False),
        ("생후 2개월 아기 예방접종 예약 가능한가요?", False),
        ("임신 32주인데 배가 아파요 산부인과 예약하려고요", True),
        ("임신 32주인데 배가 아파요", True),
    ],
)
def test_the_model_cannot_alarm_over_a_request_that_names_no_complaint(text, alarms):
    triage = Triage(ScriptedModel(prediction(urgency="emergency_room")))
    assert triage.assess(text).urgency.is_emergency == alarms
