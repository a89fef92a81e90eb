"""The doctors and times to offer. Patients mostly ask the same, so an answer is kept while it holds."""

import time
from datetime import date, datetime, timedelta
from math import ceil, inf
from threading import Lock
from typing import NamedTuple

from sqlalchemy.orm import Session

from annae_server.booking.availability import Availability
from annae_server.chat.effects import DoctorsFound, Effect, FindDoctors, FindTimes, TimesFound
from annae_server.chat.openings import doctors_meant, find_times
from annae_server.clinic import directory
from annae_server.clinic.changes import Revision, revisions
from annae_server.clock import seoul_day
from annae_server.schema import Visit
from annae_server.services import Services

# How long another replica's change may go unseen in a list. Booking always checks the time again.
FRESH_SECONDS = 0.5
_MOST_KEPT = 1024

Wanted = FindDoctors | FindTimes
Found = DoctorsFound | TimesFound


class _Grounds(NamedTuple):
    """All that can change an answer. Times are whole minutes, so none passes within one."""

    revisions: list[Revision]
    today: date
    next_minute: int


class Calendars:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._polled: tuple[float, list[Revision]] = -inf, []
        self._kept: dict[Wanted, tuple[_Grounds, Found]] = {}
        self._keeping = Lock()

    def kept(self, effect: Effect) -> Found | None:
        """Never blocks, so most lists are given without the wait for a thread."""
        if not isinstance(effect, Wanted) or (current := self._fresh_revisions()) is None:
            return None
        grounds, found = self._kept.get(effect, (None, None))
        return found if grounds == _grounds(effect, current, self._services.clock.now()) else None

    def find(self, wanted: Wanted) -> Found:
        with self._services.db.read() as session:
            if (current := self._fresh_revisions()) is None:
                self._polled = time.monotonic(), (current := revisions(session))
            if found := self.kept(wanted):
                return found
            now = self._services.clock.now()
            found = _work_out(session, now, wanted)
        with self._keeping:
            if len(self._kept) >= _MOST_KEPT:
                del self._kept[next(iter(self._kept))]
            self._kept[wanted] = _grounds(wanted, current, now), found
        return found

    def _fresh_revisions(self) -> list[Revision] | None:
        polled_at, polled = self._polled
        return (
            polled
            if polled_at > max(self._services.db.written_at, time.monotonic() - FRESH_SECONDS)
            else None
        )


def _grounds(wanted: Wanted, current: list[Revision], now: datetime) -> _Grounds:
    if isinstance(wanted, FindTimes) and wanted.doctor_id is not None:
        relevant = [each for each in current if each.doctor_id == wanted.doctor_id]
    else:
        relevant = [each for each in current if wanted.department_id in (each.department_id, None)]
    return _Grounds(relevant, seoul_day(now), ceil(now.timestamp() / 60))


def _work_out(session: Session, now: datetime, wanted: Wanted) -> Found:
    if isinstance(wanted, FindDoctors):
        return _earliest_of_each(session, now, wanted.department_id)
    doctors = doctors_meant(session, wanted.department_id, wanted.doctor_id)
    return find_times(Availability(session, now, visit=wanted.visit), doctors, wanted.wish)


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
