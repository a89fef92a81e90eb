"""The day board and its printable list."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Annotated

from fastapi import APIRouter, Query
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session, defer, selectinload
from starlette.requests import Request
from starlette.responses import Response

from annae_server.booking.conflicts import stranded
from annae_server.clinic.holidays import holiday_name
from annae_server.desk.callbacks import TO_CALL
from annae_server.desk.flags import URGENT
from annae_server.desk.grid import CARD_COLUMNS, timetable
from annae_server.desk.selection import Selection, load_doctors, paged, roster
from annae_server.desk.views import freshness, log_read, show
from annae_server.schema import ONLINE_SOURCES, Booking, Status
from annae_server.staff.access_log import Action
from annae_server.staff.guard import StaffDep
from annae_server.web import ServicesDep

router = APIRouter()

DOCTORS_A_PAGE = 6
_URGENT_SHOWN = 20
_NEW_SHOWN = 5
# Long enough for Monday to see what came in over the weekend.
_NEW_FOR = timedelta(days=3)
_LATEST_ROWS = 200
_TO_CALL_COUNTS = select(
    func.count().label("everyone"), func.count().filter(Booking.urgency.in_(URGENT)).label("urgent")
).where(TO_CALL)


@router.get("/staff")
def board(
    request: Request, services: ServicesDep, staff: StaffDep, selection: Annotated[Selection, Query()]
) -> Response:
    now, day = services.clock.now(), selection.date or services.clock.today()
    with services.db.read() as session:
        revision = freshness(services, session)
        everyone = roster(session)
        counts = _counts(session, day)
        chosen = [row for row in selection.narrow(everyone) if row.active or row.id in counts]
        if len(chosen) > DOCTORS_A_PAGE:
            chosen.sort(key=lambda row: row.id not in counts)
        doctors = paged([row.id for row in chosen], selection.page, DOCTORS_A_PAGE)
        context = {
            "revision": revision,
            "selection": selection,
            "day": day,
            "holiday": holiday_name(day),
            "step": timedelta(days=1),
            "everyone": everyone,
            "names": {row.id: row.name for row in everyone},
            "page": doctors,
            "grid": timetable(session, now, load_doctors(session, doctors.items), [day]),
            "totals": sum((counts.get(row.id, Counter()) for row in chosen), Counter[Status]()),
            "urgent": _cards(session, _urgent(day).where(selection.condition())),
            "most_urgent": _URGENT_SHOWN,
            "new": _cards(session, _newest(now)),
            "to_call": session.execute(_TO_CALL_COUNTS).one(),
        }
        response = show(request, "board", context, fragment=True)
    log_read(request, staff, Action.LIST, f"예약 현황 {day} {selection.described()}")
    return response


@router.get("/staff/print")
def printable_list(
    request: Request, services: ServicesDep, staff: StaffDep, selection: Annotated[Selection, Query()]
) -> Response:
    day = selection.date or services.clock.today()
    listed = (
        select(Booking)
        .where(Booking.day == day, Booking.status != Status.CANCELLED)
        .options(defer(Booking.intake), selectinload(Booking.doctor))
        .order_by(Booking.department_id, Booking.doctor_id, Booking.starts_at, Booking.id)
    )
    with services.db.read() as session:
        bookings = session.scalars(listed.where(selection.condition())).all()
        context = {
            "day": day,
            "selection": selection,
            "bookings": bookings,
            "stranded": stranded(session, services.clock.now(), bookings),
        }
        response = show(request, "print", context)
    log_read(request, staff, Action.PRINT, f"예약 명단 {day} {selection.described()} {len(bookings)}건")
    return response


def _counts(session: Session, day: date) -> dict[int, Counter[Status]]:
    groups = (Booking.doctor_id, Booking.status)
    counts: dict[int, Counter[Status]] = {}
    for doctor_id, status, count in session.execute(
        select(*groups, func.count()).where(Booking.day == day).group_by(*groups)
    ):
        counts.setdefault(doctor_id, Counter())[status] = count
    return counts


def _urgent(day: date) -> Select[Booking]:
    return (
        select(Booking)
        .where(Booking.day == day, Booking.status.in_([Status.BOOKED, Status.ARRIVED]))
        .where(Booking.urgency.in_(URGENT))
        .order_by(Booking.urgency == URGENT[-1], Booking.starts_at)
        .limit(_URGENT_SHOWN)
    )


def _newest(now: datetime) -> Select[Booking]:
    """In the whole clinic, and among the latest rows only, since nothing indexes `created_at`."""
    latest = select(func.max(Booking.id)).correlate(None).scalar_subquery()
    return (
        select(Booking)
        .where(Booking.id > latest - _LATEST_ROWS, Booking.source.in_(ONLINE_SOURCES))
        .where(Booking.status == Status.BOOKED, Booking.created_at > now - _NEW_FOR)
        .order_by(Booking.id.desc())
        .limit(_NEW_SHOWN)
    )


def _cards(session: Session, query: Select[Booking]) -> Sequence[Booking]:
    return session.scalars(query.options(CARD_COLUMNS)).all()
