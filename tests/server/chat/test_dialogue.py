"""The step function by itself: no socket and no database."""

from dataclasses import replace
from datetime import date, time

import pytest

from annae_nlp.assessment import Kind, Urgency
from annae_nlp.case import Case
from annae_nlp.triage import Triage
from annae_server.chat import effects, wording
from annae_server.chat.dialogue import Context, Tapped, Typed, step
from annae_server.chat.directory import DepartmentEntry, Directory, DoctorEntry
from annae_server.chat.parsing.times import Wish
from annae_server.chat.protocol import Form
from annae_server.chat.state import Slot, Stage, State
from annae_server.schema import ConsentKind
from tests.support.bookings import seoul
from tests.support.chat import HEART_ATTACK, KNEE, KeywordModel
from tests.support.predictions import ScriptedModel, prediction

NINE = Slot(1, seoul("2027-01-05 09:00"))
DOCTORS = {
    1: DoctorEntry(1, 1, "황우람", "", "", ("화 09:00~12:00",)),
    2: DoctorEntry(2, 1, "안한결", "", "", ()),
}
CLINIC = Directory(
    known=True,
    name="한빛의원",
    phone="02-123-4567",
    address="서울 한빛로 1",
    hours=("월~금 09:00~18:00",),
    consents=dict.fromkeys(ConsentKind, "동의문"),
    departments={
        1: DepartmentEntry(1, "정형외과", ("orthopedics",), "2층", doctors=tuple(DOCTORS.values())),
        2: DepartmentEntry(2, "내과", ("family_medicine",)),
        3: DepartmentEntry(3, "안과", ("ophthalmology",), "", "https://eyes.example/book", "02-765-4321"),
    },
    doctors=DOCTORS,
)
TO_TIME = (KNEE, "정형외과", "아무 선생님이나", "초진")
TO_NAME = (*TO_TIME, "내일 9시")
TO_REVIEW = (*TO_NAME, "김안내 010-1234-5678 19550309", "네", "네", "아니요")


class Story:
    """Plays typed lines against a calendar that is free only at `NINE`, and stops at any other effect."""

    def __init__(self, triage, *lines, clinic=CLINIC, opening=NINE):
        self.context = Context(seoul("2027-01-04 08:00"), triage, clinic, texting=False, origin="")
        self.state, self.opening = State(secret="secret"), opening
        for line in lines:
            self.play(line)

    def play(self, line):
        event, self.messages, self.effects = Typed(line) if isinstance(line, str) else line, [], []
        while event:
            result = step(self.state, event, self.context)
            self.state = result.state
            self.messages += result.messages
            self.effects += [result.effect] if result.effect else []
            event = {
                effects.FindDoctors: effects.DoctorsFound({1: self.opening.start, 2: self.opening.start}),
                effects.FindTimes: effects.TimesFound(
                    [self.opening], True, {self.opening.start.date(): True}
                ),
            }.get(type(result.effect))
        return self

    @property
    def text(self):
        return "\n".join(message.text for message in self.messages)

    @property
    def labels(self):
        return list(self.state.offered.values())

    @property
    def assessment(self):
        return next((message.assessment for message in self.messages if message.assessment), None)


@pytest.fixture
def story(triage):
    return lambda *lines, **world: Story(triage, *lines, **world)


