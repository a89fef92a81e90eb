"""Finding bookings by name, phone, chart number or code."""

import re
import unicodedata
from contextlib import suppress

from fastapi import APIRouter
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session, defer, selectinload
from starlette.requests import Request
from starlette.responses import Response

from annae_server.booking.conflicts import stranded
from annae_server.booking.errors import InvalidDetailError
from annae_server.booking.patients import parse_phone
from annae_server.booking.search import has_chart_number, has_last4, has_name, has_phone
from annae_server.clock import seoul_instant
from annae_server.desk.views import freshness, log_read, show
from annae_server.schema import Booking
from annae_server.security.keys import DecryptionError, Keyring
from annae_server.services import Services
from annae_server.staff.access_log import Action
from annae_server.staff.forms import Form, FormDep
from annae_server.staff.guard import StaffDep
from annae_server.staff.pages import redirect
from annae_server.web import ServicesDep

router = APIRouter()

MOST_AHEAD, MOST_PAST = 60, 30
_PURPOSE = "desk search"


@router.post("/staff/search")
def submit_search(request: Request, services: ServicesDep, form: FormDep) -> Response:
    """The words travel encrypted, since addresses end up in browser histories and proxies' logs."""
    words = form.text("q", 80, required=True)
    if form.errors:
        return show(request, "search", {"form": form, "results": None}, status_code=422)
    return redirect(request, f"/staff/search?for={services.keys.encrypt(_PURPOSE, words.encode()).hex()}")


@router.get("/staff/search")
def search(request: Request, services: ServicesDep, staff: StaffDep, form: FormDep) -> Response:
    try:
        words = services.keys.decrypt(_PURPOSE, bytes.fromhex(form.raw("for"))).decode()
    except (DecryptionError, ValueError):
        return show(request, "search", {"form": Form(), "results": None})
    with services.db.read() as session:
        revision = freshness(services, session)
        ahead, past = find(services, session, words)
        shown = [*ahead[:MOST_AHEAD], *past[:MOST_PAST]]
        context = {
            "revision": revision,
            "form": Form({"q": words}),
            "results": {"오늘과 앞으로의 예약": ahead[:MOST_AHEAD], "지난 예약": past[:MOST_PAST]},
            "stranded": stranded(session, services.clock.now(), shown),
            "more": len(ahead) + len(past) > len(shown),
        }
        response = show(request, "search", context, fragment=True)
    codes = [booking.code for booking in shown]
    log_read(request, staff, Action.SEARCH, " ".join([f"{len(shown)}건", *sorted(codes)]))
    return response


def find(services: Services, session: Session, words: str) -> tuple[list[Booking], list[Booking]]:
    """Bookings from today on, soonest first, and earlier ones, latest first; each one over its limit."""
    midnight = seoul_instant(services.clock.today())
    ids: set[int] = set()
    # A query for each reading, so that each walks one index in order and stops at the limit.
    for matches in _readings(services.keys, unicodedata.normalize("NFKC", words)):
        found = select(Booking.id).where(matches)
        ahead = found.where(Booking.starts_at >= midnight).order_by(Booking.starts_at)
        past = found.where(Booking.starts_at < midnight).order_by(Booking.starts_at.desc())
        ids.update(session.scalars(ahead.limit(MOST_AHEAD + 1)), session.scalars(past.limit(MOST_PAST + 1)))
    bookings = session.scalars(
        select(Booking)
        .where(Booking.id.in_(ids))
        .options(defer(Booking.intake), defer(Booking.note), selectinload(Booking.doctor))
        .order_by(Booking.starts_at, Booking.id)
    ).all()
    return (
        [booking for booking in bookings if booking.starts_at >= midnight],
        [booking for booking in reversed(bookings) if booking.starts_at < midnight],
    )


def _readings(keys: Keyring, words: str) -> list[ColumnElement[bool]]:
    """Everything that these words could be."""
    readings = [has_name(keys, words), has_chart_number(keys, words)]
    if re.fullmatch(r"[0-9A-Z]{8}", code := re.sub("[ -]", "", words).upper()):
        readings.append(Booking.code == code)
    if both := re.fullmatch(r"(\D*)([0-9]{4})", words):
        name, digits = both[1].strip(), both[2]
        readings.append(has_last4(keys, digits) & has_name(keys, name) if name else has_last4(keys, digits))
    with suppress(InvalidDetailError):
        readings.append(has_phone(keys, parse_phone(words)))
    return readings
