import gzip
import html
import io
import re
from datetime import date, time

import openpyxl
import pytest
from sqlalchemy import select

from annae_server.booking.availability import ticks
from annae_server.booking.changes import cancel
from annae_server.booking.errors import UnavailableError
from annae_server.booking.links import find_by_link, link_token
from annae_server.booking.search import has_chart_number
from annae_server.schema import Booking, Doctor, OutboxMessage, Seat, Visit
from annae_server.setup.doctors import all_doctors
from annae_server.setup.hours import describe, week_of
from annae_server.setup.imports import appointments
from annae_server.setup.imports.hours import parse_weekdays
from tests.support.bookings import change, count_rows, make_booking, queued_texts, seoul
from tests.support.staff import hidden_values, logged, sign_in

HEADER = "날짜,시간,의료진,환자 이름,전화번호,생년월일,차트번호\n"
ONE = "2027-01-06,09:00,김가온,김똠,010-0000-0001,1985-03-09,00123\n"
TWO = "2027-01-06,14:30,이나래,박둘째,,,\n"


def upload(client, kind, content):
    content = content.encode() if isinstance(content, str) else content
    return client.post(f"/staff/setup/import/{kind}/preview", files={"file": ("upload", content)})


def save(client, kind, preview, **fields):
    return client.post(f"/staff/setup/import/{kind}", data={"rows": hidden_values(preview, "rows"), **fields})


def bring_in(client, kind, content, **fields):
    return save(client, kind, upload(client, kind, content), **fields)


def faults(response):
    found = re.findall(
        r'<tr><td class="number">(\d+)</td><td class="nowrap">(.*?)</td><td.*?>(.*?)</td>', response.text
    )
    return {(int(number), column): html.unescape(message) for number, column, message in found}


def bookings(services):
    with services.db.read() as session:
        return session.scalars(select(Booking).order_by(Booking.starts_at, Booking.id)).all()


def test_an_empty_clinic_from_three_files(empty_client, empty_services):
    admin = sign_in(empty_client, empty_services)
    doctors = """성명,진료과,예약 간격(분),초진,정원,접수 전용
        김가온,내과,10분,20,2,20%
        이나래,소아과,,,,
        박셋,소아청소년과,,,,"""
    preview = upload(admin, "doctors", doctors)
    assert count_rows(empty_services, Doctor) == 0
    save(admin, "doctors", preview)
    hours = """의료진,요일,시작,종료,점심 시작,점심 종료
        김가온,월~금,9시,오후 6시,13:00,14:00
        김가온,토요일,09:00,13:00,,
        이나래,"월, 수",14:00,17:00,,"""
    bring_in(admin, "hours", hours)
    assert "추가 2행" in bring_in(admin, "appointments", HEADER + ONE + TWO).text
    with empty_services.db.read() as session:
        kim, lee, park = all_doctors(session)
        assert (kim.grid_minutes, kim.first_visit_minutes, kim.return_visit_minutes) == (10, 20, 10)
        assert (kim.patients_per_slot, kim.held_back_percent) == (2, 20)
        assert lee.department is park.department
        assert lee.department.specialties == ["pediatrics"]
        assert describe(week_of(kim)) == [("월~금", "09:00~13:00, 14:00~18:00"), ("토", "09:00~13:00")]
        assert describe(week_of(lee)) == [("월", "14:00~17:00"), ("수", "14:00~17:00")]
    assert len(logged(empty_services, "import")) == 3


def test_a_known_doctor_changes_only_in_the_cells_filled(admin, services):
    before = count_rows(services, Doctor)
    response = bring_in(
        admin, "doctors", "이름,진료과,직함,정원\n김 가온,가정의학과,,3\n이나래,가정의학과,전문의,"
    )
    assert "변경 1행, 건너뜀 1행" in response.text
    with services.db.read() as session:
        kim = session.get(Doctor, 1)
        assert (kim.name, kim.title, kim.grid_minutes, kim.patients_per_slot) == ("김가온", "전문의", 30, 3)
    assert count_rows(services, Doctor) == before