@pytest.mark.parametrize(
    ("lines", "stage", "said"),
    [
        (["안녕하세요"], Stage.MENU, "AI가 답변"),
        (["진료상담"], Stage.SYMPTOM, "어디가"),
        (["진료예약"], Stage.DEPARTMENT, "어느 진료과"),
        (["소개"], Stage.MENU, "서울 한빛로 1"),
        (["오늘 날씨 어때요"], Stage.MENU, "02-123-4567"),
        (["ㅠ" * 300], Stage.MENU, "119"),
        (["몇 시까지 해요"], Stage.MENU, "월~금 09:00~18:00"),
        (["주차 되나요"], Stage.MENU, "02-123-4567"),
        (["진단서 비용이 얼마예요"], Stage.MENU, "02-123-4567"),
        (["여드름 예약할게요"], Stage.ADVICE, "피부과"),
        (["안과 다녀온 뒤로 눈이 침침함"], Stage.ADVICE, "안과"),
        ([KNEE], Stage.ADVICE, "정형외과"),
        (["무릎이 아픈데 병원이 어디에 있어요"], Stage.ADVICE, "서울 한빛로 1"),
        (["소화가 몇 달째 안 돼요"], Stage.ADVICE, "소화기내과 진료가 따로 없어 내과에서"),
        (["충치가 있어요"], Stage.ADVICE, "치과 진료가 없습니다"),
        (["소화기내과 예약할게요"], Stage.DOCTOR, "따로 없어 내과에서"),
        (["안과 예약"], Stage.DEPARTMENT, "https://eyes.example/book"),
        (["황우람 선생님 예약할게요"], Stage.VISIT, "처음 오십니까"),
        (["황우람 선생님 언제 진료하세요?"], Stage.MENU, "화 09:00~12:00"),
        (["여자 선생님 계세요?"], Stage.MENU, "02-123-4567"),
        ([*TO_TIME[:2], "첫번째 분"], Stage.VISIT, "정형외과에는 처음"),
        ([*TO_TIME[:3], "내일 오후"], Stage.VISIT, wording.WISH_NOTED),
        ([*TO_NAME, "김안내", "공일공 1234 5678"], Stage.DETAILS, wording.ASK_BIRTH_DATE),
        ([*TO_NAME, "김안내 01012345678 20200105", "김엄마", "네"], Stage.DETAILS, "[필수]"),
        ([*TO_NAME, "김안내 01012345678 20200105", "김엄마", "같아요"], Stage.DETAILS, "[필수]"),
        ([*TO_REVIEW, "번호가 틀렸어요"], Stage.DETAILS, wording.ASK_PHONE),
        ([*TO_REVIEW, "번호가 틀렸어요", "01098765432"], Stage.REVIEW, "010-9876-5432"),
        ([*TO_REVIEW, "번호가 틀렸어요 01098765432"], Stage.REVIEW, "010-9876-5432"),
        ([*TO_REVIEW, "생일을 잘못 썼어요", "20200105"], Stage.DETAILS, "보호자 성함"),
        (["요즘 죽고 싶어요", "진료 예약할게요"], Stage.ADVICE, "109"),
        ([HEART_ATTACK, "아니에요"], Stage.ADVICE, "실시간으로 읽지 않습니다"),
        (["내일 오후요"], Stage.DEPARTMENT, "어느 진료과"),
        (["재진이에요"], Stage.DEPARTMENT, "어느 진료과"),
        (["오늘 진료 되나요"], Stage.DEPARTMENT, "어느 진료과"),
        (["예약 없이 가도 돼요?"], Stage.MENU, "02-123-4567"),
        (["I have a headache"], Stage.MENU, "call 119"),
        ([*TO_TIME, "날씨 어때요"], Stage.TIME, "02-123-4567"),
        ([*TO_TIME, "선생님 바꿀래요"], Stage.DOCTOR, "안한결"),
        ([*TO_TIME, "과를 바꿀래요"], Stage.DEPARTMENT, "어느 진료과"),
        ([*TO_TIME, "안 할래요"], Stage.MENU, wording.ABANDONED),
        ([*TO_NAME, "잠깐만요"], Stage.DETAILS, wording.NO_HURRY),
        ([*TO_REVIEW[:-3], "뭐에 동의하라는 거예요"], Stage.DETAILS, "/privacy"),
        ([*TO_REVIEW[:-2], "예약해 주세요"], Stage.DETAILS, "건강정보"),
        ([*TO_REVIEW[:-2], "안 할래요"], Stage.REVIEW, wording.SHARED[False]),
        ([*TO_REVIEW, "아니요"], Stage.REVIEW, wording.ASK_WHAT_TO_CHANGE),
        ([KNEE, "네"], Stage.DOCTOR, "황우람"),
        ([KNEE, "1번"], Stage.DOCTOR, "황우람"),
        ([KNEE, "아무 선생님이나"], Stage.VISIT, "처음 오십니까"),
        ([KNEE, "처음부터"], Stage.MENU, "처음부터"),
        (["몸이 안 좋아요"], Stage.QUESTION, "어디가"),
        (["열이 나요", "예약할게요"], Stage.QUESTION, wording.ANSWER_FIRST),
        ([*TO_TIME, "뒤로"], Stage.VISIT, "처음 오십니까"),
        ([*TO_TIME, "다른 선생님"], Stage.DOCTOR, "안한결"),
        ([*TO_TIME, "제일 빠른 시간이요"], Stage.DETAILS, "1월 5일(화) 오전 9:00"),
        ([*TO_TIME, "오늘 아침부터 무릎이 더 아파요"], Stage.ADVICE, "정형외과"),
        ([*TO_NAME, "병원 주소가 어디예요"], Stage.DETAILS, wording.ASK_NAME),
        ([*TO_NAME, "왜 필요해요"], Stage.DETAILS, wording.ASK_NAME),
        ([*TO_NAME, "010-1234-5678"], Stage.DETAILS, wording.ASK_NAME),
        ([*TO_NAME, "김안내", "010-12"], Stage.DETAILS, wording.ASK_PHONE),
        ([*TO_NAME, "김안내", "01012345678", "3월 9일"], Stage.DETAILS, wording.ASK_BIRTH_DATE),
        ([*TO_NAME, "김안내 01012345678 19550309", "아니요"], Stage.MENU, wording.CONSENT_NEEDED),
        ([*TO_NAME, "김안내 01012345678 20130105"], Stage.DETAILS, "보호자 성함"),
        ([*TO_NAME, "김안내 01012345678 20130104"], Stage.DETAILS, "[필수]"),
        ([*TO_NAME, "예약 취소할래요"], Stage.MENU, wording.ABANDONED),
        (TO_REVIEW, Stage.REVIEW, "만 71세"),
        ([*TO_REVIEW, "이름이 틀렸어요"], Stage.DETAILS, wording.ASK_NAME),
        ([*TO_REVIEW, "다른 시간으로 바꿀래요"], Stage.TIME, "날짜와 시간"),
        (["예약 취소할래요"], Stage.BOOKINGS, "링크"),
        (["예약 취소할래요", "김안내요"], Stage.BOOKINGS, wording.NO_LOOKUP),
        ([*TO_NAME, "성함은 오판석"], Stage.DETAILS, wording.ASK_PHONE),
        ([*TO_NAME, "아니요 김안내요"], Stage.DETAILS, wording.ASK_PHONE),
        ([*TO_NAME, "아 잠시만요"], Stage.DETAILS, wording.NO_HURRY),
        ([*TO_NAME, "그건 됐고", "아뇨"], Stage.DETAILS, wording.ASK_NAME),
        (
            [*TO_NAME, "응우옌 티 란", "네", "01012345678 19950309", "네", "아니요"],
            Stage.REVIEW,
            "응우옌 티 란",
        ),
        ([*TO_REVIEW, "01012341234 아니 01012344321"], Stage.REVIEW, "010-1234-4321"),
        ([*TO_REVIEW, "아뇨", "시간이요"], Stage.TIME, "날짜와 시간"),
        ([*TO_REVIEW, "아뇨", "전화번호요"], Stage.DETAILS, wording.ASK_PHONE),
        (["안과 가야 돼요 정형외과 가야 돼요?"], Stage.DEPARTMENT, wording.ASK_WHICH),
        (["정형외가 예악"], Stage.DOCTOR, "황우람"),
        (["박철수 선생님 예약이요"], Stage.DEPARTMENT, wording.NO_SUCH_DOCTOR),
        (["남편이랑 둘 다 예약할게요"], Stage.DEPARTMENT, wording.ONE_AT_A_TIME),
        (["정형외과 몇 층이에요"], Stage.MENU, "2층"),
        (["사람이에요?"], Stage.MENU, wording.WHO_ANSWERS),
        (["진료예약", "잘 모르겠어요"], Stage.SYMPTOM, "어디가"),
        ([KNEE, "무슨 병인가요"], Stage.ADVICE, wording.NO_MEDICAL_ADVICE),
        ([KNEE, "그런 건 없고요"], Stage.ADVICE, wording.NOTED),
        ([KNEE, "네 거기로 해 주세요"], Stage.DOCTOR, "황우람"),
        ([KNEE, "예약은 안 할래요"], Stage.MENU, wording.FAREWELL),
        ([*TO_TIME[:3], "그걸로 할게요"], Stage.VISIT, "처음 오십니까"),
        ([*TO_TIME[:3], "기억이 안 나요"], Stage.TIME, wording.TAKEN_AS_FIRST),
        ([*TO_TIME, "안 선생님으로 바꿔 줘"], Stage.TIME, "안한결 선생님으로"),
        ([*TO_TIME, "9"], Stage.DETAILS, "오전 9:00"),
        ([*TO_TIME, "마지막 시간이요"], Stage.DETAILS, "오전 9:00"),
        ([*TO_NAME, "나중에 할게요"], Stage.MENU, wording.ABANDONED),
        ([*TO_NAME, "꼭 적어야 하나요"], Stage.DETAILS, wording.ABOUT_DETAILS),
        ([*TO_NAME, "김영희 박철수"], Stage.DETAILS, wording.ONE_NAME),
        ([*TO_NAME, "김안내", "010 1234 567"], Stage.DETAILS, wording.WRONG_PHONE),
        ([*TO_NAME, "김안내 01012345678", "38년생"], Stage.DETAILS, wording.WRONG_BIRTH_DATE),
        ([*TO_REVIEW[:-3], "알겠어요"], Stage.DETAILS, wording.SAY_IF_AGREED),
        ([*TO_REVIEW, "전화번호 010-9999-8888로 바꿔 주세요"], Stage.REVIEW, "010-9999-8888"),
        ([*TO_REVIEW, "1956년 3월 9일이에요"], Stage.REVIEW, "만 70세"),
        ([*TO_REVIEW, "27년 1월 5일 9시"], Stage.REVIEW, "만 71세"),
        ([*TO_REVIEW, "초진 아니고 재진인데요"], Stage.REVIEW, "김안내 (재진)"),
        ([*TO_REVIEW, "취소하려면 어떻게 해요?"], Stage.REVIEW, wording.MAY_CHANGE_LATER),
        ([*TO_REVIEW, "문자 오나요?"], Stage.REVIEW, wording.TEXTS[False]),
    ],
)
def test_typed_lines(story, lines, stage, said):
    played = story(*lines)
    assert played.state.stage is stage
    assert said in played.text


