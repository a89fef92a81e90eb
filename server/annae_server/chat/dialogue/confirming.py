"""The last look, the texted code and the confirmation."""

from annae_nlp.assessment import Urgency, most_urgent
from annae_nlp.questions import question
from annae_server.booking.errors import WrongCodeError
from annae_server.booking.patients import age
from annae_server.booking.requests import BookingRequest, Intake, Patient
from annae_server.chat import wording
from annae_server.chat.cards import booking_card
from annae_server.chat.dialogue import consulting, managing
from annae_server.chat.dialogue.turn import RESTART, Turn
from annae_server.chat.directory import GoneError
from annae_server.chat.effects import Book, BookingView, SendCode
from annae_server.chat.parsing import answers, people
from annae_server.chat.protocol import Choice, SummaryCard
from annae_server.chat.state import Slot, Stage
from annae_server.korean import dashed_phone, korean_datetime
from annae_server.schema import ConsentKind, Source, Visit

_CONFIRM = Choice(wording.CONFIRM, "confirm", primary=True)
_CHANGE_TIME = Choice(wording.CHANGE_TIME, "times")
_CHANGE_DETAILS = Choice(wording.CHANGE_DETAILS, "edit")


def _slot(turn: Turn) -> Slot:
    if turn.state.slot is None:
        raise GoneError
    return turn.state.slot


def ask_review(turn: Turn) -> None:
    state, details, slot = turn.state, turn.state.details, _slot(turn)
    doctor, born = turn.clinic.doctor(slot.doctor_id), details.birth_date or turn.today
    rows = [
        (wording.WHEN, korean_datetime(slot.start)),
        (wording.DEPARTMENT, turn.clinic.department(doctor.department_id).name),
        (wording.WHO_SEES, wording.DOCTOR.format(name=doctor.name)),
        (wording.PATIENT, f"{details.name} ({wording.VISITS[state.visit or Visit.FIRST]})"),
        (wording.BIRTH_DATE, wording.BORN.format(born=born, age=age(born, turn.today))),
        (wording.PHONE, dashed_phone(details.phone)),
    ]
    if details.guardian_name:
        rows.append((wording.GUARDIAN, f"{details.guardian_name} {dashed_phone(details.guardian_phone)}"))
    if state.case.messages:
        rows.append((wording.SYMPTOMS, wording.SHARED[bool(details.health)]))
    turn.show(SummaryCard(wording.REVIEW, rows))
    turn.ask(wording.ASK_CONFIRM, _CONFIRM, _CHANGE_TIME, _CHANGE_DETAILS)


def hear_review(turn: Turn, text: str) -> bool:
    if answers.agrees_to_book(text):
        confirm(turn)
    elif answers.parse_yes_no(text) is False:
        turn.ask(wording.ASK_WHAT_TO_CHANGE, _CHANGE_TIME, _CHANGE_DETAILS, _CONFIRM, RESTART)
    else:
        return False
    return True


def confirm(turn: Turn) -> None:
    state, details, slot = turn.state, turn.state.details, _slot(turn)
    request = BookingRequest(
        start=slot.start,
        patient=Patient(
            details.name or "",
            details.phone,
            details.birth_date,
            details.guardian_name,
            details.guardian_phone,
        ),
        source=Source.CHAT,
        doctor_id=slot.doctor_id,
        visit=state.visit or Visit.FIRST,
        consents=frozenset(kind for kind in ConsentKind if getattr(details, kind)),
        intake=_intake(turn) if details.health and state.case.messages else None,
        # The same state makes the same key, so a repeated confirmation finds the first one's booking.
        idempotency_key=f"{state.secret} {state.booked} {slot.doctor_id} {slot.start.timestamp()} "
        f"{state.visit} {details.model_dump_json()}",
    )
    call_back = bool(state.misreading and request.intake)
    turn.effect = Book(request, state.code, any_doctor=state.doctor_id is None, call_back=call_back)


def _intake(turn: Turn) -> Intake:
    case, misreading = turn.state.case, turn.state.misreading
    assessment = consulting.as_given(turn.consult(case))
    words, reasons, urgency = case.messages, assessment.reasons, assessment.urgency
    if misreading:
        words = words if misreading.words in words else (misreading.words, *words)
        reasons = (*misreading.reasons, *reasons)
        urgency = most_urgent(misreading.urgency, urgency or Urgency.ROUTINE)
    return Intake(
        text="\n".join(words),
        answers=[
            (question(asked).text, question(asked).option(chosen).label)
            for asked, chosen in case.answers
            if chosen
        ],
        urgency=urgency,
        reasons=list(dict.fromkeys(reasons)),
        specialties=[suggestion.specialty for suggestion in assessment.specialties],
        model_version=assessment.model_version,
    )


def need_code(turn: Turn) -> None:
    turn.state.code = None
    if turn.state.stage is Stage.CODE:
        turn.say(WrongCodeError.message)
    else:
        send_code(turn)


def send_code(turn: Turn) -> None:
    turn.effect = SendCode(turn.state.details.contact_phone)


def ask_code(turn: Turn) -> None:
    phone = dashed_phone(turn.state.details.contact_phone)
    turn.ask(wording.ASK_CODE.format(phone=phone), Choice(wording.RESEND, "resend"), _CHANGE_DETAILS)


def hear_code(turn: Turn, text: str) -> bool:
    if code := people.parse_code(text):
        turn.state.code = code
        confirm(turn)
    return code is not None


def booked(turn: Turn, booking: BookingView) -> None:
    state = turn.state
    turn.show(booking_card(booking, turn.clinic, wording.BOOKED))
    managing.remember(turn, [booking])
    state.last_slot = state.slot
    state.last_patient = state.details.model_copy(update=dict.fromkeys(ConsentKind))
    turn.drop_draft()
    turn.next_patient()
    state.booked += 1
    state.misreading, state.urgent = None, False
    turn.go(Stage.MENU)