def test_faults_in_doctors_and_hours_are_named_by_row(admin):
    doctors = "이름,진료과,간격\n새의사,안과,7\n둘째,없는센터,\n셋째,안과,\n셋째,안과,"
    assert set(faults(upload(admin, "doctors", doctors))) == {(2, "예약 간격"), (3, "진료과"), (5, "이름")}
    hours = """의료진,요일,시작,종료
        김가온,월,09:00,12:00
        김가온,평일,11:00,15:00
        이나래,격주,2:00,18:00
        이나래,화,18:00,9:00"""
    assert set(faults(upload(admin, "hours", hours))) == {(3, ""), (4, "요일"), (4, "시작"), (5, "")}


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("월요일", [0]),
        ("일요일", [6]),
        ("월수금", [0, 2, 4]),
        ("평일, 토", [*range(6)]),
        ("Sat-MON", [0, 5, 6]),
    ],
)
def test_weekdays(text, days):
    assert parse_weekdays(text) == days


def test_a_lunch_break_in_one_cell_and_under_an_unknown_heading(admin):
    rows = "의료진,요일,시작,종료,{}\n김가온,수,09:00,15:00,12:30 ~ 13:30"
    assert "09:00~12:30, 13:30~15:00" in upload(admin, "hours", rows.format("점심시간")).text
    assert "비어 있는 열: 진료과, 점심 시작" in upload(admin, "hours", rows.format("식사")).text


def test_imported_hours_strand_no_booking_unseen(admin, services, slots):
    booking = make_booking(services)
    refused = bring_in(admin, "hours", "의료진,요일,시작,종료\n김가온,수,09:00,10:00")
    assert booking.code in refused.text
    assert slots("2027-01-05")
    save(admin, "hours", refused, accepted=hidden_values(refused, "accepted"))
    assert (slots("2027-01-05"), slots("2027-01-06")) == ([], ["09:00", "09:30"])


def test_a_file_as_excel_saves_it_gives_the_same_booking(admin, services):
    filled = openpyxl.load_workbook(
        io.BytesIO(admin.get("/staff/setup/import/appointments/template").content)
    )
    filled.active.append(
        [date(2027, 1, 6), time(9), "김가온", None, "김똠", 1000000001, date(1985, 3, 9), "00123"]
    )
    filled.save(workbook := io.BytesIO())
    messy = "1월 예약\r\n\r\n예약일시;담당의;환자명;휴대폰;생년월일;등록번호;주소\r\n"
    messy += "2027. 1. 6. 오전 9:00;김가온 전문의;김똠;1000000001;850309;'00123;서울\r\n;;;;;;\r\n"
    shown = [
        upload(admin, "appointments", content).text.partition('id="lines"')[2].partition("</span></td>")[2]
        for content in (HEADER + ONE, workbook.getvalue(), messy.encode("cp949"))
    ]
    assert "010-0000-0001" in shown[0]
    assert shown[0] == shown[1] == shown[2]


@pytest.mark.texting
def test_an_imported_appointment_is_a_booking_like_any_other(admin, services, slots):
    preview = upload(admin, "appointments", HEADER + ONE)
    assert "김똠" not in "".join(hidden_values(preview, "rows"))
    save(admin, "appointments", preview)
    with services.db.read() as session:
        booking = session.scalar(select(Booking).where(has_chart_number(services.keys, "00123")))
        assert find_by_link(session, link_token(services, booking)) is booking
    assert (booking.starts_at, booking.birth_date) == (seoul("2027-01-06 09:00"), date(1985, 3, 9))
    assert (booking.visit, count_rows(services, Seat)) == (Visit.RETURN, 6)
    assert slots("2027-01-06")[0] == "09:30"
    with pytest.raises(UnavailableError):
        make_booking(services, "2027-01-06 09:00")
    assert [phone for phone, _ in queued_texts(services)] == ["01000000001"]


@pytest.mark.texting
def test_each_booking_of_a_long_file_gets_its_own_seats_and_reminder(admin, services, monkeypatch):
    monkeypatch.setattr(appointments, "_BATCH", 2)
    rows = [f"2027-01-06,{hour:02}:00,김가온,환자{hour},010-0000-00{hour:02},,\n" for hour in (14, 9, 11, 10)]
    bring_in(admin, "appointments", HEADER + "".join(rows) + TWO)

    saved = bookings(services)
    assert len({booking.code for booking in saved}) == 5
    with services.db.read() as session:
        for booking in saved:
            held = session.scalars(select(Seat.tick).where(Seat.booking_id == booking.id))
            assert sorted(held) == list(ticks(booking.starts_at, booking.ends_at))
        reminded = session.execute(select(OutboxMessage.booking_id, OutboxMessage.phone))
        assert dict(reminded.all()) == {booking.id: booking.phone for booking in saved if booking.phone}


