import pytest

from annae_server.schema import Booking, Source, Status, Visit
from tests.support.bookings import count_rows, make_booking, queued_texts, seoul
from tests.support.desk import SCRIPT, parsed, submit, words
from tests.support.staff import logged, sign_in

PATIENT = {"name": "박전화", "phone": "010-2222-3333", "birth_date": "700101"}


def enter(desk, query="doctor=1&date=2027-01-05&time=09:00", **changes):
    return submit(desk, desk.get(f"/staff/bookings/new?{query}"), "예약 등록", **PATIENT | changes)


def boxes(response):
    return parsed(response).xpath("//input[@name='override']/@value")


def booking(services, booking_id=1):
    with services.db.read() as session:
        return session.get_one(Booking, booking_id)


@pytest.mark.texting
def test_a_phone_booking_takes_the_slot_from_online_and_is_confirmed(desk, services):
    done = enter(desk, note="주민번호 700101-1234567", consent="on")

    assert "박전화 님을 1월 5일(화) 오전 9:00에 예약했습니다" in words(done)
    assert "1234567" not in done.text
    assert "동의 개인정보" in words(done, "//dl/*")
    assert (booking(services).source, booking(services).phone) == (Source.PHONE, "01022223333")
    assert queued_texts(services)[0][0] == "01022223333"
    assert "T09:00" not in desk.get("/api/doctors/1/slots?date=2027-01-05").text
    assert logged(services, "create")[0].booking_id == 1


def test_a_walk_in_needs_only_a_name_and_takes_the_slot_under_way(desk, services, clock):
    clock.set(seoul("2027-01-04 09:10"))
    sign_in(desk, services, "desk")

    enter(desk, "source=walk_in&doctor=1&time=09:00", phone="", birth_date="")

    assert booking(services).status is Status.ARRIVED


def test_a_substitute_holiday_is_refused_until_staff_override_on_purpose(desk, services):
    refused = enter(desk, "doctor=1&date=2027-02-09", other_time="오전 10시")

    assert refused.status_code == 409
    assert "휴진일입니다" in words(refused)
    assert submit(desk, refused, "예약 등록").status_code == 409
    assert count_rows(services, Booking) == 0

    assert "예외 허용: 휴진일" in words(submit(desk, refused, "예약 등록", override=boxes(refused)))
    assert "예외 허용: 휴진일" in logged(services, "create")[0].detail
    assert "진료 시간 외" not in words(desk.get("/staff?date=2027-02-09"))


def test_an_override_holds_only_for_the_time_that_it_was_asked_about(desk, services):
    make_booking(services)
    make_booking(services, "2027-01-05 09:30")
    refused = enter(desk)

    assert submit(desk, refused, "예약 등록", override=boxes(refused), time="09:30").status_code == 409
    assert submit(desk, refused, "예약 등록", override=boxes(refused)).status_code == 200
    assert booking(services, 3).overrides == ["full"]


def test_sending_the_form_twice_books_once(desk, services):
    form = desk.get("/staff/bookings/new?doctor=1&date=2027-01-05&time=09:00")

    answers = [submit(desk, form, "예약 등록", **PATIENT) for _ in range(2)]
    edited = submit(desk, form, "예약 등록", name="다른 환자", time="10:00")

    assert answers[0].url == answers[1].url
    assert "이미 다른 예약을 등록했습니다" in words(edited)
    assert count_rows(services, Booking) == len(logged(services, "create")) == 1
    assert "다른 환자 님을" in words(submit(desk, edited, "예약 등록"))


def test_each_bad_field_is_named_and_nothing_typed_is_lost(desk, services):
    for field, value, advice in (
        ("phone", "123", "010-1234-5678처럼"),
        ("birth_date", "2030-01-01", "생년월일을 다시"),
        ("name", "\x00", "입력해 주십시오"),
        ("doctor", "999", "목록에서"),
        ("date", "9999-12-31", "연도를"),
        ("time", "", "시간을 선택"),
        ("other_time", "09:03", "5분 단위"),
        ("note", "가" * 501, "500자 이내"),
    ):
        refused = enter(desk, chart_number="A-1", **{field: value})

        assert refused.status_code == 422
        assert advice in words(refused, "//*[@class='error']")
        assert parsed(refused).xpath("//input[@name='chart_number']/@value") == ["A-1"]
    assert count_rows(services, Booking) == 0


def test_the_picker_ends_with_the_last_visit_that_fits_and_marks_taken_times(desk, services):
    make_booking(services, "2027-01-05 16:00")

    times = desk.get("/staff/times?doctor=1&date=2027-01-05", headers=SCRIPT)

    assert words(times, "//label").endswith("15:30 16:00 마감 16:30")
    assert "마감" not in desk.get("/staff/times?doctor=1&date=2027-01-05&moving=1", headers=SCRIPT).text


def test_the_next_visit_starts_from_the_same_patient(desk, services):
    make_booking(services, doctor_id=2)

    submit(desk, desk.get("/staff/bookings/new?like=1"), "예약 등록", date="2027-01-12", time="09:00")

    again = booking(services, 2)
    assert (again.name, again.phone, again.doctor_id, again.visit) == (
        "김안내",
        "01012345678",
        2,
        Visit.RETURN,
    )
    assert logged(services, "read")[0].booking_id == 1


def test_a_typed_time_is_never_taken_for_the_small_hours(desk, services):
    refused = enter(desk, other_time="2:30")
    assert ("오전인지 오후인지" in refused.text, boxes(refused)) == (True, [])
    enter(desk, other_time="1430")
    assert booking(services).starts_at == seoul("2027-01-05 14:30")


def test_only_todays_walk_in_without_a_time_gets_the_first_free_one(desk, services):
    make_booking(services, "2027-01-04 09:00")
    for query in ("source=phone&doctor=1", "source=walk_in&doctor=1&date=2027-01-05"):
        assert "시간을 선택해 주십시오" in words(enter(desk, query))

    assert "1월 4일(월) 오전 9:30에 예약했습니다" in words(enter(desk, "source=walk_in&doctor=1"))


def test_a_clinic_without_doctors_says_what_to_do(empty_client, empty_services):
    page = sign_in(empty_client, empty_services, "desk").get("/staff/bookings/new")
    assert "관리자에게 의료진 등록을 요청해 주십시오" in words(page)
