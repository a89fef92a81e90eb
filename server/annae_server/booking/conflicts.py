"""Bookings that a later change of hours, closed days, leave or capacity has left outside the calendar.

A booking keeps its start and length when the grid or a visit length changes, and its seats stop anyone
from being booked over it, so neither is a conflict.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby
from operator import attrgetter

from sqlalchemy import select
from sqlalchemy.orm import Session

from annae_server.booking.availability import Availability, Obstacle, ticks
from annae_server.booking.errors import obstacle_labels
from annae_server.clinic.directory import doctors_by_id
from annae_server.clock import seoul_day
from annae_server.schema import Booking, Doctor, Status


@dataclass(frozen=True)
class Conflict:
    booking_id: int
    code: str
    starts_at: datetime
    doctor_name: str
    obstacles: frozenset[Obstacle]
    overrides: frozenset[str]

    @property
    def reasons(self) -> list[str]:
        return obstacle_labels(self.obstacles)


def stranded_by(calendar: Availability, doctor: Doctor, booking: Booking, now: datetime) -> list[str]:
    """Why the doctor will not be there for a coming visit, less what staff passed on purpose."""
    if booking.status is not Status.BOOKED or booking.ends_at <= now:
        return []
    absences = _absences(calendar, doctor, booking.starts_at, booking.ends_at)
    return obstacle_labels(absences.difference(booking.overrides))


def stranded(session: Session, now: datetime, bookings: Iterable[Booking]) -> dict[int, list[str]]:
    """The reasons of those that have any, by booking id."""
    by_day = defaultdict(list)
    for booking in bookings:
        if booking.status is Status.BOOKED and booking.ends_at > now:
            by_day[booking.day].append(booking)
    doctors = doctors_by_id(session, {each.doctor_id for own in by_day.values() for each in own})
    calendar = Availability(session, now, desk=True, empty=True)
    found: dict[int, list[str]] = {}
    for day, own in by_day.items():
        calendar.preload([doctors[id_] for id_ in {each.doctor_id for each in own}], day, day)
        found |= {each.id: stranded_by(calendar, doctors[each.doctor_id], each, now) for each in own}
    return {booking_id: reasons for booking_id, reasons in found.items() if reasons}


def _absences(calendar: Availability, doctor: Doctor, start: datetime, end: datetime) -> set[Obstacle]:
    day, found = seoul_day(start), set()
    if not (doctor.active and doctor.department.active):
        found.add(Obstacle.NOT_OFFERED)
    if not any(opens <= start and end <= closes for opens, closes in calendar.working_hours(doctor, day)):
        closed = Obstacle.CLOSED in calendar.obstacles(doctor, start)
        found.add(Obstacle.CLOSED if closed else Obstacle.OUTSIDE_HOURS)
    if any(leaves < end and start < returns for leaves, returns in calendar.leave(doctor, day)):
        found.add(Obstacle.LEAVE)
    return found


def open_conflicts(
    session: Session, now: datetime, doctor_ids: Collection[int] | None = None
) -> list[Conflict]:
    """Those that staff have not chosen to keep as they are."""
    return [
        replace(found, obstacles=left)
        for found in all_conflicts(session, now, doctor_ids)
        if (left := found.obstacles - found.overrides)
    ]


def all_conflicts(session: Session, now: datetime, doctor_ids: Collection[int] | None) -> Iterator[Conflict]:
    """Of these doctors (None: all), in time order."""
    doctors = doctors_by_id(session, doctor_ids)
    coming = select(
        *(Booking.id, Booking.code, Booking.doctor_id, Booking.status, Booking.overrides),
        *(Booking.day, Booking.starts_at, Booking.ends_at),
    ).where(Booking.doctor_id.in_(doctors), Booking.day >= seoul_day(now), Booking.status != Status.CANCELLED)
    rows = session.execute(coming.order_by(Booking.starts_at, Booking.id)).all()
    calendar = Availability(session, now, desk=True, empty=True)
    for day, group in groupby(rows, attrgetter("day")):
        bookings = list(group)
        calendar.preload([doctors[id_] for id_ in {row.doctor_id for row in bookings}], day, day)
        # A patient whom staff added past the capacity takes nobody else's place.
        seated = {
            row.id: ticks(row.starts_at, row.ends_at)
            for row in bookings
            if Obstacle.FULL not in row.overrides
        }
        patients: dict[int, Counter[int]] = defaultdict(Counter)
        for row in bookings:
            patients[row.doctor_id].update(seated.get(row.id, ()))
        for row in bookings:
            if row.status is not Status.BOOKED or row.ends_at <= now:
                continue
            doctor = doctors[row.doctor_id]
            obstacles = _absences(calendar, doctor, row.starts_at, row.ends_at)
            if any(patients[doctor.id][tick] > doctor.patients_per_slot for tick in seated.get(row.id, ())):
                obstacles.add(Obstacle.FULL)
            if obstacles:
                yield Conflict(
                    row.id,
                    row.code,
                    row.starts_at,
                    doctor.name,
                    frozenset(obstacles),
                    frozenset(row.overrides),
                )
