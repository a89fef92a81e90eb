"""Departments and doctors that a typed message names."""

from annae_server.chat import wording
from annae_server.chat.dialogue import choosing, routing, scheduling
from annae_server.chat.dialogue.turn import Turn
from annae_server.chat.directory import DepartmentEntry, DoctorEntry
from annae_server.chat.parsing import answers, intents
from annae_server.chat.parsing.intents import letters
from annae_server.chat.protocol import (
    SummaryCard,
)
from annae_server.chat.state import Stage


def _departments_named(turn: Turn, text: str) -> list[DepartmentEntry]:
    """A name of two syllables must begin a word: 불안과 holds no 안과."""
    words = letters(text)
    return [
        department
        for department in turn.clinic.departments.values()
        if (
            department.name.replace(" ", "").lower() in words
            if department.name[2:]
            else f" {department.name}" in f" {text}"
        )
    ]


def _doctors_named(turn: Turn, text: str) -> list[DoctorEntry]:
    words = letters(text)
    return [
        d
        for d in turn.clinic.doctors.values()
        if (d.name in words if d.name[2:] else f"{d.name}선생" in words)
    ]


def names_something_here(turn: Turn, text: str) -> bool:
    """A doctor, or a department with a name of the clinic's own, such as 척추센터."""
    own = [d for d in _departments_named(turn, text) if intents.beyond_request(d.name)]
    return bool(own or _doctors_named(turn, text))


def show_doctors_hours(turn: Turn, text: str) -> bool:
    """황우람 선생님 언제 진료하세요 asks for that doctor's hours, not the clinic's."""
    rows = [
        (wording.DOCTOR.format(name=doctor.name), "\n".join(doctor.schedule))
        for doctor in _doctors_named(turn, text)
        if doctor.schedule
    ]
    if rows:
        turn.show(SummaryCard(wording.HOURS, rows))
    return bool(rows)


def hear_department_or_doctor(turn: Turn, text: str) -> bool:
    """Takes a department, a specialty or a doctor named in the text, and a time named beside it."""
    department = max(_departments_named(turn, text), key=lambda each: len(each.name), default=None)
    specialty = intents.parse_specialty(text)
    # 소화기내과 holds 내과, and 정형외과 holds 외과: the longer name is the one meant.
    if specialty and (
        department is None or (department.name != specialty.korean and department.name in specialty.korean)
    ):
        department = routing.department_for(turn.clinic, specialty)
        if turn.clinic.known and (note := routing.note_if_missing(specialty, department)):
            turn.say(note)
    doctors = [
        d for d in _doctors_named(turn, text) if department is None or d.department_id == department.id
    ]
    if len(doctors) == 1:
        if doctors[0].department_id != turn.state.department_id:
            choosing.pick_department(turn, doctors[0].department_id)
        choosing.pick_doctor(turn, doctors[0].id)
    elif department:
        choosing.pick_department(turn, department.id)
    elif specialty:
        turn.go(Stage.DEPARTMENT)
    elif routing.INTERNAL_MEDICINE in text:
        turn.go(Stage.DEPARTMENT)
        branches = [d for d in turn.clinic.departments.values() if routing.INTERNAL_MEDICINE in d.name]
        if branches:
            turn.ask(
                wording.ASK_DEPARTMENT, *map(choosing.department_choice, branches), choosing.OTHER_DEPARTMENT
            )
    else:
        return False
    scheduling.note_wish(turn, text)
    return True


def hear_doctor(turn: Turn, text: str) -> bool:
    if hear_department_or_doctor(turn, text):
        return True
    doctors = turn.clinic.department(turn.state.department_id).doctors
    words = letters(text)
    by_surname = [d for d in doctors if words.startswith((f"{d.name[:1]}선생", f"{d.name[:1]}원장"))]
    wished = scheduling.note_wish(turn, text)
    if len(by_surname) == 1:
        choosing.pick_doctor(turn, by_surname[0].id)
    elif (
        wished
        or answers.wants_any_doctor(text)
        or answers.wants_soonest(text)
        or answers.agrees_to_book(text)
    ):
        choosing.pick_doctor(turn, None)
    else:
        return False
    return True
