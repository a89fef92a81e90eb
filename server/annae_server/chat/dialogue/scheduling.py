"""The kind of visit, and its day and time."""

from dataclasses import replace
from datetime import date, datetime, timedelta

from annae_server.chat import wording
from annae_server.chat.cards import other_fortnights, picker_card, time_choice
from annae_server.chat.dialogue import clinic
from annae_server.chat.dialogue.turn import BACK, RESTART, Turn
from annae_server.chat.effects import FindTimes, Taken, TimesFound
from annae_server.chat.parsing import answers
from annae_server.chat.parsing.times import Wish, parse_bare_time, parse_step, parse_wish
from annae_server.chat.protocol import (
    Choice,
)
from annae_server.chat.state import Slot, Stage
from annae_server.clock import SEOUL, seoul_day
from annae_server.korean import korean_datetime
from annae_server.schema import Visit


def _plain_wish(turn: Turn, text: str) -> Wish | None:
    wish, last = parse_wish(text, turn.today), turn.state.last_slot
    if last and "같은날" in text.replace(" ", ""):
        return replace(wish or Wish(), day=seoul_day(last.start))
    return wish


def note_wish(turn: Turn, text: str) -> bool:
    wish, before = _plain_wish(turn, text), turn.state.wish
    if wish:
        turn.state.wish = replace(wish, day=wish.day or (before.day if before else None))
    return wish is not None


def is_soon(turn: Turn, start: datetime) -> bool:
    return seoul_day(start) <= turn.today + timedelta(days=1)


def ask_visit(turn: Turn) -> None:
    choices = (Choice(label, f"visit:{visit}") for visit, label in wording.VISIT_CHOICES.items())
    department = turn.clinic.department(turn.state.department_id)
    turn.ask(wording.ASK_VISIT.format(department=department.name), *choices, BACK)


def hear_visit(turn: Turn, text: str) -> bool:
    is_first = answers.parse_yes_no(text)
    visit = answers.parse_visit(text) if is_first is None else Visit.FIRST if is_first else Visit.RETURN
    if answers.is_unsure(text):
        # A first visit is never the shorter one.
        turn.say(wording.TAKEN_AS_FIRST)
        visit = Visit.FIRST
    if visit:
        pick_visit(turn, visit)
    wished = note_wish(turn, text)
    if not wished and (wish := _wish_in(turn, text)):
        turn.state.wish, wished = wish, True
    if wished and not visit:
        turn.say(wording.WISH_NOTED)
    return wished or visit is not None


def pick_visit(turn: Turn, visit: Visit) -> None:
    turn.state.visit = visit
    turn.go(Stage.TIME)


def ask_time(turn: Turn) -> None:
    state = turn.state
    turn.effect = FindTimes(
        state.wish or Wish(state.day),
        state.department_id,
        state.doctor_id,
        state.visit or Visit.FIRST,
        state.changing.token if state.changing else None,
    )


def hear_time(turn: Turn, text: str) -> bool:
    state = turn.state
    wish, anyone = _wish_in(turn, text), answers.wants_any_doctor(text)
    if visit := None if state.changing else answers.named_visit(text):
        # The other kind of visit may be longer, so its time is looked up again.
        state.visit = visit
        wish = wish or (_exactly(state.slot.start) if state.slot and state.stage is not Stage.TIME else None)
    if answers.wants_soonest(text) and (wish or state.stage is Stage.TIME):
        # 아무 때나 is about the day on the screen, and 제일 빠른 시간 about any day.
        day = (wish.day if wish else None) or (state.day if "아무" in text else None)
        state.wish = replace(wish or Wish(), day=day, soonest=True)
    elif wish:
        # 10시 반 means the day that is on the screen.
        state.wish = replace(wish, day=wish.day or state.day)
    elif not (anyone or visit):
        return False
    if anyone:
        state.doctor_id = None
    turn.go(Stage.TIME)
    return True


def _wish_in(turn: Turn, text: str) -> Wish | None:
    state = turn.state
    shown = [_slot(value.removeprefix("time:")).start for value in state.offered if value.startswith("time:")]
    wish = _plain_wish(turn, text)
    if shown and not wish and answers.wants_latest(text):
        return _exactly(shown[-1])
    chosen = (state.slot, state.changing, state.last_slot)
    held = [each.start for each in chosen if each and seoul_day(each.start) == state.day]
    if start := next(iter(held or shown[len(shown) // 2 :]), None):
        wish = parse_step(text, turn.today, start.astimezone(SEOUL)) or wish
    return wish or (parse_bare_time(text, turn.today) if shown else None)


def _exactly(start: datetime) -> Wish:
    local = start.astimezone(SEOUL)
    return Wish(local.date(), local.time(), local.time())


def pick_day(turn: Turn, day: date | None) -> None:
    turn.state.day, turn.state.wish = day, None
    turn.go(Stage.TIME)


def show_times(turn: Turn, found: TimesFound) -> None:
    state = turn.state
    wish, state.wish = state.wish, None
    leave = BACK if state.changing else Choice(wording.OTHER_DOCTOR, "other_doctor")
    if not found.slots:
        turn.ask(f"{wording.FULLY_BOOKED} {clinic.ask_desk(turn)}", leave, RESTART)
        return
    state.day = seoul_day(found.slots[0].start)
    if wish and wish.names_one_time and found.as_wished:
        turn.say(wording.IS_FREE.format(when=korean_datetime(found.slots[0].start)))
        pick_slot(turn, found.slots[0])
        return
    card = picker_card(
        found, turn.today, wording.NOT_THEN if wish and not found.as_wished else wording.ASK_TIME
    )
    turn.ask(
        f"{card.lead}\n{card.heading}",
        *(time for period in card.periods for time in period.times),
        *(day for day in card.days if day.open),
        *other_fortnights(found),
        leave,
        card=card,
    )


def _slot(value: str) -> Slot:
    start, doctor_id = value.split("/")
    return Slot(int(doctor_id), datetime.fromisoformat(start))


def pick_time(turn: Turn, value: str) -> None:
    pick_slot(turn, _slot(value))


def pick_slot(turn: Turn, slot: Slot) -> None:
    turn.state.slot, turn.state.day = slot, seoul_day(slot.start)
    if turn.state.changing:
        turn.go(Stage.MOVE)
        return
    if turn.state.urgent and not is_soon(turn, slot.start):
        turn.say(f"{wording.CHOSE_LATE} {wording.GO_ELSEWHERE}")
    turn.go(Stage.DETAILS)


def offer_nearest(turn: Turn, taken: Taken) -> None:
    turn.state.slot = None
    turn.go(Stage.TIME)
    if turn.state.changing:
        turn.say(wording.KEPT_OLD_TIME)
    if taken.nearest:
        other_times = Choice(wording.OTHER_TIMES, "times")
        turn.ask(wording.TAKEN.format(reason=taken.reason), *map(time_choice, taken.nearest), other_times)
    else:
        turn.say(taken.reason)
