"""Choosing a department and a doctor."""

from datetime import datetime

from annae_server.chat import wording
from annae_server.chat.cards import call_links
from annae_server.chat.dialogue import clinic, scheduling
from annae_server.chat.dialogue.turn import RESTART, Turn
from annae_server.chat.directory import DepartmentEntry, DoctorEntry, GoneError
from annae_server.chat.effects import DoctorsFound, FindDoctors
from annae_server.chat.protocol import (
    Choice,
    DoctorOption,
    DoctorsCard,
    Link,
    Option,
    SummaryCard,
    UrgencyCard,
)
from annae_server.chat.state import Stage
from annae_server.clock import seoul_day
from annae_server.korean import korean_datetime

OTHER_DEPARTMENT = Choice(wording.OTHER_DEPARTMENT, "departments")


def ask_department(turn: Turn) -> None:
    if not turn.clinic.known:
        raise GoneError
    departments = sorted(turn.clinic.departments.values(), key=lambda department: department.name)
    if departments:
        turn.ask(wording.ASK_DEPARTMENT, *_same_doctor(turn), *map(department_choice, departments))
    else:
        turn.go(Stage.MENU)
        turn.ask(f"{wording.NO_DEPARTMENTS} {clinic.ask_desk(turn)}", *clinic.MENU)


def last_doctor(turn: Turn) -> DoctorEntry | None:
    slot = turn.state.last_slot
    return turn.clinic.doctors.get(slot.doctor_id) if slot else None


def _same_doctor(turn: Turn) -> list[Choice]:
    doctor = last_doctor(turn)
    return (
        [Choice(wording.SAME_DOCTOR.format(name=doctor.name), "same_doctor", primary=True)] if doctor else []
    )


def pick_same_doctor(turn: Turn) -> bool:
    """Relatives come together, so the calendar opens on the day that was just booked."""
    doctor, slot = last_doctor(turn), turn.state.last_slot
    if doctor and slot:
        pick_department(turn, doctor.department_id)
        pick_doctor(turn, doctor.id)
        turn.state.day = seoul_day(slot.start)
    return doctor is not None


def department_choice(department: DepartmentEntry) -> Choice:
    return Choice(department.name, f"department:{department.id}")


def pick_department(turn: Turn, department_id: int) -> None:
    wish = turn.state.wish
    turn.drop_draft()
    turn.state.department_id, turn.state.wish = department_id, wish
    turn.go(Stage.DOCTOR)


def ask_doctor(turn: Turn) -> None:
    department = turn.clinic.department(turn.state.department_id)
    if department.is_external:
        _hand_over(turn, department)
    else:
        turn.effect = FindDoctors(department.id)


def _hand_over(turn: Turn, department: DepartmentEntry) -> None:
    page = [Link(wording.EXTERNAL_PAGE, department.external_url)] if department.external_url else []
    rows = [
        (wording.WHO_SEES, ", ".join(doctor.name for doctor in department.doctors)),
        (wording.PHONE, department.external_phone),
    ]
    links = (*page, *call_links(department.external_phone, wording.EXTERNAL_CALL))
    turn.show(SummaryCard(department.name, [row for row in rows if row[1]], links=links))
    turn.go(Stage.DEPARTMENT)
    turn.ask(wording.EXTERNAL.format(department=department.name), OTHER_DEPARTMENT, RESTART)


def show_doctors(turn: Turn, found: DoctorsFound) -> None:
    department = turn.clinic.department(turn.state.department_id)
    free = sorted(
        (d for d in department.doctors if d.id in found.earliest), key=lambda d: found.earliest[d.id]
    )
    if turn.state.urgent and not (free and scheduling.is_soon(turn, found.earliest[free[0].id])):
        _advise_elsewhere(turn, wording.NONE_SOON)
    options = [
        _doctor_option(doctor, found.earliest.get(doctor.id))
        for doctor in (*free, *(d for d in department.doctors if d.id not in found.earliest))
    ]
    lead = wording.ASK_DOCTOR.format(department=department.name)
    if free[1:]:
        lead = f"{lead} {wording.SOONEST_FIRST}"
    elif not free:
        lead = f"{wording.FULLY_BOOKED} {clinic.ask_desk(turn)}"
    lines = [f"{option.label}: {option.earliest} ({' / '.join(option.schedule)})" for option in options]
    anyone = (
        [Option(wording.ANY_DOCTOR, "doctor:any", wording.SOONEST, options[0].earliest)] if free[1:] else []
    )
    turn.ask(
        "\n".join([lead, *lines]),
        *anyone,
        *options[: len(free)],
        OTHER_DEPARTMENT,
        card=DoctorsCard(lead, options, anyone),
    )


def _doctor_option(doctor: DoctorEntry, earliest: datetime | None) -> DoctorOption:
    return DoctorOption(
        wording.DOCTOR.format(name=doctor.name),
        f"doctor:{doctor.id}" if earliest else "",
        doctor.title,
        doctor.profile,
        doctor.schedule,
        wording.EARLIEST.format(when=korean_datetime(earliest)) if earliest else wording.FULLY_BOOKED,
    )


def _advise_elsewhere(turn: Turn, why: str) -> None:
    links = (*call_links(turn.clinic.phone), Link(wording.FIND_OPEN_CLINIC, wording.E_GEN))
    turn.show(UrgencyCard("within_24h", wording.TOO_LATE_TITLE, f"{why} {wording.GO_ELSEWHERE}", links=links))


def pick_doctor(turn: Turn, doctor_id: int | None) -> None:
    state = turn.state
    state.doctor_id, state.slot, state.day, state.changing = doctor_id, None, None, None
    if turn.clinic.department(state.department_id).is_external:
        turn.go(Stage.DOCTOR)
    else:
        turn.go(Stage.TIME if state.visit else Stage.VISIT)
