"""When a patient would like to come: 내일 오후, 다음 주 화요일 10시 반."""

import re
import unicodedata
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from annae_server.chat.parsing import any_of
from annae_server.chat.parsing.intents import beyond_request
from annae_server.korean import WEEKDAYS


@dataclass(frozen=True, slots=True)
class Wish:
    """A day, a part of the day, or both. `earliest == latest` names one exact time."""

    day: date | None = None
    earliest: time = time.min
    latest: time = time.max
    # The first time that fits will do.
    soonest: bool = False

    @property
    def names_one_time(self) -> bool:
        return self.soonest or self.earliest == self.latest


_NATIVE_HOURS = ("한", "두", "세", "네", "다섯", "여섯", "일곱", "여덟", "아홉", "열", "열한", "열두")
_NAMED_DAYS = {"내일모레": 2, "낼모레": 2, "모레": 2, "글피": 3, "내일": 1, "낼": 1, "오늘": 0, "금일": 0}
_SPANS = {"하루": 1, "이틀": 2, "사흘": 3, "나흘": 4, "일주일": 7, "한주": 7, "열흘": 10, "보름": 15}
_WEEKS_AHEAD = {"다다음": 2, "다담": 2, "다음": 1, "담": 1, "차": 1, "이번": 0, "금": 0}
_PERIODS = {
    "아침": (time.min, time(10, 59)),
    "오전": (time.min, time(11, 59)),
    "점심전": (time.min, time(11, 59)),
    "점심후": (time(13), time.max),
    "점심먹고": (time(13), time.max),
    "점심": (time(11, 30), time(14, 0)),
    "낮": (time(11), time(16)),
    "오후": (time(12), time.max),
    "저녁": (time(17), time.max),
    "퇴근": (time(17), time.max),
    "밤": (time(18), time.max),
}

_REJECTED = re.compile(r"말고|아니고|아니라|빼고|안 ?되고|안 ?되니|안 ?되는데|안 ?돼서")
_REFUSAL = re.compile(r"안 ?돼|안 ?됩|못 ?가|못 ?갑|어려워|어렵")
_FULL_DATE = re.compile(
    r"(?<![\d:])(?:(\d{4}|\d\d(?= ?년)) ?[-./년] ?)?"
    r"(\d{1,2}) ?(?:월 ?|[-./] ?)(\d{1,2})(?![\d:]| ?[시도]) ?일?"
)
_THIRDS = {"초": 1, "중순": 11, "말": 21}
_PART_OF_MONTH = re.compile(
    r"(?<!\d)(?:(\d{1,2}) ?월|이번 ?달(?= ?[초중말])|월(?=말)) ?(초(?!진)|중순|말(?!고))?"
)
_SPAN = re.compile(rf"(?:(?<!\d)(\d{{1,3}}) ?(일|주일?)|({any_of(_SPANS)})) ?(?:뒤|후|있다)")
_DAY_OF_MONTH = re.compile(r"(?<!\d)(\d{1,2}) ?일(?! ?(?:전(?!에?까지)|째|동안|간))")
_NEXT_MONTH = re.compile(r"(?:다음|담) ?달")
_WEEK = re.compile(rf"({any_of(_WEEKS_AHEAD)}) ?주(?: ?([{WEEKDAYS}])(?![가-힣]))?")
_WEEKDAY = re.compile(rf"([{WEEKDAYS}]) ?(?:요일|욜)|(주말)")
_NAMED_DAY = re.compile(any_of(_NAMED_DAYS))
_PERIOD = re.compile(any_of(_PERIODS))
_CLOCK = re.compile(
    rf"(?:(?<!\d)(?P<hour>\d{{1,2}}|{any_of(_NATIVE_HOURS)}) ?"
    r"(?:시(?!간)(?: ?(?P<half>반)| ?(?P<minute>\d{1,2})(?![\d일월시]) ?분?)?|:(?P<after_colon>\d\d))|정오)"
    r" ?(?:(?P<after>이후|넘어|지나|부터|뒤|후)|(?P<before>이전|전|까지)|(?P<about>쯤|경|즈음|정도))?"
)
_BARE_CLOCK = re.compile(r"(\d{1,2}) ?([0-5]\d)? ?(?:이?요)?")
_AMOUNT = re.compile(r"(?:(\d|한|두|세) ?시간 ?(반)?|(?<!\d)(?<!시)(?<!시 )(\d{1,2}) ?분)")
_LATER = re.compile("늦|뒤|후|미[루룰뤄]|나중|다음 ?(?:시간|타임)")
_EARLIER = re.compile("일찍|이른|앞|전에|전으로|당[기길겨]")
_OTHER_DAY = re.compile(r"(?:다음|다른|담) ?날|(전 ?날)")
# With these and the words of any request, nothing is left of a step; 앞니가 흔들려요 is none.
_STEP_WORD = re.compile(
    r"조금|더|만|늦[추출춰]?|오?[후전]|나중|일찍|이른|당[기길겨]|타임|그(?!냥)|다른|날짜?|없|바로|아니|안|못|빼"
    r"|(?<!주)말|어[려렵]워?"
)
_MINUTE = timedelta(minutes=1)


def parse_wish(text: str, today: date) -> Wish | None:
    """None where the text names no day or time, or one that does not exist, has passed or is years away."""
    wanted = _REJECTED.split(unicodedata.normalize("NFKC", text))[-1]
    if _REFUSAL.search(wanted):
        return None
    try:
        day, hours = _day(wanted, today), _hours(wanted)
    except ValueError:
        return None
    if day and not (today <= day and day.year <= today.year + 1):
        return None
    return Wish(day, *(hours or ())) if day or hours else None


