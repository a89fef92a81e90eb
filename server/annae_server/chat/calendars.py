"""The doctors and times to offer. Patients mostly ask the same, so an answer is kept while it holds."""

import time
from datetime import datetime, timedelta
from math import inf
from threading import Lock
from typing import NamedTuple

from sqlalchemy.orm import Session

from annae_server.booking.availability import Availability
from annae_server.chat.effects import DoctorsFound, Effect, FindDoctors, FindTimes, TimesFound
from annae_server.chat.openings import doctors_meant, find_times
from annae_server.clinic import directory
from annae_server.clinic.changes import Revision, revisions
from annae_server.clock import day_bounds, seoul_day
from annae_server.schema import Visit
from annae_server.services import Services

# How long another replica's change may go unseen in a list. Booking always checks the time again.
FRESH_SECONDS = 0.5
_MOST_KEPT = 1024

Wanted = FindDoctors | FindTimes
Found = DoctorsFound | TimesFound


class _Answer(NamedTuple):
    found: Found
    # It holds for these calendars, and between these instants.
    revisions: list[Revision]
    since: datetime
    until: datetime


class Calendars:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._polled: tuple[float, list[Revision]] = -inf, []
        self._kept: dict[Wanted, _Answer] = {}
        self._keeping = Lock()

    def kept(self, effect: Effect) -> Found | None:
        """Never blocks, so most lists are given without the wait for a thread."""
        if not isinstance(effect, Wanted) or (current := self._fresh_revisions()) is None:
            return None
        answer = self._kept.get(effect)
        if answer is None or answer.revisions != _relevant(effect, current):
            return None
        return answer.found if answer.since <= self._services.clock.now() <= answer.until else None

    def find(self, wanted: Wanted) -> Found:
        with self._services.db.read() as session:
            if (current := self._fresh_revisions()) is None:
                self._polled = time.monotonic(), (current := revisions(session))
            if found := self.kept(wanted):
                return found
            answer = _work_out(session, self._services.clock.now(), wanted, current)
        with self._keeping:
            if len(self._kept) >= _MOST_KEPT:
                del self._kept[next(iter(self._kept))]
            self._kept[wanted] = answer
        return answer.found

    def _fresh_revisions(self) -> list[Revision] | None:
        polled_at, polled = self._polled
        return (
            polled
            if polled_at > max(self._services.db.written_at, time.monotonic() - FRESH_SECONDS)
            else None
        )


def _relevant(wanted: Wanted, current: list[Revision]) -> list[Revision]:
    if isinstance(wanted, FindTimes) and wanted.doctor_id is not None:
        return [each for each in current if each.doctor_id == wanted.doctor_id]
    return [each for each in current if wanted.department_id in (each.department_id, None)]


def _work_out(session: Session, now: datetime, wanted: Wanted, current: list[Revision]) -> _Answer:
    found: Found
    # Held, so that each Availability finds it in the session instead of reading it again.
    clinic = directory.get_clinic(session)
    if isinstance(wanted, FindDoctors):
        found = _earliest_of_each(session, now, wanted.department_id)
        firsts = list(found.earliest.values())
    else:
        doctors = doctors_meant(session, wanted.department_id, wanted.doctor_id)
        availability = Availability(session, now, visit=wanted.visit)
        found = find_times(availability, doctors, wanted.wish)
        firsts = [opening.start for opening in availability.earliest(doctors)]
    # Time alone changes an answer when its first opening becomes too soon, or the horizon moves at midnight.
    lead = timedelta(minutes=clinic.lead_minutes)
    day_ends = day_bounds(seoul_day(now))[1] - timedelta.resolution
    return _Answer(
        found, _relevant(wanted, current), now, min([day_ends, *(start - lead for start in firsts)])
    )


def _earliest_of_each(session: Session, now: datetime, department_id: int) -> DoctorsFound:
    earliest: dict[int, datetime] = {}
    doctors = directory.doctors(session, department_id=department_id)
    # A doctor with no room for a first visit may still have room for a shorter return.
    for visit in Visit:
        if not (left := [doctor for doctor in doctors if doctor.id not in earliest]):
            break
        availability = Availability(session, now, visit=visit)
        availability.preload(left, availability.first_day, availability.first_day + timedelta(days=2))
        earliest |= {d.id: opening.start for d in left for opening in availability.earliest([d])}
    return DoctorsFound(earliest)