def test_a_step_leaves_the_old_state_alone_and_repeats_itself(story):
    played = story(*TO_REVIEW)
    before = played.state.model_dump()
    first, second = (step(played.state, Tapped("confirm"), played.context) for _ in range(2))
    assert isinstance(first.effect, effects.Book)
    assert first == second
    assert played.state.model_dump() == before


def test_a_clear_complaint_is_answered_at_once_with_no_effect(story):
    played = story(KNEE)
    assert played.assessment == played.context.triage.assess(KNEE)
    assert played.labels[0] == "정형외과"
    assert not played.effects


def test_a_wish_given_early_is_kept_for_the_calendar(story):
    played = story("다음 주 화요일 오후에 정형외과 예약할게요", "안 선생님", "전에 왔었어요")
    assert played.effects == [effects.FindTimes(Wish(date(2027, 1, 12), time(12)), 1, 2, "return")]


def test_a_doctor_and_a_time_told_with_the_complaint_are_not_asked_again(story):
    played = story("오늘 아침부터 무릎이 아파서 다음 주 화요일에 안한결 선생님 재진 예약하고 싶어요", "네")
    assert played.effects == [effects.FindTimes(Wish(date(2027, 1, 12)), 1, 2, "return")]


@pytest.mark.parametrize(("text", "day"), [("아무 때나", date(2027, 1, 5)), ("제일 빠른 시간", None)])
def test_any_time_keeps_the_day_shown_and_the_soonest_does_not(story, text, day):
    assert story(*TO_TIME, text).effects[0].wish == Wish(day, soonest=True)


