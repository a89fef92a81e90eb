"""The map of the dialogue: what each stage asks, where each button leads, and the way back."""

from collections.abc import Callable
from datetime import date

from annae_nlp.case import Case
from annae_server.chat import wording
from annae_server.chat.dialogue import (
    alarms,
    choosing,
    clinic,
    confirming,
    consulting,
    details,
    managing,
    naming,
    scheduling,
)
from annae_server.chat.dialogue.turn import Turn
from annae_server.chat.parsing.intents import Intent
from annae_server.chat.state import Stage, State
from annae_server.schema import Visit

_PROMPTS: dict[Stage, Callable[[Turn], None]] = {
    Stage.MENU: clinic.ask_menu,
    Stage.SYMPTOM: consulting.ask_symptom,
    Stage.QUESTION: consulting.ask_question,
    Stage.ADVICE: consulting.ask_suggested_department,
    Stage.ALARM: alarms.show_alarm,
    Stage.DEPARTMENT: choosing.ask_department,
    Stage.DOCTOR: choosing.ask_doctor,
    Stage.VISIT: scheduling.ask_visit,
    Stage.TIME: scheduling.ask_time,
    Stage.DETAILS: details.ask_detail,
    Stage.REVIEW: details.ask_detail,
    Stage.CODE: confirming.ask_code,
    Stage.BOOKINGS: managing.ask_bookings,
    Stage.CANCEL: managing.ask_change,
    Stage.MOVE: managing.ask_change,
    Stage.RECOVERY_PHONE: managing.ask_recovery_phone,
    Stage.RECOVERY_CODE: managing.ask_recovery_code,
}
_BEFORE = {
    Stage.DOCTOR: Stage.DEPARTMENT,
    Stage.VISIT: Stage.DOCTOR,
    Stage.TIME: Stage.VISIT,
    Stage.DETAILS: Stage.TIME,
    Stage.REVIEW: Stage.TIME,
    Stage.CODE: Stage.REVIEW,
    Stage.MOVE: Stage.TIME,
    Stage.RECOVERY_CODE: Stage.RECOVERY_PHONE,
}
# These need no state, and are accepted even when they are not on offer.
_ALWAYS = {choice.value for choice in (*clinic.MENU, clinic.MY_BOOKINGS)} | {"back", "restart", "retry"}


def prompt(turn: Turn) -> None:
    _PROMPTS[turn.state.stage](turn)


def restart(turn: Turn) -> None:
    state = turn.state
    turn.state = State(secret=state.secret, booked=state.booked, tokens=state.tokens)
    turn.say(wording.RESTARTED)
    turn.ask(wording.MENU, *clinic.MENU, *([clinic.MY_BOOKINGS] if state.tokens else []))


def back(turn: Turn) -> None:
    state = turn.state
    if state.changing and state.stage is not Stage.MOVE:
        managing.keep(turn)
    elif state.stage in (Stage.DOCTOR, Stage.DEPARTMENT) and state.case.messages and not state.settled:
        turn.go(Stage.ADVICE)
    else:
        turn.go(_BEFORE.get(state.stage, Stage.MENU))


def begin_booking(turn: Turn) -> None:
    forget_settled_complaint(turn)
    turn.drop_draft()
    turn.go(Stage.DEPARTMENT)


def _for_a_relative(turn: Turn) -> None:
    turn.next_patient()
    begin_booking(turn)


def forget_settled_complaint(turn: Turn) -> None:
    """A complaint that has had its booking does not travel on to the next, which may be someone else's."""
    state = turn.state
    if state.settled and not state.misreading:
        state.case, state.settled, state.urgent = Case(), False, False


_ACTIONS: dict[str, Callable[[Turn, str], object]] = {
    "restart": lambda turn, _: restart(turn),
    "retry": lambda turn, _: None,
    "back": lambda turn, _: back(turn),
    "consult": lambda turn, _: consulting.begin(turn),
    "book": lambda turn, _: begin_booking(turn),
    "doctors": lambda turn, _: begin_booking(turn),
    "relative": lambda turn, _: _for_a_relative(turn),
    "about": lambda turn, _: clinic.about(turn),
    "answer": consulting.answer_question,
    "misread": lambda turn, _: alarms.dismiss(turn),
    "resume": lambda turn, _: consulting.resume(turn),
    "departments": lambda turn, _: turn.go(Stage.DEPARTMENT),
    "department": lambda turn, value: naming.take_department(turn, int(value)),
    "same_doctor": lambda turn, _: choosing.pick_same_doctor(turn),
    "other_doctor": lambda turn, _: turn.go(Stage.DOCTOR),
    "doctor": lambda turn, value: choosing.pick_doctor(turn, None if value == "any" else int(value)),
    "visit": lambda turn, value: scheduling.pick_visit(turn, Visit(value)),
    "times": lambda turn, _: turn.go(Stage.TIME),
    "day": lambda turn, value: scheduling.pick_day(turn, date.fromisoformat(value)),
    "time": scheduling.pick_time,
    "same": details.hear_detail,
    "name": details.take_name,
    "same_patient": lambda turn, _: details.take_last_patient(turn),
    "consent": lambda turn, value: details.consent(turn, value == "yes"),
    "edit": lambda turn, _: details.edit(turn),
    "confirm": lambda turn, _: confirming.confirm(turn),
    "resend": lambda turn, _: confirming.send_code(turn),
    "bookings": lambda turn, _: managing.begin(turn),
    "move": lambda turn, value: managing.begin_change(turn, Intent.MOVE, value),
    "cancel": lambda turn, value: managing.begin_change(turn, Intent.CANCEL, value),
    "change": lambda turn, _: managing.change(turn),
    "keep": lambda turn, _: managing.keep(turn),
    "recover": lambda turn, _: turn.go(Stage.RECOVERY_PHONE),
    "resend_recovery": lambda turn, _: managing.send_recovery_code(turn),
}


def choose(turn: Turn, value: str) -> None:
    """Only values that Annae itself wrote get past here, so the actions can parse them without care."""
    if turn.state.stage is Stage.ALARM and value not in turn.state.offered:
        return
    if value in turn.state.offered or value in _ALWAYS:
        action, _, argument = value.partition(":")
        _ACTIONS[action](turn, argument)
    else:
        turn.say(wording.STALE_CHOICE)
