import pytest

from annae_server.booking import changes
from annae_server.booking.availability import Obstacle
from annae_server.schema import Booking, Doctor, Leave, Source, SpecialDay, Status
from tests.support.bookings import change, count_rows, make_booking, queued_texts, seoul, set_columns, stored
from tests.support.desk import INTAKE, patients, submit, words
from tests.support.staff import logged

MOVE, CANCEL = "같은 시각으로 옮기기", "예약 취소하기"
SLOTS = "/api/doctors/1/slots?date=2027-01-05"


def block(desk, **fields):
    return submit(
        desk, desk.get("/staff/leave"), "휴진 등록", **{"doctor": "1", "first": "2027-01-05"} | fields
    )


def test_blocking_stops_new_bookings_and_shows_but_keeps_those_made(desk, services):
    make_booking(services, "2027-01-05 13:30", name="바로 앞")
    make_booking(services, "2027-01-05 14:00", name="걸침")
    make_booking(services, "2027-01-06 16:30", name="이튿날")
    make_booking(services, "2027-01-07 09:00", name="돌아온 뒤")
    make_booking(services, "2027-01-05 15:00", name="다른 의사", doctor_id=2)

    affected = block(desk, leaves="14:15", last="2027-01-06")

    assert patients(affected) == patients(desk.get("/staff/leave/affected")) == ["걸침", "이튿날"]
    assert "T15:00" not in desk.get(SLOTS).text
    assert "1월 5일(화) 오후 2:15 ~ 1월 6일(수) 2건 처리하기" in words(desk.get("/staff/leave"))
    board = desk.get("/staff?date=2027-01-05")
    assert patients(board, "//div[.//a[text()='의료진 부재']][starts-with(@id, 'booking')]") == ["걸침"]


def test_blocking_twice_and_reopening_once_frees_the_time(desk, services):
    block(desk)
    block(desk)
    assert desk.get(SLOTS).json() == []

    submit(desk, desk.get("/staff/leave"), "해제")

    assert len(desk.get(SLOTS).json()) == 14


def test_a_span_that_makes_no_sense_is_refused(desk, services):
    for fields in (
        {"last": "2027-01-04"},
        {"leaves": "15:00", "returns": "14:00"},
        {"first": "2026-01-05"},
        {"leaves": "점심"},
        {"doctor": ""},
    ):
        assert block(desk, **fields).status_code == 422
    assert count_rows(services, Leave) == 0


def test_moving_together_leaves_and_names_whoever_does_not_fit(desk, services):
    fits = make_booking(services, name="옮김")
    stays = make_booking(services, "2027-01-05 10:00", name="남음")
    make_booking(services, "2027-01-05 10:00", doctor_id=2)

    done = submit(desk, block(desk), MOVE, doctor="2")

    assert (stored(services, fits).doctor_id, stored(services, stays).doctor_id) == (2, 1)
    assert "이나래 전화 필요" in words(done, "//*[@id='outcomes']")
    assert "그대로 둠 이미 예약이 찬" in words(done, "//*[@id='outcomes']")
    assert patients(done, "//form") == ["남음"]
    assert patients(desk.get("/staff/callbacks")) == ["옮김"]


def test_the_nearest_time_never_takes_one_that_another_patient_could_keep(desk, services):
    first, second = make_booking(services), make_booking(services, "2027-01-05 09:30")
    make_booking(services, "2027-01-06 09:00")

    submit(desk, block(desk), MOVE, date="2027-01-06", nearest="on")

    assert stored(services, second).starts_at == seoul("2027-01-06 09:30")
    assert stored(services, first).starts_at == seoul("2027-01-06 10:00")


def test_moving_nowhere_is_not_reported_as_done(desk, services):
    make_booking(services)
    affected = block(desk)

    assert submit(desk, affected, MOVE).status_code == 422
    assert submit(desk, affected, CANCEL, booking=[]).status_code == 422
    assert "그대로 둠" in words(submit(desk, affected, MOVE, doctor="1"))
    assert "빈 시간이 없습니다" in words(submit(desk, affected, MOVE, nearest="on"))