def test_a_corrected_name_is_taken_and_consents_anew(story):
    details = story(*TO_REVIEW, "이름이 김안내가 아니라 김안나예요").state.details
    assert (details.name, details.personal) == ("김안나", None)


def test_a_corrected_phone_does_not_leave_its_copy_with_the_guardian(story):
    child = (*TO_NAME, "김아이 01012345678 20200105", "김엄마", "같아요", "네", "아니요")
    assert story(*child, "010-9999-8888이에요", "같아요").state.details.contact_phone == "01099998888"


def test_an_empty_field_is_asked_for_not_faulted(story):
    assert story(*TO_NAME, Form()).messages[-1].card.errors["name"] == wording.ASK_NAME


def test_two_unrelated_complaints_get_two_departments(story):
    played = story("몇 달째 무릎이 아프고 눈도 가려워요")
    assert played.labels[:2] == ["정형외과", "안과"]
    assert wording.TWO_COMPLAINTS in played.text


def test_a_correction_replaces_the_complaint(story):
    played = story("눈이 가려워요", "아니 무릎이요")
    assert played.state.case.messages == ("무릎이요",)


@pytest.mark.parametrize("answer", ["아니 그런 건 없어요", "아니요 무릎만 좀 그래요", "아니 무릎도 아파요"])
def test_a_denial_or_an_addition_keeps_the_complaint(story, answer):
    assert story("가슴이 답답해요", answer).state.case.messages[0] == "가슴이 답답해요"


