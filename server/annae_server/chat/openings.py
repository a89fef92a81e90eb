"""The times to show for a wish, in the chat and on a booking's own page."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta

from sqlalchemy.orm import Session

from annae_server.booking.availability import Availability, Opening
from annae_server.booking.seats import get_doctor
from annae_server.chat.effects import TimesFound
from annae_server.chat.parsing.times import Wish
from annae_server.chat.state import Slot
from annae_server.clinic import directory
from annae_server.clock import SEOUL, seoul_day
from annae_server.schema import Doctor

FORTNIGHT = timedelta(days=14)
_LONG_WEEKEND = timedelta(days=3)


def doctors_meant(session: Session, department_id: int | None, doctor_id: int | None) -> Sequence[Doctor]:
    if doctor_id is None:
        return directory.doctors(session, department_id=department_id)
    return [get_doctor(session, doctor_id)]


def slots_of(openings: Iterable[Opening]) -> list[Slot]:
    return [Slot(opening.doctor.id, opening.start) for opening in openings]


def find_times(availability: Availability, doctors: Sequence[Doctor], wish: Wish) -> TimesFound:
    """One day's times: those wished for, or else all those of that day or of the next open one."""

    def first_open_day(since: date | None) -> date | None:
        return next((seoul_day(found.start) for found in availability.earliest(doctors, since=since)), None)

    def on(day: date) -> list[Slot]:
        # Of two doctors who are free at once, the first keeps the time.
        free = {o.start: o for doctor in reversed(doctors) for o in availability.openings(doctor, day)}
        return slots_of(free[start] for start in sorted(free))

    def wished_on(day: date) -> list[Slot]:
        return [
            slot for slot in on(day) if wish.earliest <= slot.start.astimezone(SEOUL).time() <= wish.latest
        ]

    # One read usually serves the fortnight shown and the first open day after it.
    availability.preload(doctors, availability.first_day, availability.first_day + FORTNIGHT + _LONG_WEEKEND)
    soonest = first_open_day(None)
    if soonest is None:
        return TimesFound([], as_wished=False, days={})
    day = first_open_day(wish.day) or soonest
    first = day - (day - soonest) % FORTNIGHT
    last = min(first + FORTNIGHT - timedelta(days=1), availability.last_day)
    availability.preload(doctors, first, last)
    days = {
        each: any(availability.has_opening(doctor, each) for doctor in doctors)
        for each in (first + timedelta(days=n) for n in range((last - first).days + 1))
    }
    # A wish that names no day, such as 오후, is met on the first day that can.
    wished = next(filter(None, map(wished_on, [each for each in days if wish.day in (None, each)])), [])
    return TimesFound(
        wished or on(day),
        as_wished=bool(wished),
        days=days,
        earlier=first_open_day(first - FORTNIGHT) if first > soonest else None,
        later=first_open_day(first + FORTNIGHT),
    )
