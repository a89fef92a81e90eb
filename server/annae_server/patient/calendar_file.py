"""A booking as an iCalendar file. Calendars are shared and synced, so it names no department or patient."""

from datetime import datetime, timedelta

from annae_server.chat import wording
from annae_server.clock import SEOUL
from annae_server.schema import Booking, Clinic, Status


def calendar_file(booking: Booking, clinic: Clinic, now: datetime, *, stranded: bool) -> bytes:
    from icalendar import Alarm, Calendar, Event

    title = wording.CALENDAR_TITLE.format(clinic=clinic.name or wording.UNNAMED_CLINIC)
    notes = (
        f"{wording.STRANDED}. {wording.MOVE_OR_CALL}" if stranded else "",
        f"{wording.CODE}: {booking.code}",
        wording.BRING_ID,
        clinic.phone and wording.CLINIC_PHONE.format(phone=clinic.phone),
    )
    event = Event()
    # The same id with a higher sequence makes a calendar update the visit after a move.
    event.add("uid", f"{booking.code}@annae")
    event.add("sequence", booking.version)
    event.add("dtstamp", now)
    event.add("dtstart", booking.starts_at.astimezone(SEOUL))
    event.add("dtend", booking.ends_at.astimezone(SEOUL))
    event.add("summary", title)
    event.add("location", clinic.address)
    event.add("description", "\n".join(filter(None, notes)))
    if booking.status is Status.CANCELLED:
        event.add("status", "CANCELLED")
    else:
        event.add("status", "TENTATIVE" if stranded else "CONFIRMED")
        reminder = Alarm()
        reminder.add("action", "DISPLAY")
        reminder.add("description", title)
        reminder.add("trigger", timedelta(hours=-2))
        event.add_component(reminder)

    calendar = Calendar()
    calendar.add("prodid", "-//Annae//Booking//KO")
    calendar.add("version", "2.0")
    calendar.add_component(event)
    calendar.add_missing_timezones(booking.day - timedelta(days=1), booking.day + timedelta(days=2))
    return bytes(calendar.to_ical())
