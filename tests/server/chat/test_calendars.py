"""Kept answers never outlive what they rest on."""

from contextlib import closing
from datetime import timedelta

import pytest

from annae_server.chat.calendars import Calendars
from annae_server.chat.effects import FindDoctors, FindTimes
from annae_server.chat.parsing.times import Wish
from annae_server.services import open_services
from tests.support.bookings import make_booking, seoul

FRESH_SECONDS = "annae_server.chat.calendars.FRESH_SECONDS"
DOCTOR = DEPARTMENT = 1
QUESTIONS = pytest.mark.parametrize(
    "wanted",
    [FindDoctors(DEPARTMENT), FindTimes(Wish(), DEPARTMENT, DOCTOR), FindTimes(Wish(), None, DOCTOR)],
)


@pytest.fixture(autouse=True)
def no_poll_falls_due(monkeypatch):
    monkeypatch.setattr(FRESH_SECONDS, 3600)


def first_time(calendars, wanted):
    found = calendars.kept(wanted) or calendars.find(wanted)
    return found.earliest[DOCTOR] if isinstance(wanted, FindDoctors) else found.slots[0].start


@QUESTIONS
def test_a_time_booked_here_is_gone_at_once(services, wanted):
    calendars = Calendars(services)
    taken = first_time(calendars, wanted)
    make_booking(services, taken)
    assert first_time(calendars, wanted) > taken


@QUESTIONS
def test_a_time_booked_through_another_replica_is_gone_at_the_next_poll(services, wanted, monkeypatch):
    calendars = Calendars(services)
    taken = first_time(calendars, wanted)
    replica = open_services(services.settings, services.clock)
    with closing(replica.db):
        make_booking(replica, taken)
    monkeypatch.setattr(FRESH_SECONDS, 0)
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
def test_an_answer_outlasts_another_departments_booking(services, wanted):
    calendars = Calendars(services)
    found = calendars.find(wanted)
    assert calendars.kept(wanted) is found
    make_booking(services, department_id=DEPARTMENT + 1)
    assert calendars.find(wanted) is found


def test_an_answer_ends_with_its_day(services, clock):
    calendars, wanted = Calendars(services), FindDoctors(DEPARTMENT)
    clock.set(seoul("2027-01-04 18:00"))
    found = calendars.find(wanted)
    clock.set(seoul("2027-01-04 23:59"))
    assert calendars.kept(wanted) is found
    clock.set(seoul("2027-01-05 00:00"))
    assert calendars.kept(wanted) is None


def test_only_so_many_answers_are_kept(services, monkeypatch):
    monkeypatch.setattr("annae_server.chat.calendars._MOST_KEPT", 2)
    calendars, asked = Calendars(services), [FindDoctors(department) for department in (1, 2, 3)]
    found = [calendars.find(wanted) for wanted in asked]
    assert [calendars.kept(wanted) for wanted in asked] == [None, *found[1:]]