def test_at_most_three_questions_each_with_a_way_not_to_know(story):
    played, asked = story("몸이 안 좋아요"), 0
    while played.state.stage is Stage.QUESTION:
        assert played.labels[-1] == "잘 모르겠어요"
        played.play("잘 모르겠어요")
        asked += 1
    assert 1 <= asked <= 3
    assert (played.assessment.kind, played.labels[0]) == (Kind.VAGUE, "내과")
    assert played.assessment.urgency is not Urgency.SELF_CARE


def test_not_knowing_a_danger_sign_is_not_no(story):
    played = story("가슴이 답답해요")
    while played.state.stage is Stage.QUESTION:
        played.play("몰라요")
    assert played.assessment.urgency is Urgency.WITHIN_24H
    assert wording.UNSURE in played.text


@pytest.mark.parametrize(
    ("age", "urgency"), [("35살이요", Urgency.SELF_CARE), ("잘 모르겠어요", Urgency.ROUTINE)]
)
def test_self_care_only_once_the_age_is_known_and_still_with_booking(story, age, urgency):
    played = story("모기에 물렸어요")
    assert played.assessment is None
    played.play(age)
    assert played.assessment.urgency is urgency
    assert "내과" in played.labels


@pytest.mark.parametrize(
    "lines",
    [
        [HEART_ATTACK],
        ["숨이안쉬어져ㅇ"],
        ["가슴이 답답해요", "식은땀도 나요"],
        ["가슴이 답답해요", "네"],
        ["가슴이 답답해요", "없어요", "정형외과", "식은땀도 나요"],
        *([*TO_REVIEW[:n], HEART_ATTACK] for n in range(1, len(TO_REVIEW) + 1)),
        [*TO_NAME, Form(name=HEART_ATTACK)],
        [f"예약 취소할래요 {HEART_ATTACK}"],
        [f"550309-1234567 {HEART_ATTACK}"],
        [HEART_ATTACK, "예약할게요"],
        [HEART_ATTACK, Tapped("book")],
        [HEART_ATTACK, "1번"],
        [HEART_ATTACK, "응급실 가야 되지 않나요"],
        [HEART_ATTACK, "위급한 거 아니에요?"],
        [HEART_ATTACK, "오해가 아니에요"],
        *([*TO_REVIEW[:n], cry] for n in range(len(TO_REVIEW) + 1) for cry in ("살려주세요", "심장마비")),
        [*TO_NAME, Form(name="구급차")],
        [HEART_ATTACK, "잘못 이해했어요", "숨이 안 쉬어져요"],
        [HEART_ATTACK, "잘못 이해했어요", HEART_ATTACK],
        [*[KNEE] * 25, HEART_ATTACK],
    ],
)
def test_an_emergency_comes_first_wherever_it_is_said(story, lines):
    played = story(*lines)
    first = played.messages[0]
    assert first.assessment.urgency.is_emergency
    assert first.card.links[0].href == "tel:119"
    assert "119" in first.text
    assert played.labels == [wording.MISREAD, wording.RESTART]
    assert not played.effects


