"""Bookings as a FHIR R4 collection of Appointment, Patient and Practitioner resources."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any
from uuid import uuid4

import orjson

from annae_server.clock import SEOUL
from annae_server.desk import labels
from annae_server.korean import dashed_phone
from annae_server.schema import Booking, Doctor, Status

Resource = dict[str, Any]

_STATUSES = {
    Status.BOOKED: "booked",
    Status.ARRIVED: "arrived",
    Status.DONE: "fulfilled",
    Status.NO_SHOW: "noshow",
    Status.CANCELLED: "cancelled",
}
_RECORD_NUMBER = {"coding": [{"system": "http://terminology.hl7.org/CodeSystem/v2-0203", "code": "MR"}]}


def bundle(bookings: Iterable[Booking], departments: dict[int, str], now: datetime) -> Iterator[bytes]:
    """In pieces, as the whole would take many times the memory of its archive."""
    head = orjson.dumps({"resourceType": "Bundle", "type": "collection", "timestamp": _instant(now)})
    yield head.removesuffix(b"}") + b',"entry":['
    for number, entry in enumerate(_entries(bookings, departments)):
        yield (b"," if number else b"") + orjson.dumps(entry)
    yield b"]}"


def _entries(bookings: Iterable[Booking], departments: dict[int, str]) -> Iterator[Resource]:
    urls: dict[str, str] = {}
    for booking in bookings:
        patient = _patient(booking)
        # A name alone does not make two bookings the same person's.
        known = booking.chart_number or (booking.birth_date and booking.contact_phone)
        people = [
            (repr(patient) if known else f"patient of {booking.code}", patient, booking.name),
            (f"doctor {booking.doctor_id}", _practitioner(booking.doctor), booking.doctor.name),
        ]
        for key, resource, _ in people:
            if key not in urls:
                yield (entry := _entry(resource))
                urls[key] = entry["fullUrl"]
        actors = [(urls[key], name) for key, _, name in people]
        yield _entry(_appointment(booking, departments[booking.department_id], actors))


def _entry(resource: Resource) -> Resource:
    return {"fullUrl": uuid4().urn, "resource": _without_blanks(resource)}


def _without_blanks(resource: Resource) -> Resource:
    """FHIR's JSON allows neither null nor an empty string or list."""
    return {name: value for name, value in resource.items() if value}


def _instant(instant: datetime) -> str:
    return instant.astimezone(SEOUL).isoformat(timespec="seconds")


def _telecom(phone: str | None) -> list[Resource]:
    return [{"system": "phone", "value": dashed_phone(phone)}] if phone else []


def _patient(booking: Booking) -> Resource:
    guardian = _without_blanks(
        {
            "name": booking.guardian_name and {"text": booking.guardian_name},
            "telecom": _telecom(booking.guardian_phone),
        }
    )
    return {
        "resourceType": "Patient",
        "identifier": booking.chart_number and [{"type": _RECORD_NUMBER, "value": booking.chart_number}],
        "name": [{"text": booking.name}],
        "telecom": _telecom(booking.phone),
        "birthDate": booking.birth_date,
        "contact": guardian and [guardian],
    }


def _practitioner(doctor: Doctor) -> Resource:
    return {"resourceType": "Practitioner", "active": doctor.active, "name": [{"text": doctor.name}]}


def _appointment(booking: Booking, department: str, actors: list[tuple[str, str | None]]) -> Resource:
    words = booking.intake and booking.intake["text"]
    return {
        "resourceType": "Appointment",
        "identifier": [{"value": booking.code}],
        "status": _STATUSES[booking.status],
        "specialty": [{"text": department}],
        "appointmentType": {"text": labels.VISITS[booking.visit]},
        "reasonCode": words and [{"text": words}],
        "start": _instant(booking.starts_at),
        "end": _instant(booking.ends_at),
        "created": _instant(booking.created_at),
        "comment": booking.note,
        "participant": [
            {"actor": {"reference": reference, "display": name}, "status": "accepted"}
            for reference, name in actors
        ],
    }
