import gzip
import re
from datetime import timedelta

import pytest
from icalendar import Calendar

from annae_nlp.triage import Triage
from annae_server.booking.availability import Obstacle
from annae_server.booking.links import manage_path
from annae_server.chat import wording
from annae_server.clinic.directory import get_clinic
from annae_server.schema import Doctor, Source, Status
from tests.support.bookings import NAME, add_leave, make_booking, seoul
from tests.support.chat import KeywordModel, stored_bookings

HOSTILE = '<script>alert("x")</script>'


@pytest.fixture(scope="session")
def triage():
    return Triage(KeywordModel())


@pytest.fixture
def link(services):
    return manage_path(services, make_booking(services))


def change_clinic(services, **values):
    with services.db.write() as session:
        for name, value in values.items():
            setattr(get_clinic(session), name, value)


def test_the_chat_page_is_small_and_loads_nothing_from_elsewhere(client):
    page = client.get("/")
    assets = re.findall(r'<(?:link|script)[^>]* (?:href|src)="([^"]+)"', page.text)
    assert all(asset.startswith("/static/") for asset in assets)
    bodies = [page.content, *(client.get(asset).raise_for_status().content for asset in assets)]
    imported = {name for body in bodies for name in re.findall(rb'from "\./(\w+\.js)"', body)}
    assert imported <= {asset.rpartition("/")[2].encode() for asset in assets}
    assert len([asset for asset in assets if not asset.endswith(".svg")]) <= 6, "one round trip's worth"
    assert sum(len(gzip.compress(body)) for body in bodies) < 100_000


def test_the_chat_page_greets_before_any_script_and_allows_only_its_own_inline_code(client):
    page = client.get("/")
    assert re.search(r'<p class="bubble">[^<]*AI가 답변', page.text)
    assert "unsafe" not in page.headers["content-security-policy"]
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]


def test_the_pages_of_a_clinic_that_is_not_set_up_open(empty_client):
    for path in ("/", "/privacy"):
        assert 'href="tel:119"' in empty_client.get(path).raise_for_status().text


def test_settings_show_at_once_and_stay_text(client, services, link):
    client.get("/")
    change_clinic(services, name=HOSTILE, parking=HOSTILE, phone=HOSTILE)
    for path in ("/", "/privacy", link, f"{link}/move", f"{link}/cancel"):
        text = client.get(path).text
        assert "&lt;script&gt;" in text
        assert HOSTILE not in text


def test_the_privacy_notice_is_filled_from_the_settings(client, services):
    change_clinic(services, retention_days=90, privacy_officer="박책임")
    text = client.get("/privacy").text
    assert "90일" in text
    assert "박책임" in text
    assert "솔라피" not in text


@pytest.mark.texting
def test_the_privacy_notice_names_the_text_provider_when_there_is_one(client):
    assert "솔라피" in client.get("/privacy").text


def test_the_private_link_shows_the_booking(client, link):
    response = client.get(link)
    for part in (NAME, "1월 5일(화) 오전 9:00", "안내로 1", 'href="tel:0200000000"', "신분증"):
        assert part in response.text
    assert "no-store" in response.headers["Cache-Control"]


def calendar_event(client, link):
    (event,) = Calendar.from_ical(client.get(f"{link}/visit.ics").content).walk("VEVENT")
    return event


def drop_tuesdays(services):
    with services.db.write() as session:
        doctor = session.get_one(Doctor, 1)
        doctor.hours = [stretch for stretch in doctor.hours if stretch.weekday != 1]


@pytest.mark.parametrize("strand", [add_leave, drop_tuesdays])
def test_a_stranded_booking_is_not_shown_as_confirmed_until_it_is_moved(client, services, link, strand):
    strand(services)
    text = client.get(link).text
    for part in (wording.STRANDED, wording.MOVE_OR_CALL, f'href="{link}/move"', 'href="tel:0200000000"'):
        assert part in text
    for part in (wording.UPCOMING, "summary done", "visit.ics"):
        assert part not in text

    event = calendar_event(client, link)
    assert event["status"] == "TENTATIVE"
    assert wording.MOVE_OR_CALL in event["description"]

    text = client.post(f"{link}/move", data={"start": "2027-01-06T10:00:00+09:00"}).text
    assert wording.MOVED in text
    assert wording.STRANDED not in text
    assert calendar_event(client, link)["status"] == "CONFIRMED"


