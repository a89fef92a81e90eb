"""Reading the access log, newest first."""

import re
from urllib.parse import urlencode

from fastapi import APIRouter
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session
from starlette.requests import Request
from starlette.responses import Response

from annae_server.clock import day_bounds
from annae_server.schema import AccessLogEntry, Booking, Department, Doctor, StaffAccount
from annae_server.staff.access_log import ACTION_LABELS, Action
from annae_server.staff.forms import Form, FormDep
from annae_server.staff.guard import StaffDep
from annae_server.staff.pages import form_page
from annae_server.web import ServicesDep

router = APIRouter(prefix="/staff/access-log")

PAGE_SIZE = 100
_FILTERS = ("username", "action", "code", "since", "until")


@router.get("")
def access_log(request: Request, services: ServicesDep, staff: StaffDep, form: FormDep) -> Response:
    newest = (
        select(AccessLogEntry, Booking.code)
        .outerjoin(Booking, Booking.id == AccessLogEntry.booking_id)
        .where(*_conditions(form))
        .order_by(AccessLogEntry.id.desc())
        .limit(PAGE_SIZE + 1)
    )
    with services.db.read() as session:
        rows = [] if form.errors else session.execute(newest).all()
        people = session.scalars(select(StaffAccount).order_by(StaffAccount.username)).all()
        names = _names(session)
    with services.db.write() as session:
        staff.record(session, Action.READ_LOG)
    filters = {name: form.raw(name) for name in _FILTERS if form.raw(name)}
    older = urlencode({**filters, "before": rows[-2][0].id}) if len(rows) > PAGE_SIZE else None
    return form_page(
        request,
        "staff/access_log.html",
        form,
        rows=[(entry, code, _readable(entry.detail, code, names)) for entry, code in rows[:PAGE_SIZE]],
        people={person.username: f"{person.display_name} ({person.username})" for person in people},
        actions=ACTION_LABELS,
        newest=urlencode(filters),
        older=older,
    )


def _names(session: Session) -> dict[str, str]:
    """Entries give doctors and departments by number, which outlives a change of name."""
    return {
        f"{word} #{number}": f"{name}(#{number})"
        for word, table in (("의료진", Doctor), ("진료과", Department))
        for number, name in session.execute(select(table.id, table.name))
    }


def _readable(detail: str, code: str | None, names: dict[str, str]) -> str:
    """The code is shown before it, as a link."""
    return re.sub(r"\w+ #\d+", lambda found: names.get(found[0], found[0]), detail.removeprefix(code or ""))


def _conditions(form: Form) -> list[ColumnElement[bool]]:
    conditions = []
    if username := form.text("username", 64):
        conditions.append(AccessLogEntry.username == username)
    if action := form.text("action", 64):
        conditions.append(AccessLogEntry.action == action)
    if code := form.text("code", 20):
        booking = select(Booking.id).where(Booking.code == code.upper()).correlate(None)
        # A search names all the bookings that it showed in its detail.
        listed = AccessLogEntry.detail.contains(code.upper(), autoescape=True)
        conditions.append((AccessLogEntry.booking_id == booking.scalar_subquery()) | listed)
    if since := form.day("since"):
        conditions.append(AccessLogEntry.at >= day_bounds(since)[0])
    if until := form.day("until"):
        conditions.append(AccessLogEntry.at < day_bounds(until)[1])
    if form.raw("before"):
        conditions.append(AccessLogEntry.id < form.integer("before", 1, 2**53))
    return conditions