@pytest.mark.parametrize("details", ["김아기 01012345678 20261115", Form(birth_date="20261115")])
def test_a_birth_date_turns_a_fever_into_an_emergency(story, details):
    played = story("열이 나요")
    while played.state.stage is Stage.QUESTION:
        played.play("해당 없어요" if "해당 없어요" in played.labels else "잘 모르겠어요")
    for line in ("정형외과", *TO_NAME[2:]):
        played.play(line)
    assert played.state.stage is Stage.DETAILS
    assert played.play(details).messages[0].assessment.urgency.is_emergency


def test_an_infants_age_alarms_though_another_alarm_was_dismissed(story):
    played = story(f"{HEART_ATTACK} 열도 나요", wording.MISREAD, "정형외과", *TO_NAME[2:])
    assert played.play("김아기 01012345678 20261115").state.stage is Stage.ALARM
    assert wording.ASK_GUARDIAN_NAME in played.play(wording.MISREAD).text


def test_a_fever_told_after_an_infants_birth_date_is_an_emergency(story):
    played = story("정형외과", *TO_NAME[2:], "김아기 01012345678 20261115", "열이 나요")
    assert played.assessment.urgency.is_emergency


def test_a_crisis_gets_109_and_may_still_book(story):
    played = story("요즘 죽고 싶어요")
    assert [link.href for link in played.messages[0].card.links] == ["tel:109", "tel:119"]
    assert "실시간으로 읽지 않" in played.text
    assert "109" in played.play(wording.BOOK_ANYWAY).text
    assert played.state.stage is Stage.ADVICE


def test_a_misread_patient_goes_on_where_they_were_and_is_called_back(story):
    played = story(*TO_NAME, HEART_ATTACK, "응급 아니에요")
    assert "실시간으로 읽지 않습니다" in played.text
    assert wording.ASK_NAME in played.text
    for line in ("김안내 010-1234-5678 19950309", "네", "네", "아니요", "네"):
        played.play(line)
    (booking,) = played.effects
    assert booking.call_back
    assert booking.request.intake.urgency is Urgency.CALL_119


@pytest.mark.parametrize(
    ("before", "name"),
    [
        ([*[KNEE] * 19, HEART_ATTACK, wording.MISREAD, *TO_NAME[1:]], "김안내"),
        ([*TO_NAME, "심정지", wording.MISREAD], "심정지"),
    ],
)
def test_a_dismissed_alarm_cannot_trap_a_patient(story, before, name):
    played = story(*before, name)
    assert played.state.details.name == name


@pytest.mark.parametrize(
    ("details", "alarms"),
    [
        ("임영희", False),
        ("제 이름은 김상열이에요", False),
        ("생일은 1955년 3월 9일이요", False),
        ("모레 오후에 가고 싶어요", False),
        ("아까랑 같아요", False),
        ("그만할래요", False),
        ("다 그만할래요", True),
        (Form(name="임영희"), False),
        ("이제 가고 싶어요", True),
        ("임영희인데 이상해요", True),
        ("하혈중", True),
        (Form(name="고열임"), True),
    ],
)
def test_the_model_cannot_alarm_on_details_alone(story, details, alarms):
    played = story(*TO_NAME)
    played.context = replace(played.context, triage=Triage(ScriptedModel(prediction(crisis=0.99))))
    played.state.case = Case()
    assert (played.play(details).state.stage is Stage.ALARM) is alarms


