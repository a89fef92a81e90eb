"""Carries out the dialogue's effects. Everything here blocks, so it runs on a worker thread."""

import logging

from sqlalchemy.orm import Session

from annae_server.booking import changes, errors
from annae_server.booking.availability import Availability
from annae_server.booking.conflicts import stranded
from annae_server.booking.links import find_by_link, link_token
from annae_server.booking.search import upcoming_for_phone
from annae_server.booking.service import book, find_repeat
from annae_server.chat import effects
from annae_server.chat.calendars import Calendars
from annae_server.chat.effects import BookingView, Effect, Outcome
from annae_server.chat.openings import doctors_meant, find_times, slots_of
from annae_server.chat.parsing.times import Wish
from annae_server.database import DatabaseUnavailableError
from annae_server.notifications import codes
from annae_server.notifications.outbox import can_text
from annae_server.refusals import DATABASE_DOWN
from annae_server.schema import Booking
from annae_server.services import Services

log = logging.getLogger(__name__)


def perform(services: Services, calendars: Calendars, effect: Effect, address: str) -> Outcome:
    try:
        return _perform(services, calendars, effect, address)
    except errors.BookingError as error:
        return effects.Refused(error.message)
    except DatabaseUnavailableError as error:
        log.warning("database unavailable: %s", error)
        return effects.Refused(DATABASE_DOWN)


def view_of(services: Services, session: Session, booking: Booking) -> BookingView:
    doctor, now = booking.doctor, services.clock.now()
    return BookingView(
        token=link_token(services, booking),
        code=booking.code,
        status=booking.status,
        changeable=changes.patient_may_change(booking, now),
        stranded=bool(stranded(session, now, [booking])),
        start=booking.starts_at,
        end=booking.ends_at,
        name=booking.name or "",
        doctor=doctor.name,
        department=doctor.department.name,
        location=doctor.department.location,
        visit=booking.visit,
        texted=can_text(services, booking),
    )


def _perform(services: Services, calendars: Calendars, effect: Effect, address: str) -> Outcome:
    match effect:
        case effects.FindTimes(moving=str(token)):
            return _times_to_move_to(services, token, effect.wish)
        case effects.FindDoctors() | effects.FindTimes():
            return calendars.find(effect)
        case effects.Book():
            return _book(services, effect, address)
        case effects.SendCode():
            codes.send_code(services, effect.phone, address=address)
            return effects.CodeSent()
        case effects.FindBookings():
            with services.db.read() as session:
                found = filter(None, (find_by_link(session, token) for token in effect.tokens))
                return effects.BookingsFound([view_of(services, session, booking) for booking in found])
        case effects.RecoverBookings():
            if not codes.check_code(services, effect.phone, effect.code):
                raise errors.WrongCodeError
            with services.db.read() as session:
                upcoming = upcoming_for_phone(services, session, effect.phone)
                return effects.BookingsFound([view_of(services, session, booking) for booking in upcoming])
        case effects.Move():
            return _move(services, effect)
        case effects.Cancel():
            with services.db.write() as session:
                booking = _linked(session, effect.token)
                changes.cancel(services, session, booking)
                return effects.Changed(view_of(services, session, booking))


def _linked(session: Session, token: str) -> Booking:
    if booking := find_by_link(session, token):
        return booking
    raise errors.NotChangeableError


def _times_to_move_to(services: Services, token: str, wish: Wish) -> effects.TimesFound:
    with services.db.read() as session:
        booking = _linked(session, token)
        availability = Availability(session, services.clock.now(), moving=booking)
        return find_times(availability, [booking.doctor], wish)


def _book(services: Services, effect: effects.Book, address: str) -> Outcome:
    request = effect.request
    phone = request.patient.guardian_phone or request.patient.phone or ""
    verified = effect.code is not None and codes.check_code(services, phone, effect.code)
    try:
        with services.db.write() as session:
            # A repeat must not put the patient back on the list once the desk has called.
            call_back = effect.call_back and find_repeat(services, session, request) is None
            booking = book(
                services, session, request, address=address, verified_phone=phone if verified else None
            )
            if call_back:
                booking.needs_call = True
            return effects.Booked(view_of(services, session, booking))
    except errors.VerificationRequiredError:
        return effects.CodeNeeded()
    except errors.UnavailableError as error:
        with services.db.read() as session:
            doctors = doctors_meant(session, None, request.doctor_id)
            if effect.any_doctor:
                doctors = doctors_meant(session, doctors[0].department_id, None)
            availability = Availability(session, services.clock.now(), visit=request.visit)
            return effects.Taken(error.message, slots_of(availability.nearest(doctors, request.start)))


def _move(services: Services, effect: effects.Move) -> Outcome:
    try:
        with services.db.write() as session:
            booking = _linked(session, effect.token)
            changes.move(services, session, booking, effect.start)
            return effects.Changed(view_of(services, session, booking))
    except errors.UnavailableError as error:
        with services.db.read() as session:
            booking = _linked(session, effect.token)
            availability = Availability(session, services.clock.now(), moving=booking)
            return effects.Taken(
                error.message, slots_of(availability.nearest([booking.doctor], effect.start))
            )
