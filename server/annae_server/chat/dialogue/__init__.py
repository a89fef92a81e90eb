"""The dialogue as a pure function: a state and an event give a new state, messages and perhaps an effect.

Whoever performs the effect passes its outcome to `step` as the next event.
"""

from dataclasses import dataclass

from annae_nlp.text import EmptyMessageError, LongMessageError, clean_message
from annae_server.chat import effects, wording
from annae_server.chat.dialogue import (
    choosing,
    clinic,
    confirming,
    form,
    managing,
    scheduling,
    stages,
    typed,
)
from annae_server.chat.dialogue.turn import RESTART, RETRY, Context, Turn
from annae_server.chat.directory import GoneError
from annae_server.chat.protocol import Form, Message
from annae_server.chat.state import Stage, State
from annae_server.refusals import DATABASE_DOWN
from annae_server.security.masking import mask_resident_numbers

__all__ = ["Context", "Event", "Step", "Tapped", "Typed", "Unreadable", "step"]


@dataclass(frozen=True)
class Typed:
    text: str


@dataclass(frozen=True)
class Tapped:
    value: str


@dataclass(frozen=True)
class Unreadable:
    pass


Event = Typed | Tapped | Form | Unreadable | effects.Outcome


@dataclass(frozen=True)
class Step:
    state: State
    messages: list[Message]
    effect: effects.Effect | None
    # What was typed, where part of it had to be masked.
    masked: str | None = None


def step(state: State, event: Event, context: Context) -> Step:
    turn, masked = Turn(state.model_copy(), context), None
    try:
        if isinstance(event, Typed):
            masked = _read(turn, event.text)
        else:
            _handle(turn, event)
        if not (turn.asked or turn.effect):
            stages.prompt(turn)
    except GoneError:
        turn.effect = None
        if context.clinic.known:
            turn.say(wording.GONE)
            turn.drop_draft()
            turn.go(Stage.DEPARTMENT)
            stages.prompt(turn)
        else:
            turn.ask(DATABASE_DOWN, RETRY, RESTART)
    if turn.effect and isinstance(event, effects.Refused):
        # Asking again would need the very database that has just failed.
        turn.effect = None
        turn.ask(clinic.ask_desk(turn), RETRY, RESTART)
    return Step(turn.state, turn.messages, turn.effect, masked)


def _read(turn: Turn, raw: str) -> str | None:
    try:
        cleaned = clean_message(raw)
        text = clean_message(mask_resident_numbers(cleaned))
    except EmptyMessageError:
        turn.say(wording.EMPTY)
        return None
    except LongMessageError:
        turn.say(wording.TOO_LONG)
        return None
    typed.handle(turn, text)
    if text == cleaned:
        return None
    if turn.state.stage is not Stage.ALARM:
        turn.messages.insert(0, Message(wording.MASKED))
    return text


def _handle(turn: Turn, event: Tapped | Form | Unreadable | effects.Outcome) -> None:
    match event:
        case Tapped():
            stages.choose(turn, event.value)
        case Form():
            form.submit(turn, event)
        case Unreadable():
            turn.say(wording.MALFORMED)
        case effects.DoctorsFound():
            choosing.show_doctors(turn, event)
        case effects.TimesFound():
            scheduling.show_times(turn, event)
        case effects.Taken():
            scheduling.offer_nearest(turn, event)
        case effects.CodeNeeded():
            confirming.need_code(turn)
        case effects.CodeSent():
            turn.go(Stage.CODE if turn.state.stage.is_booking else Stage.RECOVERY_CODE)
        case effects.Booked():
            confirming.booked(turn, event.booking)
        case effects.BookingsFound():
            managing.show_bookings(turn, event.bookings)
        case effects.Changed():
            managing.changed(turn, event.booking)
        case effects.Refused():
            turn.say(event.reason)