def test_a_name_does_not_tip_the_model_but_another_symptom_does():
    class OnTheEdge(KeywordModel):
        def predict(self, cleaned):
            joined = cleaned.startswith(f"{KNEE} ")
            return prediction(urgency="emergency_room") if joined else super().predict(cleaned)

    triage = Triage(OnTheEdge())
    assert Story(triage, *TO_REVIEW).state.stage is Stage.REVIEW
    assert Story(triage, *TO_NAME, "눈도 가려워요").state.stage is Stage.ALARM


@pytest.mark.parametrize(
    ("text", "stage"),
    [
        ("내일 예약한 거 취소하고 싶어요", Stage.BOOKINGS),
        ("예약 날짜를 다음 주로 미루고 싶은데요", Stage.BOOKINGS),
        ("엄마 예약이에요", Stage.DEPARTMENT),
        ("주차 되나요", Stage.MENU),
        ("고마워요", Stage.MENU),
        ("문자를 지웠어요", Stage.BOOKINGS),
        ("예약 취소하고 사라지고 싶어요", Stage.ALARM),
        ("아버지 가시고 나도 가고 싶어요 예약 취소", Stage.ALARM),
        ("예약 취소해 주세요 나 이제 갈래요 안녕", Stage.ALARM),
        ("아이가 갈 것 같아요 병원 어디예요", Stage.ALARM),
        ("오늘 갈게요", Stage.ALARM),
    ],
)
def test_the_model_cannot_alarm_on_booking_words_alone(text, stage):
    assert Story(Triage(ScriptedModel(prediction(crisis=0.99))), text).state.stage is stage


@pytest.mark.parametrize(("first", "warned"), [("2027-01-05 16:00", False), ("2027-01-06 09:00", True)])
def test_an_urgent_patient_is_sent_elsewhere_when_nothing_is_soon(story, first, warned):
    played = story("소변 볼 때 따갑고 열이 나요", opening=Slot(1, seoul(first)))
    while played.state.stage is Stage.QUESTION:
        played.play("해당 없어요" if "해당 없어요" in played.labels else "35살")
    assert played.assessment.urgency is Urgency.WITHIN_24H
    assert (wording.GO_ELSEWHERE in played.play("정형외과").text) is warned


def test_a_rule_counts_even_on_a_formula(story):
    played = story(*TO_NAME)
    played.state.case = Case((HEART_ATTACK,))
    assert played.play("내일 예약할게요").state.stage is Stage.ALARM


def test_a_second_correction_keeps_what_was_given_before(story):
    played = story(*TO_REVIEW, "이름이 틀렸어요", "정보를 고칠래요")
    assert played.messages[-1].card.values["phone"] == "010-1234-5678"


def test_a_resident_number_gets_one_explanation(story):
    played = story(*TO_NAME, "김안내 01012345678", "550309-1234567")
    assert [message.text for message in played.messages] == [wording.MASKED, wording.ASK_BIRTH_DATE]


@pytest.mark.parametrize("text", ["없어요", "아니요", "이제 됐어요"])
def test_a_patient_who_needs_nothing_more_is_not_asked_again(story, text):
    played = story()
    played.state.tokens = ("token",)
    assert played.play(text).text == wording.FAREWELL


def test_a_doctor_who_left_meanwhile_leads_back_to_the_departments(story):
    played = story(*TO_REVIEW)
    played.context = replace(played.context, clinic=replace(CLINIC, doctors={}))
    assert wording.GONE in played.play(Tapped("retry")).text
    assert played.state.stage is Stage.DEPARTMENT


def test_a_choice_that_was_not_offered_does_nothing(story):
    played = story(*TO_NAME, Tapped("confirm"))
    assert wording.STALE_CHOICE in played.text
    assert not played.effects


def test_a_long_conversation_says_when_it_forgets(story):
    assert wording.CASE_FULL not in story(*[KNEE] * 20).text
    assert wording.CASE_FULL in story(*[KNEE] * 21).text


def test_the_form_names_each_mistake_and_keeps_what_was_typed(story):
    form = Form(name="김안내", birth_date="550309-1234567", phone="010", training=True)
    card = story(*TO_NAME, form).messages[-1].card
    assert set(card.errors) == {"birth_date", "phone", "personal", "training"}
    assert (card.values["name"], card.values["birth_date"]) == ("김안내", "******-*******")
