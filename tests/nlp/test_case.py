import json

import pytest

from annae_nlp.case import MAX_MESSAGES, Case, FullCaseError
from annae_nlp.text import EmptyMessageError

CASE = (
    Case()
    .told("열이 나요")
    .answered("fever_signs", "none")
    .answered("who", "child")
    .aged(900)
    .dismissing(["x@0"])
)


def test_a_case_survives_json():
    assert Case.from_json(json.loads(json.dumps(CASE.to_json()))) == CASE


@pytest.mark.parametrize(
    "change",
    [
        {"format": 2},
        {"messages": "열"},
        {"messages": [1]},
        {"messages": [""]},
        {"answers": {"who": "nobody"}},
        {"answers": {"unknown": "none"}},
        {"age_days": -1},
        {"age_days": "50"},
        {"dismissed": [None]},
    ],
)
def test_a_damaged_case_is_refused(change):
    with pytest.raises(ValueError, match=r"stored case|empty|option|question|negative"):
        Case.from_json(CASE.to_json() | change)


def test_a_correction_keeps_the_patient_and_drops_the_complaint():
    assert CASE.corrected("무릎이요") == Case(("무릎이요",), (("who", "child"),), 900)


def test_a_second_answer_replaces_the_first():
    assert dict(CASE.answered("who", "self").answers) == {"fever_signs": "none", "who": "self"}


@pytest.mark.parametrize(("message", "room"), [("가" * 1000, 3), ("가", MAX_MESSAGES)])
def test_a_full_case_refuses_more_instead_of_dropping_any(message, room):
    case = Case()
    for _ in range(room):
        case = case.told(message)
    assert len(case.messages) == room
    with pytest.raises(FullCaseError):
        case.told("가")


def test_an_empty_message_is_refused():
    with pytest.raises(EmptyMessageError):
        Case().told(" \u200b")
