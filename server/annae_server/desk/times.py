"""Choosing a doctor and a time, for a new booking or a move, and passing obstacles on purpose."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

from fastapi import APIRouter
from sqlalchemy.orm import Session
from starlette.requests import Request
from starlette.responses import Response

from annae_server.booking.availability import Availability, Obstacle, visit_length
from annae_server.booking.errors import OBSTACLE_MESSAGES
from annae_server.clinic import directory
from annae_server.clock import SEOUL, seoul_instant
from annae_server.desk.selection import OptionalId, doctor_options, roster
from annae_server.desk.views import show
from annae_server.korean import korean_time
from annae_server.schema import Booking, Doctor, Visit
from annae_server.services import Services
from annae_server.setup.hours import parse_clinic_time
from annae_server.staff.forms import Form, FormDep
from annae_server.staff.pages import get_or_404
from annae_server.web import ServicesDep
from annae_tables import parse_time

router = APIRouter()

_COLLEAGUES_SHOWN = 3


@dataclass(frozen=True)
class Choice:
    doctor_id: int
    start: datetime

    def token(self, obstacle: Obstacle) -> str:
        """A ticked box passes its obstacle for this doctor and time alone."""
        return f"{obstacle} {self.doctor_id} {self.start.astimezone(SEOUL):%Y-%m-%d %H:%M}"

    def overrides(self, form: Form) -> set[Obstacle]:
        return {obstacle for obstacle in Obstacle if self.token(obstacle) in form.all("override")}

    def questions(self, obstacles: Collection[Obstacle]) -> dict[str, str]:
        return {self.token(kind): text for kind, text in OBSTACLE_MESSAGES.items() if kind in obstacles}


def chosen_doctor(session: Session, form: Form) -> Doctor | None:
    doctor_id = form.choice("doctor", {str(row.id): row.id for row in roster(session)})
    return None if doctor_id is None else session.get(Doctor, doctor_id)


def _parse_listed(text: str) -> time:
    return parse_clinic_time(korean_time(parse_time(text)))


def read_choice(session: Session, form: Form) -> Choice | None:
    doctor, day = chosen_doctor(session, form), form.day("date", required=True)
    field = "other_time" if form.raw("other_time") else "time"
    if not form.raw(field):
        form.fail("time", "시간을 선택해 주십시오.")
    # A listed time is in the 24-hour clock, while a typed 2:30 could mean either half of the day.
    at = form.parsed(field, parse_clinic_time if field == "other_time" else _parse_listed)
    return Choice(doctor.id, seoul_instant(day, at)) if doctor and day and at else None


def fill_in_first_free_time(services: Services, session: Session, form: Form) -> None:
    """If staff chose none."""
    if not (form.raw("time") or form.raw("other_time")):
        listed = picker(services, session, form)["times"] or {}
        if start := next((start for start, obstacle in listed.items() if obstacle is None), None):
            form.fill("time", f"{start.astimezone(SEOUL):%H:%M}")


def picker(services: Services, session: Session, form: Form, moving: Booking | None = None) -> dict[str, Any]:
    """What the picker's templates need. A field that is not filled in yet is no fault here."""
    form = Form({name: form.raw(name) for name in ("doctor", "date", "visit")})
    doctor, day = chosen_doctor(session, form), form.day("date")
    context: dict[str, Any] = {"doctors": doctor_options(roster(session)), "times": None, "earliest": []}
    if doctor and day:
        visit = Visit.RETURN if form.raw("visit") == Visit.RETURN else Visit.FIRST
        calendar = Availability(session, services.clock.now(), visit=visit, desk=True, moving=moving)
        colleagues = directory.doctors(session, department_id=doctor.department_id)
        others = [colleague for colleague in colleagues if colleague.id != doctor.id]
        context["doctors"].setdefault(doctor.id, doctor.name)
        context["times"] = _times(
            calendar, doctor, day, visit_length(doctor, moving.visit if moving else visit)
        )
        context["earliest"] = [*calendar.earliest([doctor]), *calendar.earliest(others, _COLLEAGUES_SHOWN)]
    return context


@router.get("/staff/times")
def times(request: Request, services: ServicesDep, form: FormDep, moving: OptionalId = None) -> Response:
    with services.db.read() as session:
        booking = get_or_404(session, Booking, moving) if moving else None
        return show(request, "fragments/times", {"form": form, **picker(services, session, form, booking)})


def _times(
    calendar: Availability, doctor: Doctor, day: date, length: timedelta
) -> dict[datetime, Obstacle | None]:
    """The day's starts that are not over, each with what stands in its way."""
    grid = timedelta(minutes=doctor.grid_minutes)
    found = {}
    for opens, closes in calendar.working_hours(doctor, day):
        for step in range((closes - length - opens) // grid + 1):
            obstacles = calendar.obstacles(doctor, start := opens + step * grid)
            if Obstacle.PAST not in obstacles:
                found[start] = next((kind for kind in OBSTACLE_MESSAGES if kind in obstacles), None)
    return found
