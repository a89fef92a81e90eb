from datetime import date, time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annae_nlp.specialties import Specialty
from annae_nlp.text import clean
from annae_server.chat.parsing import answers, intents, people
from annae_server.chat.parsing.intents import Intent, Topic
from annae_server.chat.parsing.times import Wish, parse_step, parse_wish
from annae_server.schema import Visit
from tests.support.bookings import seoul

WEDNESDAY = date(2027, 1, 6)


def january(day):
    return date(2027, 1, day)


def at(hour, minute=0):
    return time(hour, minute), time(hour, minute)


@pytest.mark.parametrize(
    ("text", "wish"),
    [
        ("내일 오후", Wish(january(7), time(12))),
        ("다음 주 화요일 10시 반", Wish(january(12), *at(10, 30))),
        ("다음주화요일10시반", Wish(january(12), *at(10, 30))),
        ("담주 월 오전이요", Wish(january(11), latest=time(11, 59))),
        ("다음 주 일찍", Wish(january(11))),
        ("다다음 주", Wish(january(18))),
        ("이번 주 금요일", Wish(january(8))),
        ("이번 주말", Wish(january(9))),
        ("월요일", Wish(january(11))),
        ("수요일", Wish(january(13))),
        ("이번 주 수요일", Wish(january(6))),
        ("2월 초", Wish(date(2027, 2, 1))),
        ("모레 점심 전에", Wish(january(8), latest=time(11, 59))),
        ("월말", Wish(january(21))),
        ("27년 1월 13일", Wish(january(13))),
        ("2021년 5월 3일", None),
        ("56년 3월 9일", None),
        ("오늘 3시", Wish(january(6), *at(15))),
        ("낼 아침 9시 20분", Wish(january(7), *at(9, 20))),
        ("내일모레", Wish(january(8))),
        ("내일 말고 글피", Wish(january(9))),
        ("내일은 안 되고 금요일이요", Wish(january(8))),
        ("1월 15일 14:30", Wish(january(15), *at(14, 30))),
        ("1/15 10시", Wish(january(15), *at(10))),
        ("2027-02-03", Wish(date(2027, 2, 3))),
        ("1월 2일", Wish(date(2028, 1, 2))),
        ("20일", Wish(january(20))),
        ("3일에 갈게요", Wish(date(2027, 2, 3))),
        ("다음 달 10일", Wish(date(2027, 2, 10))),
        ("3일 뒤", Wish(january(9))),
        ("일주일 후에", Wish(january(13))),
        ("2주 뒤 금요일", Wish(january(22))),
        ("열한 시 반", Wish(None, *at(11, 30))),
        ("오후 두시", Wish(None, *at(14))),
        ("오후 12시", Wish(None, *at(12))),
        ("정오", Wish(None, *at(12))),
        ("저녁 8시", Wish(None, *at(20))),
        ("07:30", Wish(None, *at(7, 30))),
        ("３시", Wish(None, *at(15))),
        ("4시 이후", Wish(None, time(16))),
        ("11시 전에", Wish(None, latest=time(11))),
        ("10시쯤", Wish(None, time(9), time(11))),
        ("10시부터 2시 사이", Wish(None, time(10), time(14))),
        ("2월 30일", None),
        ("25시", None),
        ("내일은 안 돼요", None),
        ("3일 전부터", None),
        ("2시간 걸려요", None),
        ("38.5도", None),
        ("안녕하세요", None),
    ],
)
def test_days_and_times(text, wish):
    assert parse_wish(text, WEDNESDAY) == wish


@pytest.mark.parametrize(
    ("text", "wish"),
    [
        ("30분 뒤로 미뤄 주세요", Wish(january(7), *at(10, 30))),
        ("한 시간 반 늦춰 주세요", Wish(january(7), *at(11, 30))),
        ("1시간만 일찍", Wish(january(7), *at(9))),
        ("좀 더 일찍", Wish(january(7), latest=time(9, 59))),
        ("더 늦은 시간은요", Wish(january(7), time(10, 1))),
        ("바로 다음 시간", Wish(january(7), time(10, 1), soonest=True)),
        ("그다음 날 오후는요", Wish(january(8), time(12))),
        ("전날은요", Wish(january(6))),
        ("목요일은 안 돼요", Wish(january(8))),
        ("금요일 빼고", Wish(january(7))),
        ("오전은 안 돼요", Wish(january(7), time(12))),
        ("오후는 어려워요", Wish(january(7), latest=time(11, 59))),
        ("목요일 말고 금요일", None),
        ("오후 3시", None),
        ("앞니가 흔들려요", None),
        ("식후에 속이 쓰려요", None),
    ],
)
def test_steps_from_thursday_at_ten(text, wish):
    assert parse_step(text, WEDNESDAY, seoul("2027-01-07 10:00")) == wish


