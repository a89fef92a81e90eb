"""The chat's page, the privacy notice, and what a private link opens. Only the chat needs JavaScript."""

from dataclasses import replace
from datetime import date, datetime
from typing import Annotated, Any, Literal

import orjson
from fastapi import APIRouter, Form, HTTPException
from pydantic import AfterValidator, AwareDatetime
from sqlalchemy.orm import Session
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from annae_nlp.text import MAX_CHARACTERS
from annae_server.booking import changes, consents
from annae_server.booking.availability import Availability
from annae_server.booking.errors import BookingError
from annae_server.booking.links import find_by_link
from annae_server.chat import wording
from annae_server.chat.cards import booking_card, call_links, picker_card
from annae_server.chat.dialogue.clinic import facts, greeting, introduction
from annae_server.chat.directory import current_directory, read_clinic
from annae_server.chat.openings import find_times
from annae_server.chat.parsing.times import Wish
from annae_server.chat.performing import view_of
from annae_server.clinic.directory import get_clinic
from annae_server.clock import seoul_day
from annae_server.patient import first_load
from annae_server.patient.calendar_file import calendar_file
from annae_server.schema import Booking, ConsentKind
from annae_server.services import Services
from annae_server.web import ServicesDep, public_origin, render

router = APIRouter()


def _this_century(start: datetime) -> datetime:
    if not 2000 <= start.year < 2100:
        raise ValueError("not a time that can be booked")
    return start


Start = Annotated[AwareDatetime, AfterValidator(_this_century)]


@router.get("/")
async def chat_page(request: Request) -> Response:
    clinic = await current_directory(request, afresh=True)
    context = {
        "clinic": clinic,
        "facts": facts(clinic).values(),
        "greeting": orjson.dumps([message.to_json() for message in greeting(clinic)]).decode(),
        "consents": [(kind, consents.TITLES[kind], clinic.consents.get(kind, "")) for kind in ConsentKind],
        "limit": MAX_CHARACTERS,
        "introduction": introduction(clinic),
        "inline": first_load.inline(),
    }
    response = render(request, "patient/chat.html", context)
    response.headers.update(first_load.headers(public_origin(request)))
    return response


@router.get("/privacy")
def privacy_notice(request: Request, services: ServicesDep) -> Response:
    with services.db.read() as session:
        clinic = get_clinic(session)
        context = {
            "clinic": clinic,
            "consents": [(consents.TITLES[kind], consents.wording(kind, clinic)) for kind in ConsentKind],
            "texting": services.settings.texting,
        }
        return render(request, "patient/privacy.html", context)


@router.get("/b/{token}")
def booking_page(
    request: Request, services: ServicesDep, token: str, done: Literal["moved"] | None = None
) -> Response:
    with services.db.read() as session:
        if booking := find_by_link(session, token):
            return _page(request, services, session, booking, "booking", moved=done == "moved")
        clinic = read_clinic(session)
    context = {"clinic": clinic, "calls": call_links(clinic.phone)}
    return render(request, "patient/unknown.html", context, status_code=404)


@router.get("/b/{token}/visit.ics")
def booking_calendar_file(services: ServicesDep, token: str) -> Response:
    with services.db.read() as session:
        booking = _linked(session, token)
        stranded = view_of(services, session, booking).stranded
        content = calendar_file(booking, get_clinic(session), services.clock.now(), stranded=stranded)
    headers = {"Content-Disposition": 'attachment; filename="visit.ics"'}
    return Response(content, media_type="text/calendar", headers=headers)


@router.get("/b/{token}/move")
def choose_another_time(
    request: Request, services: ServicesDep, token: str, day: date | None = None, start: Start | None = None
) -> Response:
    with services.db.read() as session:
        booking = _linked(session, token)
        if start:
            return _page(request, services, session, booking, "confirm", start=start)
        return _picker(request, services, session, booking, day)


@router.post("/b/{token}/move")
def move(request: Request, services: ServicesDep, token: str, start: Annotated[Start, Form()]) -> Response:
    try:
        with services.db.write() as session:
            changes.move(services, session, _linked(session, token), start)
    except BookingError as error:
        with services.db.read() as session:
            return _picker(request, services, session, _linked(session, token), seoul_day(start), error)
    return RedirectResponse(f"/b/{token}?done=moved", 303)


@router.get("/b/{token}/cancel")
def ask_before_cancelling(request: Request, services: ServicesDep, token: str) -> Response:
    """A GET changes nothing: messengers open links to preview them."""
    with services.db.read() as session:
        return _page(request, services, session, _linked(session, token), "confirm", start=None)


@router.post("/b/{token}/cancel")
def cancel(services: ServicesDep, token: str) -> Response:
    with services.db.write() as session:
        changes.cancel(services, session, _linked(session, token))
    return RedirectResponse(f"/b/{token}", 303)


def _linked(session: Session, token: str) -> Booking:
    if booking := find_by_link(session, token):
        return booking
    raise HTTPException(404, wording.UNKNOWN_LINK)


def _picker(
    request: Request,
    services: Services,
    session: Session,
    booking: Booking,
    day: date | None,
    error: BookingError | None = None,
) -> Response:
    availability = Availability(session, services.clock.now(), moving=booking)
    found = find_times(availability, [booking.doctor], Wish(day or booking.day))
    picker = picker_card(found, services.clock.today(), "") if found.slots else None
    return _page(request, services, session, booking, "move", error=error, found=found, picker=picker)


def _page(
    request: Request,
    services: Services,
    session: Session,
    booking: Booking,
    template: str,
    *,
    moved: bool = False,
    error: BookingError | None = None,
    **more: Any,
) -> Response:
    view, clinic = view_of(services, session, booking), read_clinic(session)
    context = {
        "clinic": clinic,
        "booking": view,
        "card": booking_card(replace(view, texted=False), clinic, wording.MOVED if moved else None),
        "calls": call_links(clinic.phone),
        "error": error,
    }
    template = template if view.changeable else "booking"
    return render(
        request, f"patient/{template}.html", context | more, status_code=error.status if error else 200
    )