def test_every_faulty_row_is_named_and_nothing_is_saved(admin, services):
    rows = [
        "01/02/2027,10:00,김가온,가,,,",
        "2027-01-06,10:00,없는의사,나,,,",
        "2027-01-06,2:00,김가온,다,1.01E+09,850309-1234567,",
        "2027-01-06,09:00,김가온,라,,,",
        "2027-02-09,09:00,김가온,마,,,",
    ]
    response = bring_in(admin, "appointments", HEADER + ONE + "\n".join(rows))
    found = faults(response)
    assert set(found) == {
        (3, "날짜"),
        (4, "의료진"),
        (5, "시간"),
        (5, "전화번호"),
        (5, "생년월일"),
        (6, ""),
        (7, ""),
    }
    assert "예약이 찬" in found[6, ""]
    assert "휴진일" in found[7, ""]
    assert "1234567" not in response.text
    assert not bookings(services)


def test_staff_can_import_past_an_obstacle_on_purpose(admin, services):
    make_booking(services, "2027-01-06 09:00")
    bring_in(admin, "appointments", HEADER + ONE + "2027-02-09,09:10,김가온,마,,,", override="on")
    assert [booking.overrides for booking in bookings(services)] == [
        [],
        ["full"],
        ["closed", "outside_hours"],
    ]


def test_a_time_taken_after_the_preview_stops_the_whole_file(admin, services):
    preview = upload(admin, "appointments", HEADER + TWO + ONE)
    make_booking(services, "2027-01-06 09:00")
    assert set(faults(save(admin, "appointments", preview))) == {(3, "")}
    assert len(bookings(services)) == 1


def test_importing_again_adds_and_revives_nothing(admin, services):
    make_booking(services, "2027-01-06 09:00", name="김똠", phone="01000000001")
    assert "추가 1행, 건너뜀 2행" in bring_in(admin, "appointments", HEADER + ONE + TWO + TWO).text
    change(services, cancel, bookings(services)[1], desk=True)
    assert "(건너뜀 2행)" in bring_in(admin, "appointments", HEADER + ONE + TWO).text
    assert len(bookings(services)) == 2


def test_past_and_cancelled_rows_are_skipped_and_an_unknown_state_is_not_guessed(admin, services):
    rows = "날짜,시간,의료진,환자,상태\n2026-12-30,09:03,떠난의사,가,수납\n2027-01-06,09:00,김가온,나,취소\n"
    assert "(건너뜀 2행)" in bring_in(admin, "appointments", rows).text
    assert set(faults(upload(admin, "appointments", rows + "2027-01-06,10:00,김가온,다,보류"))) == {
        (4, "상태")
    }


def test_unreadable_and_oversized_files_get_a_reason(admin):
    for content, reason in (
        (b"", "파일을 선택"),
        (HEADER, "내용이 없습니다"),
        ("날짜,시간,의료진\n", "환자 이름"),
        (b"PK\x03\x04 broken", "손상"),
        (b"x" * (4 * 2**20 + 1), "너무 큽니다"),
        (gzip.compress(b"x" * 5 * 2**20), "너무 큽니다"),
        (HEADER + ONE * 5001, "5,000행까지"),
    ):
        response = upload(admin, "appointments", content)
        assert response.status_code == 422
        assert reason in response.text


def test_a_preview_belongs_to_its_session_and_kind(admin, services):
    preview = upload(admin, "appointments", HEADER + ONE)
    assert "만료" in save(admin, "doctors", preview).text
    assert "만료" in save(sign_in(admin, services), "appointments", preview).text
    assert not bookings(services)


def test_times_written_as_bare_digits(admin, services):
    spellings = ("0900", "930", "10", "103000", "1430")
    rows = "".join(f"20270106,{at},김가온,환자{at}\n" for at in spellings)
    bring_in(admin, "appointments", "날짜,시간,의료진,환자 이름\n" + rows)
    starts = [seoul(f"2027-01-06 {at}") for at in ("09:00", "09:30", "10:00", "10:30", "14:30")]
    assert [booking.starts_at for booking in bookings(services)] == starts
    for doubtful in ("230", "2", "2430", "960", "0.375"):
        refused = upload(admin, "appointments", HEADER + ONE.replace("09:00", doubtful))
        assert list(faults(refused)) == [(2, "시간")], doubtful