def parse_bare_time(text: str, today: date) -> Wish | None:
    """10 or 1030, from someone who is looking at a day's times."""
    found = _BARE_CLOCK.fullmatch(text)
    return parse_wish(f"{found[1]}시 {found[2] or ''}", today) if found else None


def parse_step(text: str, today: date, start: datetime) -> Wish | None:
    """A wish counted from the Seoul time under discussion: 30분 뒤, 더 일찍, 그다음 날, 화요일은 안 돼요."""
    if beyond_request(_STEP_WORD.sub("", text)):
        return None
    day, wish = start.date(), parse_wish(text, today)
    if not (wish and wish.day) and (found := _OTHER_DAY.search(text)):
        return replace(wish or Wish(), day=max(day + timedelta(-1 if found[1] else 1), today))
    if wish:
        return None
    if _REFUSAL.search(text) or _REJECTED.search(text):
        return _avoiding(parse_wish(_REFUSAL.sub("", _REJECTED.split(text)[0]), today), start)
    later = _LATER.search(text)
    if not (later or _EARLIER.search(text)):
        return None
    if found := _AMOUNT.search(text):
        hours = found[1] and (int(found[1]) if found[1].isdecimal() else _NATIVE_HOURS.index(found[1]) + 1)
        amount = timedelta(hours=hours or 0, minutes=30 if found[2] else int(found[3] or 0))
        exact = (start + amount if later else start - amount).time()
        return Wish(day, exact, exact)
    if later:
        return Wish(day, (start + _MINUTE).time(), soonest="다음" in later[0])
    return Wish(day, latest=(start - _MINUTE).time())


def _avoiding(refused: Wish | None, start: datetime) -> Wish | None:
    if refused is None:
        return None
    day = start.date()
    if refused.day not in (None, day):
        return Wish(day)
    if refused.latest < time.max:
        return Wish(day, (datetime.combine(day, refused.latest) + _MINUTE).time())
    if refused.earliest > time.min:
        return Wish(day, latest=(datetime.combine(day, refused.earliest) - _MINUTE).time())
    return Wish(day + timedelta(1))


def _day(text: str, today: date) -> date | None:
    if found := _FULL_DATE.search(text):
        month, day = int(found[2]), int(found[3])
        year = int(found[1] or today.year + ((month, day) < (today.month, today.day)))
        return date(year if year > 99 else 2000 + year, month, day)
    if found := _PART_OF_MONTH.search(text):
        month = int(found[1] or today.month)
        first = date(today.year + (month < today.month), month, _THIRDS[found[2] or "초"])
        return _on_weekday(max(first, today), text)
    if found := _SPAN.search(text):
        days = _SPANS[_unspaced(found[3])] if found[3] else int(found[1]) * (1 if found[2] == "일" else 7)
        return _on_weekday(today + timedelta(days), text)
    next_month = (today.replace(day=1) + timedelta(31)).replace(day=1)
    if found := _DAY_OF_MONTH.search(text):
        day = int(found[1])
        return (next_month if day < today.day or _NEXT_MONTH.search(text) else today).replace(day=day)
    if _NEXT_MONTH.search(text):
        return _on_weekday(next_month, text)
    if found := _WEEK.search(text):
        monday = today + timedelta(7 * _WEEKS_AHEAD[_unspaced(found[1])] - today.weekday())
        return _on_weekday(max(monday, today), f"{found[2]}요일" if found[2] else text)
    if found := _NAMED_DAY.search(text):
        return today + timedelta(_NAMED_DAYS[_unspaced(found[0])])
    # Whoever means today says 오늘.
    return _on_weekday(today + timedelta(1), text) if _WEEKDAY.search(text) else None


def _on_weekday(first: date, text: str) -> date:
    """The first day from `first` on that has the weekday named in the text, if it names one."""
    found = _WEEKDAY.search(text)
    if not found:
        return first
    return first + timedelta((WEEKDAYS.index(found[1] or "토") - first.weekday()) % 7)


def _hours(text: str) -> tuple[time, time] | None:
    period = _unspaced(found[0]) if (found := _PERIOD.search(text)) else None
    clocks = list(_CLOCK.finditer(text))
    if not clocks:
        return _PERIODS[period] if period else None
    first = _clock_time(clocks[0], period)
    if len(clocks) > 1 and (last := _clock_time(clocks[1], None)) > first:
        return first, last
    if clocks[0]["after"]:
        return first, time.max
    if clocks[0]["before"]:
        return time.min, first
    if clocks[0]["about"]:
        return first.replace(hour=max(first.hour - 1, 0)), first.replace(hour=min(first.hour + 1, 23))
    return first, first


def _clock_time(clock: re.Match[str], period: str | None) -> time:
    word = _unspaced(clock["hour"] or "12")
    hour = int(word) if word.isdecimal() else _NATIVE_HOURS.index(word) + 1
    # Nobody means 3 at night by 3시.
    last_afternoon_hour = {"아침": 0, "오전": 0, "오후": 11, "저녁": 11, "밤": 11}.get(period or "", 7)
    if 1 <= hour <= last_afternoon_hour and not word.startswith("0"):
        hour += 12
    return time(hour, 30 if clock["half"] else int(clock["minute"] or clock["after_colon"] or 0))


def _unspaced(words: str) -> str:
    return words.replace(" ", "")
