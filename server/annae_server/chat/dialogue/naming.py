"""Departments and doctors that a typed message names."""

from annae_nlp.specialties import Specialty
from annae_server.chat import wording
from annae_server.chat.dialogue import choosing, routing, scheduling
from annae_server.chat.dialogue.turn import Turn
from annae_server.chat.directory import DepartmentEntry, DoctorEntry
from annae_server.chat.parsing import answers, intents, people
from annae_server.chat.parsing.intents import letters
from annae_server.chat.protocol import SummaryCard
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


def _department_named(turn: Turn, text: str) -> DepartmentEntry | None:
    return max(_departments_named(turn, text), key=lambda each: len(each.name), default=None)


def _doctors_named(turn: Turn, text: str) -> list[DoctorEntry]:
    words = letters(text)
    return [
        d
        for d in turn.clinic.doctors.values()
        if (d.name in words if d.name[2:] else f"{d.name}선생" in words)
    ]


def _doctors_by_surname(turn: Turn, text: str) -> list[DoctorEntry]:
    """황 선생님, within the department being booked."""
    department, words = turn.clinic.departments.get(turn.state.department_id or 0), letters(text)
    doctors = department.doctors if department else ()
    return [d for d in doctors if words.startswith((f"{d.name[:1]}선생", f"{d.name[:1]}원장"))]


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


def show_location(turn: Turn, text: str) -> bool:
    """The floor of the department that is named, or else of the one being booked or booked last."""
    doctor = choosing.last_doctor(turn)
    meant = turn.state.department_id or (doctor.department_id if doctor else None)
    department = _department_named(turn, text) or turn.clinic.departments.get(meant or 0)
    if department and department.location:
        turn.show(SummaryCard(department.name, [(wording.LOCATION, department.location)]))
    return bool(department and department.location)


def names_a_stranger(turn: Turn, text: str) -> bool:
    """A doctor who does not work here is no complaint, whatever the model makes of the name."""
    rest = people.without_doctors_name(text)
    return rest != text and not intents.beyond_request(rest) and not _doctors_named(turn, text)


def hear_department_or_doctor(turn: Turn, text: str) -> bool:
    """Takes a department, a specialty or a doctor named in the text, and a time named beside it."""
    department = _department_named(turn, text)
    specialties = intents.parse_specialties(text)
    if _ask_which(turn, specialties):
        return True
    specialty = next(iter(specialties), None)
    # 소화기내과 holds 내과, and 정형외과 holds 외과: the longer name is the one meant.
    if specialty and (
        department is None or (department.name != specialty.korean and department.name in specialty.korean)
    ):
        department = routing.department_for(turn.clinic, specialty)
        if turn.clinic.known and (note := routing.note_if_missing(specialty, department)):
            turn.say(note)
    doctors = [
        d for d in _doctors_named(turn, text) if department is None or d.department_id == department.id
    ] or ([] if department else _doctors_by_surname(turn, text))
    if len(doctors) == 1:
        if doctors[0].department_id != turn.state.department_id:
            choosing.pick_department(turn, doctors[0].department_id)
        _take_doctor(turn, doctors[0])
    elif department:
        choosing.pick_department(turn, department.id)
    elif specialty:
        turn.go(Stage.DEPARTMENT)
    elif routing.INTERNAL_MEDICINE in text:
        turn.go(Stage.DEPARTMENT)
        branches = [d for d in turn.clinic.departments.values() if routing.INTERNAL_MEDICINE in d.name]
        if branches:
            turn.ask(
                wording.ASK_BRANCH, *map(choosing.department_choice, branches), choosing.OTHER_DEPARTMENT
            )
    else:
        return False
    scheduling.note_wish(turn, text)
    if visit := answers.named_visit(text):
        turn.state.visit = visit
        if turn.state.stage is Stage.VISIT:
            turn.go(Stage.TIME)
    return True


def _ask_which(turn: Turn, specialties: list[Specialty]) -> bool:
    """소아과 가야 돼요, 피부과 가야 돼요? chooses neither."""
    here = (routing.department_for(turn.clinic, specialty) for specialty in specialties)
    choices = dict.fromkeys(choosing.department_choice(each) for each in here if each)
    if len(choices) > 1:
        turn.go(Stage.DEPARTMENT)
        turn.ask(wording.ASK_WHICH, *choices, choosing.OTHER_DEPARTMENT)
    return len(choices) > 1


def _take_doctor(turn: Turn, doctor: DoctorEntry) -> None:
    choosing.pick_doctor(turn, doctor.id)
    if turn.state.stage is not Stage.DOCTOR:
        turn.say(wording.WITH_DOCTOR.format(name=doctor.name))


def take_department(turn: Turn, department_id: int) -> None:
    """A complaint may have come with a doctor and a time, which nobody should have to say again."""
    state = turn.state
    told = state.case.messages if state.stage is Stage.ADVICE and not state.interrupted else ()
    choosing.pick_department(turn, department_id)
    for text in told:
        request = intents.after_complaint(text)
        if "예약" not in request or "취소" in request:
            continue
        scheduling.note_wish(turn, request)
        state.visit = answers.named_visit(request) or state.visit
        for doctor in _doctors_named(turn, request)[:1]:
            if doctor.department_id == department_id:
                _take_doctor(turn, doctor)


def hear_doctor(turn: Turn, text: str) -> bool:
    if hear_department_or_doctor(turn, text):
        return True
    visit = answers.named_visit(text)
    turn.state.visit = visit or turn.state.visit
    if (
        scheduling.note_wish(turn, text)
        or answers.wants_any_doctor(text)
        or answers.wants_soonest(text)
        or answers.agrees_to_book(text)
        or answers.is_unsure(text)
    ):
        choosing.pick_doctor(turn, None)
    elif visit:
        turn.say(wording.NOTED)
    else:
        return False
    return True
