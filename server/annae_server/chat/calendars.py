"""The doctors and times to offer. Patients mostly ask the same, so an answer is kept while it holds."""

from datetime import date, datetime, timedelta
from functools import lru_cache
from math import ceil
from typing import NamedTuple

from sqlalchemy.orm import Session

from annae_server.booking.availability import Availability
from annae_server.chat.effects import DoctorsFound, FindDoctors, FindTimes, TimesFound
from annae_server.chat.openings import doctors_meant, find_times
from annae_server.clinic import directory
from annae_server.clinic.changes import revisions
from annae_server.clock import seoul_day
from annae_server.schema import Visit
from annae_server.services import Services

_REMEMBERED = 512


class _Grounds(NamedTuple):
    """All that can change an answer. Times are whole minutes, so none passes within one."""

    revisions: tuple[tuple[int, int], ...]
    today: date
    next_minute: int


class Calendars:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._answer = lru_cache(_REMEMBERED)(self._work_out)

    def find(self, wanted: FindDoctors | FindTimes) -> DoctorsFound | TimesFound:
        """Always asks the database what has changed, so it misses no other replica's booking."""
        doctor_id = wanted.doctor_id if isinstance(wanted, FindTimes) else None
        with self._services.db.read() as session:
            current = revisions(session, wanted.department_id, doctor_id)
        now = self._services.clock.now()
        return self._answer(wanted, _Grounds(current, seoul_day(now), ceil(now.timestamp() / 60)))

    def _work_out(self, wanted: FindDoctors | FindTimes, _grounds: _Grounds) -> DoctorsFound | TimesFound:
        now = self._services.clock.now()
        with self._services.db.read() as session:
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