def test_on_a_sunday_next_week_begins_tomorrow():
    assert parse_wish("다음 주 월요일", january(10)) == Wish(january(11))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("홍길동", "홍길동"),
        ("홍 길동", "홍길동"),
        ("제 이름은 홍길동이에요", "홍길동"),
        ("저는 박지수예요.", "박지수"),
        ("아이 이름은 김똠입니다", "김똠"),
        ("남궁민수라고 합니다", "남궁민수"),
        ("홍길동 010-1234-5678 1950.3.2", "홍길동"),
        ("Mary O'Neil", "Mary O'Neil"),
        ("응우옌 티 란", "응우옌 티 란"),
        ("김나래", "김나래"),
        ("이미래예요", "이미래"),
        ("김하나요", "김하나"),
        ("산티아고", "산티아고"),
        ("남궁민구", "남궁민구"),
        ("제가 엄마예요 이수진", "이수진"),
        ("김영수 65세 남자", "김영수"),
        ("김영수고 전화는 010-1111-2222 생년월일은 600102예요", "김영수"),
        ("꼭 적어야 하나요", None),
        ("그 전날은요", None),
        ("저희 어머니요", None),
        ("안 할래요", None),
        ("살려줘", None),
        ("정형외과", None),
        ("배 아파요", None),
        ("잘 모르겠어요", None),
        ("왜 필요해요", None),
        ("네", None),
        ("ㅋㅋㅋ", None),
        ("010-1234-5678", None),
        ("<b>홍길동</b>", None),
    ],
)
def test_names(text, name):
    assert people.parse_name(text) == name


@pytest.mark.parametrize(
    ("text", "phone"),
    [
        ("010-1234-5678", "01012345678"),
        ("번호는 010 1234 5678이에요", "01012345678"),
        ("01012345678", "01012345678"),
        ("+82 10-1234-5678", "01012345678"),
        ("０１０－１２３４－５６７８", "01012345678"),
        ("공일공 일이삼사 오육칠팔", "01012345678"),
        ("(02) 123-4567", "021234567"),
        ("031.123.4567", "0311234567"),
        ("010-123-4567", None),
        ("010-1234-56789", None),
        ("19500302", None),
    ],
)
def test_phones(text, phone):
    assert people.parse_phone(text) == phone


@pytest.mark.parametrize(
    ("text", "born"),
    [
        ("19500302", date(1950, 3, 2)),
        ("500302", date(1950, 3, 2)),
        ("1950-03-02", date(1950, 3, 2)),
        ("1950. 3. 2.", date(1950, 3, 2)),
        ("50년 3월 2일생이에요", date(1950, 3, 2)),
        ("261117", date(2026, 11, 17)),
        ("270301", date(1927, 3, 1)),
        ("010-1234-5678 1950 3 2", date(1950, 3, 2)),
        ("20270107", None),
        ("19500230", None),
        ("18500302", None),
        ("01012345678", None),
        ("1950년", None),
    ],
)
def test_birth_dates(text, born):
    assert people.parse_birth_date(text, WEDNESDAY) == born


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("처음부터", Intent.RESTART),
        ("처음부터 다시 할게요", Intent.RESTART),
        ("처음부터 아팠어요", None),
        ("뒤로 가기", Intent.BACK),
        ("뒤로 넘어졌어요", None),
        ("예약 취소할래요", Intent.CANCEL),
        ("취소 안 할래요", None),
        ("예약을 다음 주로 바꾸고 싶어요", Intent.MOVE),
        ("제 예약 확인해 주세요", Intent.VIEW),
        ("링크를 잃어버렸어요", Intent.VIEW),
        ("진료예약", Intent.BOOK),
        ("진료상담", Intent.CONSULT),
        ("의료진 안내", Intent.DOCTORS),
        ("소개", Intent.ABOUT),
        ("네 감사합니다!", Intent.THANKS),
        ("안녕하세요", Intent.HELLO),
        ("예약했는데 시간을 까먹었어요", Intent.VIEW),
        ("나중에 할게요", Intent.LEAVE),
        ("그만할래요", Intent.LEAVE),
        ("어떤 과 있어요?", Intent.DEPARTMENTS),
        ("무슨 과 가야 할지 모르겠어요", Intent.CONSULT),
        ("슈링크 효과", None),
        ("생리 날짜가 자꾸 미뤄져요", None),
        ("안녕하세요 배가 아파요", None),
    ],
)
def test_intents(text, intent):
    assert intents.parse_intent(text) == intent


