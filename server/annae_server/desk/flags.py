"""What the desk should notice about a booking, and what it can do next with one click."""

from datetime import date, datetime, timedelta

from annae_nlp.assessment import Urgency
from annae_server.booking.patients import needs_guardian
from annae_server.clock import seoul_day
from annae_server.desk import labels
from annae_server.schema import Booking, Status

URGENT = (Urgency.CALL_119, Urgency.EMERGENCY_ROOM, Urgency.WITHIN_24H)
# The patient is here or has been, so there is nothing left to phone about.
CAME = (Status.ARRIVED, Status.DONE)
_LATE = timedelta(minutes=10)


def awaits_guardian(booking: Booking, today: date) -> bool:
    born = booking.birth_date
    return born is not None and needs_guardian(born, today) and not booking.guardian_verified


def flags(booking: Booking, now: datetime) -> list[tuple[str, str]]:
    """A tone and a label for each."""
    found = []
    if booking.urgency in URGENT:
        tone = "danger" if booking.urgency.is_emergency else "warning"
        found.append((tone, labels.URGENCIES[booking.urgency]))
    if booking.needs_call and booking.status not in CAME:
        found.append(("info", "전화 필요"))
    if booking.status in (Status.BOOKED, Status.ARRIVED) and awaits_guardian(booking, seoul_day(now)):
        found.append(("info", "보호자 확인 필요"))
    if booking.status is Status.BOOKED and booking.starts_at + _LATE < now:
        found.append(("warning", "시간 지남"))
    return found


def next_steps(booking: Booking, today: date) -> list[tuple[Status, str]]:
    """The usual step comes first."""
    if booking.erased_at:
        return []
    match booking.status:
        case Status.BOOKED if booking.day > today:
            return [(Status.CANCELLED, "취소하기")]
        case Status.BOOKED:
            return [(Status.ARRIVED, "도착"), (Status.NO_SHOW, "미방문"), (Status.CANCELLED, "취소")]
        case Status.ARRIVED:
            return [(Status.DONE, "완료"), (Status.BOOKED, "되돌리기")]
        case Status.DONE:
            return [(Status.ARRIVED, "되돌리기")]
        case Status.NO_SHOW:
            return [(Status.ARRIVED, "도착"), (Status.BOOKED, "되돌리기")]
        case Status.CANCELLED:
            return [(booking.previous_status or Status.BOOKED, "되돌리기")]