@pytest.mark.texting
def test_cancelling_together_texts_mobiles_and_lists_the_rest(desk, services):
    mobile = make_booking(services, name="휴대전화")
    make_booking(services, "2027-01-05 10:00", name="집 전화", phone="0212345678", source=Source.PHONE)
    escaped = make_booking(services, "2027-01-05 11:00", name="스스로 옮김", phone="01000001111")
    affected = block(desk)
    change(services, changes.move, escaped, seoul("2027-01-08 11:00"))

    done = submit(desk, affected, CANCEL)

    assert stored(services, mobile).status is Status.CANCELLED
    assert stored(services, escaped).status is Status.BOOKED
    assert [phone for phone, text in queued_texts(services) if "취소되었습니다" in text] == [mobile.phone]
    assert "문자 발송 대기" in words(done, "//*[@id='outcomes']//tbody/tr[1]")
    assert patients(desk.get("/staff/callbacks")) == ["집 전화"]
    assert len(logged(services, "change")) == 2


def test_bookings_stranded_by_the_setup_can_be_handled_together_too(desk, services):
    closed = make_booking(services, name="임시 휴진")
    make_booking(services, "2027-01-06 09:00", name="퇴사", doctor_id=2)
    make_booking(services, "2027-01-06 09:00", name="그대로")
    with services.db.write() as session:
        session.add(SpecialDay(day=closed.day, is_open=False))
    set_columns(services, Doctor, 2, active=False)

    assert patients(desk.get("/staff/leave/affected")) == ["임시 휴진", "퇴사"]
    assert patients(desk.get("/staff/leave/affected?doctor=2")) == ["퇴사"]
    assert "휴진일" in words(desk.get("/staff?date=2027-01-05"), "//*[@id='booking-1']")


def test_a_time_that_could_be_morning_or_afternoon_blocks_nothing(desk, services):
    assert "오전인지 오후인지" in block(desk, leaves="2:00").text
    assert count_rows(services, Leave) == 0
    block(desk, leaves="1400")
    assert desk.get(SLOTS).json()[-1]["start"] == "2027-01-05T13:30:00+09:00"


def test_whoever_opens_or_phones_about_a_stranded_booking_is_told_so(desk, services):
    set_columns(services, Booking, make_booking(services).id, needs_call=True)
    pages = ("/staff/bookings/1", "/staff/callbacks")
    assert not any("진료할 수 없습니다" in desk.get(path).text for path in pages)
    block(desk)
    for text in (words(desk.get(path)) for path in pages):
        assert "진료할 수 없습니다" in text
        assert "의료진 부재" in text


def test_an_exception_to_one_leave_does_not_cover_the_next(desk, services):
    block(desk, returns="12:00")
    make_booking(services, source=Source.PHONE, overrides={Obstacle.LEAVE})
    assert patients(desk.get("/staff/leave/affected")) == []
    block(desk, last="2027-01-08")
    assert patients(desk.get("/staff/leave/affected")) == ["김안내"]


def test_search_the_printed_list_and_the_conflicts_say_that_the_doctor_is_away(desk, services):
    make_booking(services, intake=INTAKE)
    make_booking(services, doctor_id=2)
    make_booking(services, "2027-01-06 09:00")
    block(desk)

    found, printed = desk.post("/staff/search", data={"q": "5678"}), desk.get("/staff/print?date=2027-01-05")
    for page in (found, printed, desk.get("/staff/conflicts")):
        assert words(page).count("의료진 부재") == words(page).count("의료진 부재 24시간 내") == 1


@pytest.mark.texting
@pytest.mark.parametrize(
    ("button", "fields", "to_call"),
    [(MOVE, {"date": "2027-01-12"}, ["급함"]), (CANCEL, {}, ["급함"]), (MOVE, {"doctor": "2"}, [])],
)
def test_an_urgent_patient_who_is_put_off_is_phoned_as_well_as_texted(
    desk, services, button, fields, to_call
):
    make_booking(services, name="급함", intake=INTAKE)
    make_booking(services, "2027-01-05 10:00", name="보통")

    submit(desk, block(desk), button, **fields)

    assert patients(desk.get("/staff/callbacks")) == to_call
    assert len(queued_texts(services)) >= 2
