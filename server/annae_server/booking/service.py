"""Making a booking. The caller opens the transaction; a refusal is a BookingError."""

import secrets
from collections.abc import Collection
from datetime import timedelta

import orjson
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from annae_nlp.text import clean
from annae_server.booking import errors
from annae_server.booking.availability import Availability, Obstacle
from annae_server.booking.consents import WORDING_VERSION
from annae_server.booking.links import link_token
from annae_server.booking.patients import check_birth_date, needs_guardian, parse_name, parse_phone
from annae_server.booking.requests import BookingRequest, Intake
from annae_server.booking.search import has_phone, index_for_search
from annae_server.booking.seats import get_doctor, lock_doctors, place, take_seats
from annae_server.clinic import directory
from annae_server.database import lock
from annae_server.notifications import outbox
from annae_server.schema import (
    ONLINE_SOURCES,
    Booking,
    Consent,
    ConsentKind,
    Doctor,
    MessageKind,
    Source,
    Status,
)
from annae_server.security.attempts import Allowance, attempt
from annae_server.security.keys import token_hash
from annae_server.security.limits import subscriber
from annae_server.security.masking import mask_resident_numbers
from annae_server.services import Services

OPEN_BOOKINGS_PER_PHONE = 5
# Without the characters that are mistaken for one another.
_CODE_ALPHABET = "23456789ABCDEFGHJKMNPQRSTVWXYZ"


def book(
    services: Services,
    session: Session,
    request: BookingRequest,
    *,
    address: str,
    verified_phone: str | None = None,
) -> Booking:
    """A patient's own booking. `verified_phone` is the number whose texted code they gave, if any."""
    if earlier := find_repeat(services, session, request):
        return earlier
    booking = draft_booking(services, request)
    if ConsentKind.PERSONAL not in request.consents:
        raise errors.ConsentRequiredError
    if booking.phone is None or booking.birth_date is None:
        raise errors.InvalidDetailError("전화번호와 생년월일을 입력해 주십시오.")
    is_child = needs_guardian(booking.birth_date, services.clock.today())
    if is_child and not (booking.guardian_name and booking.guardian_phone):
        raise errors.GuardianRequiredError
    booking.phone_verified = (
        verified_phone is not None and parse_phone(verified_phone) == booking.contact_phone
    )
    booking.guardian_verified = booking.phone_verified and booking.guardian_phone is not None
    if services.settings.texting and not booking.phone_verified:
        raise errors.VerificationRequiredError
    if services.settings.rate_limits:
        _check_limits(services, session, booking, subscriber(address))
    _enter(services, session, booking, request, desk=False, overrides=())
    outbox.announce(services, session, booking, MessageKind.CONFIRMATION)
    return booking


def book_at_desk(
    services: Services, session: Session, request: BookingRequest, *, overrides: Collection[Obstacle] = ()
) -> Booking:
    """Staff pass an obstacle only by naming it. Walk-ins and imports get no confirmation text."""
    if earlier := find_repeat(services, session, request):
        return earlier
    booking = draft_booking(services, request)
    _enter(services, session, booking, request, desk=True, overrides=overrides)
    if request.source is Source.PHONE:
        outbox.announce(services, session, booking, MessageKind.CONFIRMATION)
    elif request.source is Source.IMPORT:
        outbox.schedule_reminder(services, session, booking)
    return booking


def find_repeat(services: Services, session: Session, request: BookingRequest) -> Booking | None:
    """The booking that this very request has already made."""
    if request.idempotency_key is None:
        return None
    key_hash = token_hash(request.idempotency_key)
    lock(session, key_hash.hex())
    earlier = session.scalar(select(Booking).where(Booking.idempotency_hash == key_hash))
    if earlier and earlier.request_hash not in services.keys.digests("request", _fingerprint(request)):
        raise errors.KeyReusedError
    return earlier


def _fingerprint(request: BookingRequest) -> str:
    who = [ascii(value) for value in vars(request.patient).values()]
    what = [request.doctor_id, request.department_id, request.start.timestamp(), request.visit]
    return orjson.dumps([who, [str(part) for part in what], sorted(request.consents)]).decode()


def free_text(text: str | None) -> str | None:
    """What someone typed, made fit to store."""
    return mask_resident_numbers(clean(text or "")) or None


