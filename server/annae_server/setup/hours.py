"""A doctor's weekly hours, as the form and the import state them."""

import re
from collections.abc import Iterable
from datetime import time
from itertools import groupby, pairwise
from typing import NamedTuple

from annae_server.korean import WEEKDAYS, korean_time
from annae_server.schema import Doctor, WeeklyHours
from annae_server.staff.forms import Form
from annae_tables import parse_time

# Morning, afternoon and evening: a lunch break is the gap between two.
STRETCHES_A_DAY = 3
_OFTEN_MEANT_AS_AFTERNOON = range(1, 6)
_BARE_DIGITS = re.compile(r"([01]?[0-9]|2[0-3])(?:([0-5][0-9])(?:00)?)?")


class Stretch(NamedTuple):
    weekday: int
    opens: time
    closes: time


USUAL_WEEK = [
    *(Stretch(day, time(opens), time(closes)) for day in range(5) for opens, closes in ((9, 13), (14, 18))),
    Stretch(5, time(9), time(13)),
]


def week_of(doctor: Doctor) -> list[Stretch]:
    return sorted(Stretch(hours.weekday, hours.opens, hours.closes) for hours in doctor.hours)


def set_week(doctor: Doctor, week: list[Stretch]) -> None:
    if week != week_of(doctor):
        doctor.hours = [WeeklyHours(**stretch._asdict()) for stretch in week]


def parse_clinic_time(text: str) -> time:
    """Also bare digits, as a number pad and medical records write them: 9, 930, 0930 or 093000."""
    digits = _BARE_DIGITS.fullmatch(text)
    if (at := parse_time(f"{digits[1]}:{digits[2] or '00'}" if digits else text)).minute % 5:
        raise ValueError("시각은 5분 단위로 입력해 주십시오.")
    if at.hour in _OFTEN_MEANT_AS_AFTERNOON and not any(mark in text.lower() for mark in ("오전", "am")):
        spellings = f"{at.hour + 12}:{at:%M} 또는 {korean_time(at)}"
        raise ValueError(f"오전인지 오후인지 분명하지 않습니다. {spellings}처럼 적어 주십시오.")
    return at


def _written(at: time) -> str:
    return korean_time(at) if at.hour in _OFTEN_MEANT_AS_AFTERNOON else f"{at:%H:%M}"


def checked_day(stretches: Iterable[Stretch]) -> list[Stretch]:
    """One weekday's stretches in order, with those that touch joined so that a visit can span them."""
    day = sorted(stretches)
    if any(stretch.opens >= stretch.closes for stretch in day):
        raise ValueError("끝나는 시각이 시작 시각보다 늦어야 합니다.")
    if any(later.opens < earlier.closes for earlier, later in pairwise(day)):
        raise ValueError("진료 시간이 서로 겹칩니다.")
    joined: list[Stretch] = []
    for stretch in day:
        touches = joined and joined[-1].closes == stretch.opens
        joined.append(joined.pop()._replace(closes=stretch.closes) if touches else stretch)
    if len(joined) > STRETCHES_A_DAY:
        raise ValueError(f"하루의 진료 시간은 {STRETCHES_A_DAY}구간까지 나눌 수 있습니다.")
    return joined


def read_week(form: Form) -> list[Stretch]:
    week = []
    for weekday in range(7):
        try:
            if (typed := list(_typed_stretches(form, weekday))) != sorted(typed):
                raise ValueError("이른 구간부터 24시간제로 입력해 주십시오. 저녁 7시는 19:00입니다.")
            week += checked_day(typed)
        except ValueError as error:
            form.fail(f"day-{weekday}", getattr(error, "korean", str(error)))
    return week


def _typed_stretches(form: Form, weekday: int) -> Iterable[Stretch]:
    for place in range(STRETCHES_A_DAY):
        opens, closes = (form.raw(f"{end}-{weekday}-{place}")[:20] for end in ("opens", "closes"))
        if opens and closes:
            yield Stretch(weekday, parse_clinic_time(opens), parse_clinic_time(closes))
        elif opens or closes:
            raise ValueError("시작과 끝을 모두 입력하거나 모두 비워 주십시오.")


def week_fields(week: list[Stretch]) -> dict[str, str]:
    return {
        f"{end}-{weekday}-{place}": _written(getattr(stretch, end))
        for weekday in range(7)
        for place, stretch in enumerate(each for each in week if each.weekday == weekday)
        for end in ("opens", "closes")
    }


def describe(week: list[Stretch]) -> list[tuple[str, str]]:
    """Like ("월~금", "09:00~13:00, 14:00~18:00"), for each run of days that are alike."""

    def hours(weekday: int) -> str:
        return ", ".join(f"{opens:%H:%M}~{closes:%H:%M}" for day, opens, closes in week if day == weekday)

    runs = ((list(days), text) for text, days in groupby(range(7), hours) if text)
    return [(WEEKDAYS[days[0]] + (f"~{WEEKDAYS[days[-1]]}" if days[1:] else ""), text) for days, text in runs]
