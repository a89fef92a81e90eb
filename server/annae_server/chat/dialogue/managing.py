"""Viewing, moving and cancelling bookings that the patient has proved to be theirs."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from annae_server.chat import wording
from annae_server.chat.cards import booking_card
from annae_server.chat.dialogue.turn import RESTART, Turn
from annae_server.chat.effects import BookingView, Cancel, FindBookings, Move, RecoverBookings, SendCode
from annae_server.chat.parsing import answers, people
from annae_server.chat.parsing.intents import Intent, letters, parse_intent
from annae_server.chat.parsing.times import parse_step
from annae_server.chat.protocol import Choice
from annae_server.chat.state import Held, Stage
from annae_server.clock import SEOUL, seoul_day
from annae_server.korean import dashed_phone, korean_datetime
from annae_server.schema import Status

MOST_REMEMBERED = 10

_KEEP = Choice(wording.KEEP_BOOKING, "keep")


def begin(turn: Turn, errand: Intent = Intent.VIEW, text: str = "") -> None:
    turn.drop_draft()
    turn.state.errand, turn.state.errand_words = errand, letters(text)
    turn.go(Stage.BOOKINGS)


def remember(turn: Turn, bookings: Sequence[BookingView]) -> None:
    tokens = dict.fromkeys((*turn.state.tokens, *(booking.token for booking in bookings)))
    turn.state.tokens = tuple(tokens)[-MOST_REMEMBERED:]


def ask_bookings(turn: Turn) -> None:
    if turn.state.tokens:
        turn.effect = FindBookings(turn.state.tokens)
    else:
        _ask_for_proof(turn)


def _ask_for_proof(turn: Turn) -> None:
    # A name, a phone number or a booking code proves nothing: others may know them.
    phone = turn.clinic.phone and wording.CLINIC_PHONE.format(phone=turn.clinic.phone)
    text = f"{wording.USE_LINK} {wording.WITHOUT_LINK[turn.context.texting]}\n{phone}"
    turn.ask(text.strip(), *_by_phone(turn), RESTART)


def _by_phone(turn: Turn) -> list[Choice]:
    return [Choice(wording.FIND_BY_PHONE, "recover")] if turn.context.texting else []


def open_link(turn: Turn, token: str) -> None:
    begin(turn, turn.state.errand if turn.state.stage is Stage.BOOKINGS else Intent.VIEW)
    turn.effect = FindBookings((token,))


def show_bookings(turn: Turn, bookings: list[BookingView]) -> None:
    state = turn.state
    upcoming = sorted((each for each in bookings if each.changeable), key=lambda each: each.start)
    upcoming = upcoming[:MOST_REMEMBERED]
    remember(turn, upcoming)
    turn.go(Stage.BOOKINGS)
    errand = state.errand
    upcoming = [each for each in upcoming if letters(each.name) in state.errand_words] or upcoming
    if not upcoming:
        turn.say(wording.NO_BOOKINGS)
        _ask_for_proof(turn)
        return
    choices = []
    for booking in upcoming:
        turn.show(booking_card(booking, turn.clinic))
        which = f"{booking.name} {korean_datetime(booking.start)} " if len(upcoming) > 1 else ""
        for action, label in ((Intent.MOVE, wording.MOVE), (Intent.CANCEL, wording.CANCEL)):
            if errand in (action, Intent.VIEW):
                choices.append(Choice(which + label, f"{action}:{booking.start.isoformat()}/{booking.token}"))
    if len(choices) == 1:
        begin_change(turn, errand, choices[0].value.partition(":")[2])
    else:
        turn.ask(wording.ASK_ERRAND, *choices, *_by_phone(turn), RESTART)


def hear_whose(turn: Turn, text: str) -> bool:
    """The name that one of the listed choices begins with, or a number to send a code to."""
    names = [label.split()[0] for value, label in turn.state.offered.items() if "/" in value]
    if parse_intent(text):
        return hear_recovery_phone(turn, text)
    if any(letters(name) in letters(text) for name in names):
        begin(turn, turn.state.errand, text)
    elif not hear_recovery_phone(turn, text):
        if not (any(map(str.isalnum, text)) and (text.isascii() or people.is_only_details(text))):
            return False
        turn.say(wording.NO_LOOKUP)
    return True


def begin_change(turn: Turn, errand: Intent, value: str) -> None:
    start, token = value.split("/")
    state = turn.state
    state.changing = held = Held(token, datetime.fromisoformat(start))
    state.day = seoul_day(held.start)
    state.wish = parse_step(state.errand_words, turn.today, held.start.astimezone(SEOUL)) or state.wish
    if state.wish and not (state.wish.day or state.wish.soonest):
        # 3시로 바꿔 주세요 keeps the day.
        state.wish = replace(state.wish, day=state.day)
    turn.go(Stage.CANCEL if errand is Intent.CANCEL else Stage.TIME)


def ask_change(turn: Turn) -> None:
    held, slot = turn.state.changing, turn.state.slot
    if held and turn.state.stage is Stage.CANCEL:
        question = wording.ASK_CANCEL.format(when=korean_datetime(held.start))
        turn.ask(question, Choice(wording.YES_CANCEL, "change", primary=True), _KEEP)
    elif held and slot:
        question = wording.ASK_MOVE.format(old=korean_datetime(held.start), new=korean_datetime(slot.start))
        other_times = Choice(wording.OTHER_TIMES, "times")
        turn.ask(question, Choice(wording.YES_MOVE, "change", primary=True), other_times, _KEEP)


def hear_change(turn: Turn, text: str) -> bool:
    errand = Intent.CANCEL if turn.state.stage is Stage.CANCEL else Intent.MOVE
    agrees = answers.parse_yes_no(text)
    takes_the_time = errand is Intent.MOVE and answers.accepts(text)
    if agrees or takes_the_time or (agrees is None and answers.confirms(text, errand)):
        change(turn)
    elif agrees is False or (
        errand is Intent.CANCEL and answers.opens_with_no(text) and not parse_intent(text)
    ):
        keep(turn)
    else:
        return False
    return True


def change(turn: Turn) -> None:
    held, slot = turn.state.changing, turn.state.slot
    if held and turn.state.stage is Stage.CANCEL:
        turn.effect = Cancel(held.token)
    elif held and slot:
        turn.effect = Move(held.token, slot.start)


def keep(turn: Turn) -> None:
    turn.say(wording.UNCHANGED)
    turn.drop_draft()
    turn.go(Stage.MENU)


def changed(turn: Turn, booking: BookingView) -> None:
    turn.show(booking_card(booking, turn.clinic, wording.MOVED))
    if booking.status is Status.CANCELLED:
        turn.state.tokens = tuple(token for token in turn.state.tokens if token != booking.token)
    turn.drop_draft()
    turn.go(Stage.MENU)


def ask_recovery_phone(turn: Turn) -> None:
    turn.ask(wording.ASK_RECOVERY_PHONE, RESTART)


def hear_recovery_phone(turn: Turn, text: str) -> bool:
    phone = people.parse_phone(text) if turn.context.texting else None
    if phone:
        turn.state.recovery_phone = phone
        send_recovery_code(turn)
    return phone is not None


def send_recovery_code(turn: Turn) -> None:
    turn.effect = SendCode(turn.state.recovery_phone or "")


def ask_recovery_code(turn: Turn) -> None:
    question = wording.ASK_CODE.format(phone=dashed_phone(turn.state.recovery_phone))
    turn.ask(question, Choice(wording.RESEND, "resend_recovery"), RESTART)


def hear_recovery_code(turn: Turn, text: str) -> bool:
    if hear_recovery_phone(turn, text):
        return True
    if code := people.parse_code(text):
        turn.effect = RecoverBookings(turn.state.recovery_phone or "", code)
    return code is not None