@pytest.mark.parametrize(
    ("text", "topics"),
    [
        ("몇 시까지 해요?", [Topic.HOURS]),
        ("토요일도 진료하나요", [Topic.HOURS]),
        ("점심시간이 언제예요", [Topic.HOURS]),
        ("주차 되나요? 주소도 알려주세요", [Topic.PARKING, Topic.ADDRESS]),
        ("병원이 어디에 있어요", [Topic.ADDRESS]),
        ("전화번호 알려줘", [Topic.PHONE]),
        ("상담원 연결", [Topic.PHONE]),
        ("진단서 비용이 얼마예요", [Topic.DESK]),
        ("설날에 하나요", [Topic.HOURS]),
        ("뭐 가져가야 돼요?", [Topic.BRING]),
        ("사람이에요?", [Topic.WHO_ANSWERS]),
        ("무슨 병인가요", [Topic.MEDICAL]),
        ("눈이 침침한데 무슨 병인가요", []),
        ("임신 12주차 입덧", []),
        ("임신 12주차", []),
        ("자주 소화가 안 됩니다", []),
        ("진료 시간을 바꾸고 싶어요", []),
        ("아픈 위치가 자꾸 달라져요", []),
    ],
)
def test_questions_about_the_clinic(text, topics):
    assert intents.parse_topics(text) == topics


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("네", True),
        ("네, 동의합니다.", True),
        ("아니요", False),
        ("동의하지 않습니다", False),
        ("동의 안 해요", False),
        ("네 좋아요 감사합니다", True),
        ("그럼요", True),
        ("그건 싫은데요", False),
        ("알겠어요", None),
        ("그걸로 할게요", None),
        ("네 시", None),
        ("동의해야 하나요", None),
    ],
)
def test_yes_and_no(text, answer):
    assert answers.parse_yes_no(text) is answer


@pytest.mark.parametrize("word", ["네", "그럼요", "그럼", "그래요", "그걸로", "예약"])
def test_a_long_run_of_yeses_has_one_reading(word):
    """With two readings of a word, the pattern would try 2 ** 300 of them."""
    assert answers.agrees_to_book(word * 300)
    assert not answers.agrees_to_book(f"{word * 300}만")


@pytest.mark.parametrize(
    ("text", "visit"),
    [
        ("다닌 적 있어요", Visit.RETURN),
        ("작년에 한 번 갔어요", Visit.RETURN),
        ("초진 아니고 재진인데요", Visit.RETURN),
        ("처음 아니에요", Visit.RETURN),
        ("안 가 봤어요", Visit.FIRST),
        ("다른 병원 다녔어요", Visit.FIRST),
        ("내일 오후", None),
    ],
)
def test_kinds_of_visit(text, visit):
    assert answers.parse_visit(text) is visit


@pytest.mark.parametrize(
    ("text", "errand"),
    [
        ("수요일로 바꿔 주세요", Intent.MOVE),
        ("한 시간 늦출 수 있나요", Intent.MOVE),
        ("못 갈 것 같아요", Intent.VIEW),
        ("몇 시였죠?", Intent.VIEW),
        ("화장실을 못 가요", None),
        ("약을 바꾸고 어지러워요", None),
    ],
)
def test_errands_that_do_not_say_booking(text, errand):
    assert intents.parse_errand(text) is errand


@pytest.mark.parametrize(
    ("text", "respelled"),
    [
        ("정형외가 예악", "정형외과 예약"),
        ("이빈후과요", "이비인후과요"),
        ("피부가 가려워요", "피부가 가려워요"),
        ("임산부인가요", "임산부인가요"),
    ],
)
def test_slips_are_respelled(text, respelled):
    assert intents.respelled(text) == respelled


@pytest.mark.parametrize(
    ("text", "meant"),
    [("아니 무릎이요", "무릎이요"), ("허리 말고 무릎이요", "무릎이요"), ("아니요", None), ("무릎이요", None)],
)
def test_corrections(text, meant):
    assert answers.parse_correction(text) == meant


@pytest.mark.parametrize(
    ("text", "specialty"),
    [
        ("비뇨기과 예약", Specialty.UROLOGY),
        ("정형 외과요", Specialty.ORTHOPEDICS),
        ("한 방에 나았어요", None),
        ("불안과 분노", None),
        ("내일안과예약", Specialty.OPHTHALMOLOGY),
    ],
)
def test_specialties(text, specialty):
    assert intents.parse_specialties(text) == ([specialty] if specialty else [])


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("스케일링 예약할게요", "스케링"),
        ("내일 오후에 예약하고 싶어요", ""),
        ("진료 예약 좀 부탁드립니다", ""),
        ("예약하고 죽고 싶어요", "죽"),
        ("예약 취소하고 자해할래요", "자"),
    ],
)
def test_what_a_request_does_not_account_for(text, rest):
    assert intents.beyond_request(text) == rest


PIECES = [
    *"0123456789 -./:년월일시분주뒤반",
    "다음 ",
    "달",
    "오후",
    "열두",
    "요일",
    "010",
    "공일공",
    "이름은",
    "٣",
    "²",
]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=20).map("".join).map(clean),
    st.dates(date(2027, 1, 1), date(2040, 12, 31)),
)
def test_any_text_gives_a_usable_value_or_none(text, today):
    wish = parse_wish(text, today)
    born = people.parse_birth_date(text, today)
    phone = people.parse_phone(text)
    name = people.parse_name(text)
    assert wish is None or wish.earliest <= wish.latest
    step = parse_step(text, today, seoul(f"{today} 10:00"))
    assert step is None or step.day >= today
    assert born is None or born <= today
    assert phone is None or (phone.isascii() and phone.isdigit() and 9 <= len(phone) <= 11)
    assert name is None or name == name.strip()
    assert intents.parse_intent(text) in (None, *Intent)