def test_a_time_that_the_desk_gave_during_leave_is_confirmed(client, services):
    add_leave(services)
    booking = make_booking(services, source=Source.PHONE, overrides=[Obstacle.LEAVE])
    assert wording.UPCOMING in client.get(manage_path(services, booking)).text


@pytest.mark.parametrize("tail", ["", "/move", "/cancel", "/visit.ics"])
@pytest.mark.parametrize("token", ["A" * 24, "%00", "가"])
def test_an_unknown_link_finds_nothing(client, link, token, tail):
    assert client.get(f"/b/{token}{tail}").status_code == 404


def test_an_unknown_link_offers_to_call_the_clinic(client):
    assert 'href="tel:0200000000"' in client.get(f"/b/{'A' * 24}").text


def test_opening_the_pages_changes_nothing(client, services, link):
    client.get(f"{link}/cancel").raise_for_status()
    client.get(f"{link}/move", params={"start": "2027-01-06T10:00:00+09:00"}).raise_for_status()
    assert stored_bookings(services)[0].version == 1


def test_moving(client, services, link):
    offered = re.findall(r'name="start" value="([^"]+)"', client.get(f"{link}/move?day=2027-01-06").text)
    assert (offered[0], offered[-1]) == ("2027-01-06T09:00:00+09:00", "2027-01-06T16:30:00+09:00")
    assert "예약이 변경되었습니다" in client.post(f"{link}/move", data={"start": offered[-1]}).text
    assert stored_bookings(services)[0].starts_at == seoul("2027-01-06 16:30")


@pytest.mark.parametrize(
    ("start", "status"),
    [
        ("2027-01-05T10:00:00+09:00", 409),
        ("2027-02-09T10:00:00+09:00", 409),
        ("2020-01-06T10:00:00+09:00", 409),
        ("9999-12-31T23:59:00-23:00", 422),
        ("2027-01-06T10:00:00", 422),
        ("soon", 422),
    ],
)
def test_a_move_that_fails_keeps_the_old_time(client, services, link, start, status):
    make_booking(services, "2027-01-05 10:00")
    assert client.post(f"{link}/move", data={"start": start}).status_code == status
    assert stored_bookings(services)[0].starts_at == seoul("2027-01-05 09:00")


@pytest.mark.parametrize("day", ["0001-01-01", "9999-12-31"])
def test_a_day_out_of_reach_shows_the_earliest(client, link, day):
    assert "1월 4일(월) · 한국 시간" in client.get(f"{link}/move?day={day}").text


def test_cancelling_twice_is_cancelling_once(client, services, link):
    for _ in range(2):
        assert "예약이 취소되었습니다" in client.post(f"{link}/cancel").text
    assert stored_bookings(services)[0].status is Status.CANCELLED
    assert client.post(f"{link}/move", data={"start": "2027-01-06T10:00:00+09:00"}).status_code == 409


def test_a_past_booking_cannot_be_changed(client, services, clock, link):
    clock.advance(timedelta(days=2))
    text = client.get(link).text
    assert "지난 예약" in text
    assert "/cancel" not in text
    assert client.post(f"{link}/cancel").status_code == 409
    assert stored_bookings(services)[0].status is Status.BOOKED


def test_the_calendar_file_is_in_seoul_time_and_keeps_text_as_text(client, services, link):
    address = "안내로 1, 2층; 뒤편\nATTENDEE:mailto:x@example.org"
    change_clinic(services, address=address)
    response = client.get(f"{link}/visit.ics")
    (event,) = Calendar.from_ical(response.content).walk("VEVENT")
    assert "DTSTART;TZID=Asia/Seoul:20270105T090000" in response.text
    assert "BEGIN:VTIMEZONE" in response.text
    assert (event.end, event["location"]) == (seoul("2027-01-05 09:30"), address)
    assert "attendee" not in event
    assert NAME not in response.text
    assert "가정의학과" not in response.text

    client.post(f"{link}/cancel")
    later = calendar_event(client, link)
    assert not later.walk("VALARM")
    assert (later["uid"], later["status"]) == (event["uid"], "CANCELLED")
    assert later["sequence"] > event["sequence"]
