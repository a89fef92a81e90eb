"""Bookings whose doctor will not be there: seeing them, and moving or cancelling them together."""

import re
from dataclasses import dataclass
from datetime import date, datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.orm import Session, defer, selectinload
from starlette.requests import Request
from starlette.responses import Response

from annae_server.booking import changes
from annae_server.booking.availability import Availability
from annae_server.booking.conflicts import open_conflicts
from annae_server.booking.errors import BookingError, UnavailableError
from annae_server.booking.seats import get_doctor
from annae_server.clock import SEOUL, seoul_day, seoul_instant
from annae_server.desk.flags import URGENT
from annae_server.desk.leave import during, waiting
from annae_server.desk.moving import move_at_desk
from annae_server.desk.selection import OptionalId, doctor_options, roster
from annae_server.desk.statuses import changeable
from annae_server.desk.times import Choice, chosen_doctor
from annae_server.desk.views import log_read, show
from annae_server.notifications.outbox import can_text
from annae_server.schema import Booking, Leave
from annae_server.services import Services
from annae_server.staff.access_log import Action
from annae_server.staff.forms import Form, FormDep
from annae_server.staff.guard import Staff, StaffDep
from annae_server.staff.pages import get_or_404
from annae_server.web import ServicesDep

router = APIRouter()

MOST_AT_ONCE = 200


class Scope(BaseModel):
    """One leave, or else whatever no longer fits one doctor's calendar or anyone's."""

    leave: OptionalId = None
    doctor: OptionalId = None


@dataclass(frozen=True)
class Target:
    """What is left out stays as each booking has it."""

    doctor_id: int | None
    day: date | None


@dataclass
class Outcome:
    booking_id: int
    version: int
    before: datetime | None = None
    error: BookingError | None = None


@router.get("/staff/conflicts")
@router.get("/staff/leave/affected")
def affected(
    request: Request, services: ServicesDep, staff: StaffDep, scope: Annotated[Scope, Query()]
) -> Response:
    return _page(request, services, staff, scope, Form(), [])


@router.post("/staff/conflicts")
@router.post("/staff/leave/affected")
def resolve(
    request: Request, services: ServicesDep, staff: StaffDep, scope: Annotated[Scope, Query()], form: FormDep
) -> Response:
    ticked = [
        re.fullmatch(r"([0-9]{1,9}):([0-9]{1,9})", value) for value in dict.fromkeys(form.all("booking"))
    ]
    outcomes = [Outcome(int(match[1]), int(match[2])) for match in ticked if match]
    action = form.choice("action", {"move": "move", "cancel": "cancel"})
    with services.db.read() as session:
        doctor = chosen_doctor(session, form) if form.raw("doctor") else None
    target = Target(doctor.id if doctor else None, form.day("date"))
    if not 0 < len(outcomes) <= MOST_AT_ONCE:
        form.fail("", f"처리할 예약을 {MOST_AT_ONCE}건 이내로 선택해 주십시오.")
    elif action == "move" and target == Target(None, None) and not form.checked("nearest"):
        form.fail("", "옮길 의료진이나 날짜를 선택해 주십시오.")
    if form.errors:
        return _page(request, services, staff, scope, form, [], 422)
    for outcome in outcomes:
        _settle(services, staff, outcome, target if action == "move" else None)
    # Only now, so that nobody is given a time that a later patient could have kept.
    for outcome in outcomes:
        if form.checked("nearest") and isinstance(outcome.error, UnavailableError):
            _settle(services, staff, outcome, target, nearest=True)
    return _page(request, services, staff, scope, Form(), outcomes)


def _settle(
    services: Services, staff: Staff, outcome: Outcome, target: Target | None, *, nearest: bool = False
) -> None:
    """Move one booking, or with no target cancel it. One that is refused does not hold up the others."""
    outcome.error = None
    try:
        with services.db.write() as session:
            booking = changeable(session, outcome.booking_id)
            outcome.before = booking.starts_at
            if target is None:
                changes.cancel(services, session, booking, version=outcome.version, desk=True)
                staff.record(session, Action.CHANGE, f"{booking.code} 휴진으로 취소", booking_id=booking.id)
            else:
                choice = _destination(services, session, booking, target, nearest=nearest)
                move_at_desk(services, session, staff, booking, choice, outcome.version)
            # A text is not enough for someone who was told to see a doctor soon and now must wait.
            if booking.urgency in URGENT and (target is None or booking.day > seoul_day(outcome.before)):
                booking.needs_call = True
    except BookingError as error:
        outcome.error = error


def _destination(
    services: Services, session: Session, booking: Booking, target: Target, *, nearest: bool
) -> Choice:
    doctor, day = get_doctor(session, target.doctor_id or booking.doctor_id), target.day or booking.day
    wanted = seoul_instant(day, booking.starts_at.astimezone(SEOUL).time())
    now = services.clock.now()
    calendar = Availability(session, now, desk=True, moving=booking)
    if not nearest:
        # Checked here, since a move to the place already held would pass for a success.
        if obstacles := calendar.obstacles(doctor, wanted):
            raise UnavailableError(obstacles)
        return Choice(doctor.id, wanted)
    if not (starts := [opening.start for opening in calendar.openings(doctor, day) if opening.start > now]):
        raise BookingError("그날은 빈 시간이 없습니다.")
    return Choice(doctor.id, min(starts, key=lambda start: (abs(start - wanted), start < wanted)))


def _page(
    request: Request,
    services: Services,
    staff: Staff,
    scope: Scope,
    form: Form,
    outcomes: list[Outcome],
    status_code: int = 200,
) -> Response:
    now = services.clock.now()
    with services.db.read() as session:
        leave = get_or_404(session, Leave, scope.leave) if scope.leave else None
        reasons: dict[int, list[str]] = {}
        if leave:
            hit = (
                select(Booking.id).where(during(leave), waiting(now)).order_by(Booking.starts_at, Booking.id)
            )
            ids = list(session.scalars(hit))
        else:
            conflicts = open_conflicts(session, now, [scope.doctor] if scope.doctor else None)
            reasons = {conflict.booking_id: conflict.reasons for conflict in conflicts}
            ids = list(reasons)
        shown = ids[:MOST_AT_ONCE]
        needed = select(Booking).where(
            Booking.id.in_([*shown, *(outcome.booking_id for outcome in outcomes)])
        )
        found = session.scalars(needed.options(defer(Booking.intake), selectinload(Booking.doctor)))
        by_id = {booking.id: booking for booking in found}
        bookings = [by_id[booking_id] for booking_id in shown]
        departments = {booking.department_id for booking in bookings}
        colleagues_first = sorted(roster(session), key=lambda row: row.department_id not in departments)
        context = {
            "form": form,
            "leave": leave,
            "reasons": reasons,
            "total": len(ids),
            "bookings": bookings,
            "outcomes": [(outcome, by_id[outcome.booking_id]) for outcome in outcomes],
            "doctors": doctor_options(colleagues_first),
            "texted": {
                key for key, found in by_id.items() if can_text(services, found) and found.starts_at > now
            },
            "texting": services.settings.texting,
        }
        response = show(request, "affected", context, status_code=status_code)
    if by_id:
        codes = " ".join(booking.code for booking in by_id.values())
        log_read(request, staff, Action.LIST, f"조정할 예약 {codes}")
    return response
