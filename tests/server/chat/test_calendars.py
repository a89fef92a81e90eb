"""Kept answers never outlive what they rest on."""

from contextlib import closing
from datetime import timedelta

import pytest
from sqlalchemy import event
from starlette.testclient import TestClient

from annae_server.app import create_app
from annae_server.chat.calendars import Calendars
from annae_server.chat.effects import FindDoctors, FindTimes
from annae_server.chat.parsing.times import Wish
from annae_server.services import open_services
from tests.support.bookings import booking_body

DOCTOR = DEPARTMENT = 1
QUESTIONS = pytest.mark.parametrize(
    "wanted",
    [FindDoctors(DEPARTMENT), FindTimes(Wish(), DEPARTMENT, DOCTOR), FindTimes(Wish(), None, DOCTOR)],
)


def first_time(calendars, wanted):
    found = calendars.find(wanted)
    return found.earliest[DOCTOR] if isinstance(wanted, FindDoctors) else found.slots[0].start


@QUESTIONS
def test_a_time_booked_through_another_replica_is_gone_at_once(services, triage, wanted):
    calendars = Calendars(services)
    taken = first_time(calendars, wanted)
    replica = open_services(services.settings, services.clock)
    with closing(replica.db), TestClient(create_app(replica, triage)) as client:
        body = booking_body(taken.isoformat())
        assert client.post("/api/bookings", json=body, headers={"Idempotency-Key": "k"}).status_code == 201
    assert first_time(calendars, wanted) > taken


@QUESTIONS
def test_a_time_is_gone_a_second_after_it_becomes_too_soon(services, clock, wanted):
    calendars = Calendars(services)
    first = first_time(calendars, wanted)
    clock.advance(first - timedelta(minutes=30) - clock.now())
    assert first_time(calendars, wanted) == first
    clock.advance(timedelta(seconds=1))
    assert first_time(calendars, wanted) > first


@QUESTIONS
def test_asking_again_reads_no_bookings(services, wanted):
    calendars, statements = Calendars(services), []
    event.listen(services.db.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    first = first_time(calendars, wanted)
    assert "FROM bookings" in " ".join(statements)
    statements.clear()
    assert first_time(calendars, wanted) == first
    assert "FROM bookings" not in " ".join(statements)