def draft_booking(services: Services, request: BookingRequest) -> Booking:
    patient, now = request.patient, services.clock.now()
    if patient.birth_date:
        check_birth_date(patient.birth_date, services.clock.today())
    booking = Booking(
        name=parse_name(patient.name),
        phone=parse_phone(patient.phone) if patient.phone else None,
        birth_date=patient.birth_date,
        guardian_name=parse_name(patient.guardian_name) if patient.guardian_name else None,
        guardian_phone=parse_phone(patient.guardian_phone) if patient.guardian_phone else None,
        chart_number=free_text(patient.chart_number),
        note=free_text(request.note),
        visit=request.visit,
        source=request.source,
        status=Status.BOOKED,
        created_at=now,
        updated_at=now,
    )
    if request.intake and ConsentKind.HEALTH in request.consents:
        _attach_intake(booking, request.intake)
    if request.idempotency_key is not None:
        booking.idempotency_hash = token_hash(request.idempotency_key)
        booking.request_hash = services.keys.digest("request", _fingerprint(request))
    index_for_search(services.keys, booking)
    return booking


def _attach_intake(booking: Booking, intake: Intake) -> None:
    masked = {
        "text": "\n".join(filter(None, map(free_text, intake.text.splitlines()))),
        "answers": [(question, free_text(answer) or "") for question, answer in intake.answers],
    }
    booking.intake = intake.model_copy(update=masked).model_dump(mode="json")
    booking.urgency = intake.urgency
    booking.suggested_specialty = next(iter(intake.specialties), None)


def _check_limits(services: Services, session: Session, booking: Booking, client: str) -> None:
    phone = booking.contact_phone or ""
    lock(session, phone)
    open_bookings = select(func.count()).where(
        has_phone(services.keys, phone),
        Booking.starts_at > services.clock.now(),
        Booking.status == Status.BOOKED,
        Booking.source.in_(ONLINE_SOURCES),
    )
    if not booking.phone_verified:
        # Anyone can type this number. Counting other people's bookings would tell a stranger that
        # they exist, and let a stranger lock the number's owner out.
        booking.client_hash = services.keys.digest("client", client)
        open_bookings = open_bookings.where(Booking.client_hash.in_(services.keys.digests("client", client)))
    if session.execute(open_bookings).scalar_one() >= OPEN_BOOKINGS_PER_PHONE:
        raise errors.OpenBookingsError
    daily = Allowance("bookings from an address", services.settings.bookings_per_address, timedelta(days=1))
    if not attempt(services, session, daily, client):
        raise errors.LimitError


def candidates(session: Session, request: BookingRequest) -> list[Doctor]:
    """The doctors who could take this request."""
    if request.doctor_id is not None:
        return [get_doctor(session, request.doctor_id)]
    if request.department_id is None or not (
        doctors := directory.doctors(session, department_id=request.department_id)
    ):
        raise errors.NotFoundError
    return doctors


def _enter(
    services: Services,
    session: Session,
    booking: Booking,
    request: BookingRequest,
    *,
    desk: bool,
    overrides: Collection[Obstacle],
) -> None:
    doctors = lock_doctors(session, candidates(session, request))
    availability = Availability(session, services.clock.now(), visit=request.visit, desk=desk)
    place(booking, availability, doctors, request.start, overrides)
    booking.consents = [
        Consent(
            kind=kind,
            wording_version=WORDING_VERSION,
            retention_days=directory.get_clinic(session).retention_days,
            by_guardian=bool(booking.guardian_name),
            given_at=booking.created_at,
        )
        for kind in request.consents
    ]
    set_code(services, booking, new_code(session))
    session.add(booking)
    session.flush()
    take_seats(session, booking, beyond_capacity=Obstacle.FULL in booking.overrides)


def set_code(services: Services, booking: Booking, code: str) -> None:
    """The private link is derived from the code, and changes with it."""
    booking.code = code
    booking.link_hash = token_hash(link_token(services, booking))


def new_code(session: Session) -> str:
    return new_codes(session, 1).pop()


def new_codes(session: Session, how_many: int) -> set[str]:
    codes: set[str] = set()
    while missing := how_many - len(codes):
        drawn = {"".join(secrets.SystemRandom().choices(_CODE_ALPHABET, k=8)) for _ in range(missing)}
        codes |= drawn.difference(session.scalars(select(Booking.code).where(Booking.code.in_(drawn))))
    return codes
