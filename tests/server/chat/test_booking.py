"""Whole conversations over the websocket, by a client that knows only text and choices."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pytest

from annae_server.booking.links import manage_path
from annae_server.chat import wording
from annae_server.database import DatabaseUnavailableError
from annae_server.refusals import DATABASE_DOWN
from annae_server.schema import Booking, SpecialDay, Status, Visit
from tests.support.bookings import PHONE, add_leave, make_booking, queued_texts, seoul
from tests.support.chat import HEART_ATTACK, KNEE, stored_bookings

NINE = seoul("2027-01-05 09:00")
# Old age is a further risk, and would raise a dismissed alarm again.
YOUNG = "19950309"


def texted_code(services):
    return re.search(r"\d{6}", queued_texts(services)[-1][1])[0]


def test_from_a_symptom_to_a_booking_by_first_choices(chat, client, services):
    chat.say(KNEE)
    while chat.choices:
        chat.tap(chat.labels[0])
    chat.say("김안내", "010-1234-5678", "1955년 3월 9일").tap(*["동의합니다"] * 3)
    assert not stored_bookings(services)
    chat.tap("예약 확정")

    (booking,) = stored_bookings(services)
    assert (booking.name, booking.phone, booking.birth_date) == ("김안내", PHONE, date(1955, 3, 9))
    assert (booking.starts_at, booking.suggested_specialty) == (seoul("2027-01-04 09:00"), "orthopedics")
    assert (booking.intake["text"], len(booking.consents), booking.needs_call) == (KNEE, 3, False)
    for part in ("1월 4일(월) 오전 9:00", booking.code, "안내로 1", "신분증"):
        assert part in chat.text
    assert "문자" not in chat.text
    assert booking.code in client.get(re.search(r"http\S+/b/[\w-]+", chat.text)[0]).text


def test_without_the_health_consent_no_symptom_is_stored(chat, services):
    chat.describe(HEART_ATTACK).tap("잘못 이해했어요").reach_name_prompt()
    chat.give_details(born=YOUNG, health=False).tap("예약 확정")
    (booking,) = stored_bookings(services)
    assert (booking.intake, booking.urgency, booking.needs_call) == (None, None, False)


def test_a_dismissed_alarm_puts_the_booking_on_the_call_back_list_once(chat, services):
    chat.describe(HEART_ATTACK).tap("잘못 이해했어요").reach_name_prompt()
    chat.give_details(born=YOUNG).tap("예약 확정")
    (booking,) = stored_bookings(services)
    assert (booking.needs_call, booking.urgency) == (True, "call_119")

    with services.db.write() as session:
        session.get_one(Booking, booking.id).needs_call = False
    chat.resend()
    assert not stored_bookings(services)[0].needs_call


def test_a_confirmation_sent_again_on_another_socket_books_once(chat, other, services):
    chat.reach_review()
    other.state = chat.state
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda each: each.send(choice="confirm"), (chat, other)))
    chat.resend()
    (booking,) = stored_bookings(services)
    assert booking.code in chat.text
    assert booking.code in other.text


def test_a_replayed_confirmation_does_not_revive_a_cancelled_booking(chat, services):
    review = chat.reach_review().state
    chat.tap("예약 확정").say("예약 취소할래요", "네").send(choice="confirm", state=review)
    assert [booking.status for booking in stored_bookings(services)] == [Status.CANCELLED]
    assert wording.BOOKED not in chat.text


def test_the_same_time_can_be_booked_again_after_cancelling(chat, services):
    chat.reach_review().tap("예약 확정").say("예약 취소할래요", "네").reach_review().tap("예약 확정")
    assert [booking.status for booking in stored_bookings(services)] == [Status.CANCELLED, Status.BOOKED]


def test_of_two_who_want_the_only_free_doctor_one_is_offered_the_nearest_times(chat, other, services):
    for each, name in ((chat, "김안내"), (other, "이안내")):
        each.say("안과 예약", "아무 선생님이나", "초진", "내일 10시").give_details(name)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda each: each.tap("예약 확정"), (chat, other)))
    assert len(stored_bookings(services)) == 1

    loser = other if wording.BOOKED in chat.text else chat
    assert {"1월 5일(화) 오전 9:30", "1월 5일(화) 오전 10:30"} <= set(loser.labels)
    loser.tap("10:30").tap("예약 확정")
    assert len(stored_bookings(services)) == 2


def test_any_doctor_takes_whoever_is_free(chat, services):
    make_booking(services, doctor_id=1)
    chat.say("가정의학과", "아무 선생님이나", "재진", "내일 9시").give_details().tap("예약 확정")
    booking = stored_bookings(services)[-1]
    assert (booking.doctor_id, booking.starts_at, booking.visit) == (2, NINE, Visit.RETURN)


def test_doctors_come_in_the_order_of_their_openings(chat, services):
    make_booking(services, "2027-01-04 09:00", doctor_id=1)
    assert chat.say("가정의학과").labels[:3] == ["아무 선생님이나", "이나래 선생님", "김가온 선생님"]
    assert "월~금 09:00~12:30, 13:30~17:00" in chat.text


@pytest.mark.parametrize(
    ("wish", "first", "met"),
    [
        ("내일 오후", "1월 5일(화) 오후 12:00", True),
        ("4시 이후", "1월 4일(월) 오후 4:00", True),
        ("2월 9일", "2월 10일(수) 오전 9:00", False),
        ("일요일", "1월 11일(월) 오전 9:00", False),
        ("수요일", "1월 7일(목) 오전 9:00", False),
        ("내일 5시", "1월 5일(화) 오전 9:00", False),
        ("12월 25일", "1월 4일(월) 오전 9:00", False),
    ],
)
def test_a_wish_is_met_or_the_next_best_is_offered(chat, services, wish, first, met):
    with services.db.write() as session:
        session.add(SpecialDay(day=date(2027, 1, 6), is_open=False))
    chat.say("안과", "네", "초진", wish)
    assert chat.labels[0] == first
    assert (wording.NOT_THEN not in chat.text) is met


def test_the_calendar_pages_to_the_horizon_and_back(chat):
    chat.say("안과", "네", "초진")
    while wording.LATER_DAYS in chat.labels:
        chat.tap(wording.LATER_DAYS)
    assert "3월 5일(금)" in chat.labels
    while wording.EARLIER_DAYS in chat.labels:
        chat.tap(wording.EARLIER_DAYS)
    assert chat.labels[0] == "1월 4일(월) 오전 9:00"


def test_a_parent_books_for_a_child_on_the_same_phone(chat, services):
    chat.reach_review().tap("예약 확정").tap("가족 예약하기").tap("소아청소년과").reach_name_prompt()
    chat.say("김아이").tap("010-1234-5678").say("20200309", "김안내").tap("010-1234-5678")
    chat.tap("동의합니다", "예약 확정")
    child = stored_bookings(services)[-1]
    assert (child.name, child.guardian_name, child.guardian_phone) == ("김아이", "김안내", PHONE)
    assert child.intake is None

    chat.say("예약 취소할래요").tap("김아이").tap("네")
    assert [booking.status for booking in stored_bookings(services)] == [Status.BOOKED, Status.CANCELLED]


def test_a_relative_can_have_the_next_time_with_the_same_doctor(chat, services):
    chat.reach_review().tap("예약 확정", "가족 예약하기", "같은 선생님", "초진").say("바로 다음 시간")
    chat.give_details("박막례").tap("예약 확정")
    first, second = stored_bookings(services)
    assert (second.doctor_id, second.starts_at) == (first.doctor_id, first.ends_at)


def test_a_second_booking_for_the_same_patient_asks_only_for_consent(chat, services):
    chat.reach_review().tap("예약 확정").say("안과도 예약할게요").reach_name_prompt("내일 11시")
    chat.tap("같은 분", "동의합니다", "예약 확정")
    second = stored_bookings(services)[-1]
    assert (second.name, second.birth_date, len(second.consents)) == ("김안내", date(1955, 3, 9), 1)


@pytest.mark.parametrize(
    ("wish", "start"),
    [("한 시간 늦출 수 있나요", "2027-01-05 10:00"), ("3시로 바꿔 주세요", "2027-01-05 15:00")],
)
def test_a_move_counts_from_the_time_booked(chat, services, wish, start):
    chat.reach_review().tap("예약 확정").say(wish, "네 그걸로 해 주세요")
    assert [booking.starts_at for booking in stored_bookings(services)] == [seoul(start)]


def test_another_doctor_is_a_new_booking_and_the_patient_is_told(chat):
    assert wording.BOOK_ANEW in chat.reach_review().tap("예약 확정").say("예약을 안과로 바꿔 주세요").text


def test_moving_from_the_chat(chat, services):
    chat.reach_review().tap("예약 확정").say("예약을 모레 3시로 바꿔 주세요")
    assert stored_bookings(services)[0].starts_at == NINE
    chat.say("네").resend()
    assert wording.MOVED in chat.text
    assert [booking.starts_at for booking in stored_bookings(services)] == [seoul("2027-01-06 15:00")]


def test_a_move_that_fails_keeps_the_old_time(chat, services):
    chat.reach_review().tap("예약 확정").say("예약 변경", "내일 11시")
    make_booking(services, "2027-01-05 11:00", doctor_id=stored_bookings(services)[0].doctor_id)
    assert wording.KEPT_OLD_TIME in chat.tap("네").text
    assert stored_bookings(services)[0].starts_at == NINE


@pytest.mark.parametrize("answer", ["아니요", "취소 안 할래요", "취소하면 수수료 있나요", "알겠어요", "뒤로"])
def test_nothing_is_cancelled_without_a_clear_yes(chat, services, answer):
    chat.reach_review().tap("예약 확정").say("예약 취소할래요", answer)
    assert stored_bookings(services)[0].status is Status.BOOKED


@pytest.mark.parametrize("answer", ["예약 확인", "예약할게요", "예약해 주세요"])
def test_asking_for_the_booking_does_not_cancel_it(chat, services, answer):
    chat.reach_review().say("예약해 주세요", "예약 취소할래요", answer)
    assert stored_bookings(services)[0].status is Status.BOOKED


@pytest.mark.parametrize("lines", [["예약 취소할래요", "박막례요"], ["박막례 예약 취소해 주세요"]])
def test_one_of_two_relatives_is_chosen_by_name(chat, services, lines):
    chat.reach_review().tap("예약 확정").reach_review("내일 10시", name="박막례").tap("예약 확정")
    chat.say(*lines, "네")
    assert [booking.status for booking in stored_bookings(services)] == [Status.BOOKED, Status.CANCELLED]


def test_a_stranded_booking_is_not_shown_as_confirmed_until_it_is_moved(chat, services):
    assert wording.UPCOMING in chat.say(manage_path(services, make_booking(services))).text
    add_leave(services)
    chat.say("예약 확인")
    for part in (wording.STRANDED, wording.MOVE_OR_CALL, "02-0000-0000"):
        assert part in chat.text
    assert wording.UPCOMING not in chat.text

    chat.tap(wording.MOVE).say("모레 3시", "네")
    assert wording.MOVED in chat.text
    assert wording.STRANDED not in chat.text


def test_only_the_private_link_opens_a_booking(chat, services):
    booking = make_booking(services)
    chat.say("예약 취소할래요")
    for guess in (PHONE, booking.code, "김안내", "/b/" + "A" * 24):
        assert "1월 5일" not in chat.say(guess).text
    chat.say(f"https://clinic.example{manage_path(services, booking)}").tap("네, 취소")
    assert stored_bookings(services)[0].status is Status.CANCELLED


@pytest.mark.texting
def test_a_texted_code_comes_before_the_booking(chat, services, clock):
    chat.reach_review().tap("예약 확정")
    code = texted_code(services)
    assert "맞지 않" in chat.say(f"{(int(code) + 1) % 10**6:06}").text
    assert not stored_bookings(services)

    assert wording.WILL_TEXT in chat.say(code).text
    clock.advance(timedelta(minutes=30))
    assert wording.BOOKED in chat.resend().text
    assert [booking.phone_verified for booking in stored_bookings(services)] == [True]


@pytest.mark.texting
def test_replaying_a_state_gives_no_more_guesses(chat, services):
    asked = chat.reach_review().tap("예약 확정").state
    code = texted_code(services)
    for guess in (*(f"{(int(code) + n) % 10**6:06}" for n in range(1, 6)), code):
        chat.send(text=guess, state=asked)
    assert not stored_bookings(services)


@pytest.mark.texting
def test_a_code_for_one_phone_does_not_verify_another(chat, services):
    chat.reach_review().tap("예약 확정")
    code = texted_code(services)
    chat.tap("정보 고치기").give_details(phone="010-9999-8888").tap("예약 확정").say(code)
    assert not stored_bookings(services)


@pytest.mark.texting
def test_a_lost_link_is_recovered_by_code_and_strangers_learn_nothing(chat, other, services):
    path = manage_path(services, make_booking(services))
    other.say("예약 확인").tap("휴대전화").say("010-9999-8888")
    chat.say("예약 확인").tap("휴대전화").say("010-1234-5678")
    assert chat.text.replace("1234-5678", "9999-8888") == other.text
    assert path in chat.say(texted_code(services)).text


def test_with_the_database_down_triage_answers_and_booking_waits(chat, other, client, services, monkeypatch):
    def down():
        raise DatabaseUnavailableError("down")

    other.reach_review()
    with monkeypatch.context() as patch:
        patch.setattr(services.db, "read", down)
        patch.setattr(services.db, "write", down)
        patch.setattr("annae_server.chat.calendars.FRESH_SECONDS", 0)
        assert client.get("/").is_success
        assert chat.say(KNEE).assessment["specialties"][0]["id"] == "orthopedics"
        assert DATABASE_DOWN in chat.tap("정형외과").text
        assert DATABASE_DOWN in other.tap("예약 확정").text
    assert "황우람 선생님" in chat.tap("다시 시도").labels
    assert wording.BOOKED in other.tap("예약 확정").text


def test_triage_answers_though_the_clinic_was_never_read(chat, services, monkeypatch):
    def down():
        raise DatabaseUnavailableError("down")

    monkeypatch.setattr(services.db, "read", down)
    assert "정형외과" in chat.say(KNEE).text
    assert DATABASE_DOWN in chat.text
    assert DATABASE_DOWN in chat.say("진료예약").text
    assert "119" in chat.say(HEART_ATTACK).text


@pytest.mark.system
@pytest.mark.parametrize("settings", ["postgresql"], indirect=True)
def test_a_conversation_outlives_a_real_postgresql_outage(chat, other, postgres, services):
    chat.reach_review()
    postgres.stop()
    try:
        assert DATABASE_DOWN in chat.tap("예약 확정").text
        assert other.say(HEART_ATTACK).assessment["urgency"] == "call_119"
    finally:
        postgres.start()
    assert wording.BOOKED in chat.tap("예약 확정").text
    assert len(stored_bookings(services)) == 1
