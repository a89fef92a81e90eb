"""Bookings taken by phone or at the counter."""

import secrets

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import Response

from annae_server.booking import changes
from annae_server.booking.errors import BookingError, KeyReusedError, UnavailableError
from annae_server.booking.requests import BookingRequest
from annae_server.booking.service import book_at_desk, find_repeat
from annae_server.desk import labels
from annae_server.desk.details import NOTE_CHARACTERS, patient_fields, read_patient
from annae_server.desk.selection import OptionalId, doctor_options, roster
from annae_server.desk.times import Choice, fill_in_first_free_time, picker, read_choice
from annae_server.desk.views import log_read, show
from annae_server.korean import korean_datetime
from annae_server.schema import Booking, ConsentKind, Source, Status, Visit
from annae_server.services import Services
from annae_server.staff.access_log import Action
from annae_server.staff.forms import Form, FormDep
from annae_server.staff.guard import Staff, StaffDep
from annae_server.staff.pages import get_or_404, redirect
from annae_server.web import ServicesDep

router = APIRouter()

_SOURCES = {source.value: source for source in (Source.PHONE, Source.WALK_IN)}


@router.get("/staff/bookings/new")
def new_booking(
    request: Request, services: ServicesDep, staff: StaffDep, query: FormDep, like: OptionalId = None
) -> Response:
    """`like` is an earlier booking of the same patient."""
    values: dict[str, object] = {"source": Source.PHONE, "visit": Visit.FIRST, "date": services.clock.today()}
    with services.db.read() as session:
        if len(doctors := doctor_options(roster(session))) == 1:
            values["doctor"] = next(iter(doctors))
        if earlier := like and get_or_404(session, Booking, like):
            values |= patient_fields(earlier) | {"doctor": earlier.doctor_id, "visit": Visit.RETURN}
    if earlier:
        log_read(request, staff, Action.READ, f"{earlier.code} 다음 예약", booking_id=earlier.id)
    values |= {name: query.raw(name) for name in ("source", "doctor", "date", "time") if query.raw(name)}
    return _show_form(request, services, Form(values))


@router.post("/staff/bookings/new")
def create_booking(request: Request, services: ServicesDep, staff: StaffDep, form: FormDep) -> Response:
    today = services.clock.today()
    with services.db.read() as session:
        if form.raw("source") == Source.WALK_IN and form.day("date") == today:
            fill_in_first_free_time(services, session, form)
        choice = read_choice(session, form)
    patient, note = read_patient(form, today), form.text("note", NOTE_CHARACTERS)
    source = form.choice("source", _SOURCES)
    visit = form.choice("visit", {visit.value: visit for visit in Visit})
    if form.errors or not (choice and source and visit):
        return _show_form(request, services, form, 422)
    wanted = BookingRequest(
        start=choice.start,
        doctor_id=choice.doctor_id,
        patient=patient,
        source=source,
        visit=visit,
        note=note,
        consents=frozenset([ConsentKind.PERSONAL] if form.checked("consent") else []),
        idempotency_key=form.raw("key") or None,
    )
    try:
        booking = _enter(services, staff, wanted, choice, form)
    except UnavailableError as error:
        return _show_form(request, services, form, 409, choice.questions(error.obstacles))
    except KeyReusedError:
        form.fail("", "이 화면으로 이미 다른 예약을 등록했습니다. 한 건 더 등록하시려면 다시 눌러 주십시오.")
        return _show_form(request, services, form, 409)
    except BookingError as error:
        form.fail("", error.message)
        return _show_form(request, services, form, error.status)
    done = f"{booking.name} 님을 {korean_datetime(booking.starts_at)}에 예약했습니다."
    return redirect(request, f"/staff/bookings/{booking.id}", done)


def _enter(services: Services, staff: Staff, wanted: BookingRequest, choice: Choice, form: Form) -> Booking:
    with services.db.write() as session:
        if earlier := find_repeat(services, session, wanted):
            return earlier
        booking = book_at_desk(services, session, wanted, overrides=choice.overrides(form))
        booking.guardian_verified = bool(booking.guardian_name) and form.checked("consent")
        if wanted.source is Source.WALK_IN and booking.day == services.clock.today():
            changes.set_status(services, session, booking, Status.ARRIVED, version=None)
        detail = f"{booking.code} {labels.SOURCES[wanted.source]} {labels.overridden(booking)}"
        staff.record(session, Action.CREATE, detail.strip(), booking_id=booking.id)
        return booking


def _show_form(
    request: Request,
    services: Services,
    form: Form,
    status_code: int = 200,
    questions: dict[str, str] | None = None,
) -> Response:
    with services.db.read() as session:
        context = {"form": form, "key": secrets.token_urlsafe(), "questions": questions}
        return show(request, "new", context | picker(services, session, form), status_code=status_code)
