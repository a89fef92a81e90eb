"""Importing the appointments that another system holds. Importing a file twice adds nothing."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime
from itertools import count

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from annae_server.booking.availability import Availability, Obstacle, ticks
from annae_server.booking.errors import OBSTACLE_MESSAGES, obstacle_labels
from annae_server.booking.patients import name_key
from annae_server.booking.requests import BookingRequest
from annae_server.booking.seats import place
from annae_server.booking.service import draft_booking, new_codes, set_code
from annae_server.clock import seoul_day, seoul_instant
from annae_server.desk import labels
from annae_server.korean import dashed_phone, korean_datetime
from annae_server.notifications import outbox
from annae_server.schema import Booking, Doctor, Seat, Source, Status, Visit
from annae_server.security.keys import token_hash
from annae_server.services import Services
from annae_server.setup.doctors import all_doctors
from annae_server.setup.hours import parse_clinic_time
from annae_server.setup.imports.patients import read_patient
from annae_server.setup.imports.plan import (
    DEPARTMENT,
    DOCTOR,
    Column,
    Importer,
    Line,
    Outcome,
    Plan,
    Roster,
)

_BATCH = 500
_COLUMNS = frozenset(Booking.__table__.columns.keys())
_OVERRIDABLE = {Obstacle.CLOSED, Obstacle.OUTSIDE_HOURS, Obstacle.LEAVE, Obstacle.FULL}
_TIME_AFTER_DATE = re.compile(r"[ T]((?:오전 ?|오후 ?)?\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?)$", re.IGNORECASE)
_VISITS = {
    **dict.fromkeys(("초진", "신환", "first"), Visit.FIRST),
    **dict.fromkeys(("재진", "구환", "return"), Visit.RETURN),
}
_STANDS = {
    **dict.fromkeys(("예약", "예약됨", "예약완료", "확정", "예약확정", "대기", "정상", "booked"), True),
    **dict.fromkeys(("취소", "취소됨", "예약취소", "부도", "노쇼", "미방문", "완료", "진료완료"), False),
    **dict.fromkeys(("cancelled", "canceled", "no_show", "done"), False),
}


@dataclass(frozen=True)
class _Entry:
    line: Line
    doctor: Doctor
    request: BookingRequest


def _plan(services: Services, session: Session, lines: list[Line], override: bool) -> Plan:
    roster = Roster(all_doctors(session))
    by_day = defaultdict(list)
    for line in lines:
        if entry := _read(services, roster, line):
            by_day[seoul_day(entry.request.start)].append(entry)
    seating = _Seating(services, session, override)
    for day in sorted(by_day):
        seating.seat_day(by_day[day])
    return Plan(lines, seating.save, seating.overridable)


def _read(services: Services, roster: Roster, line: Line) -> _Entry | None:
    """None for a row that is faulty or has nothing left to book."""
    day = line.day("day", required=True)
    # An old row is skipped whatever else is wrong with it.
    past = day is not None and day < services.clock.today()
    start = None if past else _start(line, day)
    past = past or (start is not None and start < services.clock.now())
    if past or line.parsed("status", _parse_status) is False:
        line.outcome, line.remark = Outcome.SKIP, "지난 예약" if past else line.raw("status")
        line.shown = [_shown_start(start) if start else str(day), line.raw("doctor"), line.raw("name")]
        return None
    doctor, patient = roster.doctor_of(line), read_patient(line, services.clock.today())
    visit, note = line.parsed("visit", _parse_visit) or Visit.RETURN, line.text("note", 500)
    if line.errors or doctor is None or start is None:
        return None
    line.shown = [
        *(_shown_start(start), doctor.name, patient.name, dashed_phone(patient.phone)),
        *(
            str(patient.birth_date or ""),
            patient.chart_number or "",
            labels.VISITS[visit],
        ),
    ]
    request = BookingRequest(
        start=start, patient=patient, source=Source.IMPORT, doctor_id=doctor.id, visit=visit, note=note
    )
    return _Entry(line, doctor, request)


def _shown_start(start: datetime) -> str:
    return f"{seoul_day(start).year}년 {korean_datetime(start)}"


def _start(line: Line, day: date | None) -> datetime | None:
    if not line.raw("time") and (after_date := _TIME_AFTER_DATE.search(line.text("day", 50))):
        line.fill("time", after_date[1])
    at = line.parsed("time", parse_clinic_time, required=True)
    return seoul_instant(day, at) if day and at else None


def _parse_visit(text: str) -> Visit:
    if (visit := _VISITS.get(name_key(text))) is None:
        raise ValueError("초진 또는 재진으로 적어 주십시오.")
    return visit


def _parse_status(text: str) -> bool:
    if (stands := _STANDS.get(name_key(text))) is None:
        raise ValueError(f"‘{text}’이(가) 유효한 예약인지 알 수 없습니다. 예약 또는 취소로 적어 주십시오.")
    return stands


class _Seating:
    """Seats a file's bookings in memory, so that saving thousands holds the write lock only briefly."""

    def __init__(self, services: Services, session: Session, override: bool) -> None:
        self._services, self._session, self._override = services, session, override
        self._calendars = {
            visit: Availability(session, services.clock.now(), visit=visit, desk=True) for visit in Visit
        }
        self._taken: dict[tuple[int, int], set[int]] = defaultdict(set)
        self._seated: list[tuple[Booking, dict[int, int]]] = []
        self.overridable = False

    def seat_day(self, entries: list[_Entry]) -> None:
        doctors = list({entry.doctor for entry in entries})
        ids, day = [doctor.id for doctor in doctors], seoul_day(entries[0].request.start)
        for visit in {entry.request.visit for entry in entries}:
            self._calendars[visit].preload(doctors, day, day)
        standing = (Booking.doctor_id.in_(ids), Booking.day == day, Booking.status != Status.CANCELLED)
        held = select(Seat.doctor_id, Seat.tick, Seat.number).join(Booking).where(*standing)
        for doctor_id, tick, number in self._session.execute(held):
            self._taken[doctor_id, tick].add(number)
        drafts = [draft_booking(self._services, entry.request) for entry in entries]
        keys = [
            self._identity(entry.doctor.id, entry.request.start, draft)
            for entry, draft in zip(entries, drafts, strict=True)
        ]
        # The key outlives a move or a cancellation, so that a second import does not undo either.
        known = set(
            self._session.scalars(select(Booking.idempotency_hash).where(Booking.idempotency_hash.in_(keys)))
        )
        known |= {
            self._identity(booking.doctor_id, booking.starts_at, booking)
            for booking in self._session.scalars(select(Booking).where(*standing))
        }
        for entry, draft, key in zip(entries, drafts, keys, strict=True):
            if key in known:
                entry.line.outcome, entry.line.remark = Outcome.SKIP, "이미 있는 예약"
            else:
                known.add(key)
                draft.idempotency_hash = key
                self._seat(entry, draft)

    def _identity(self, doctor_id: int, start: datetime, booking: Booking) -> bytes:
        who = (
            name_key(booking.name or ""),
            booking.contact_phone or f"{booking.birth_date} {booking.chart_number}",
        )
        return token_hash(f"import {self._services.link_secret.hex()} {doctor_id} {start.timestamp()} {who}")

    def _seat(self, entry: _Entry, booking: Booking) -> None:
        doctor, line = entry.doctor, entry.line
        place(booking, self._calendars[booking.visit], [doctor], entry.request.start, set(Obstacle))
        obstacles = set(map(Obstacle, booking.overrides))
        seats = {
            tick: next(number for number in count() if number not in self._taken[doctor.id, tick])
            for tick in ticks(booking.starts_at, booking.ends_at)
        }
        if any(len(self._taken[doctor.id, tick]) >= doctor.patients_per_slot for tick in seats):
            obstacles.add(Obstacle.FULL)
        for tick, number in seats.items():
            self._taken[doctor.id, tick].add(number)
        booking.overrides = sorted(obstacles)
        self._seated.append((booking, seats))
        self.overridable |= bool(obstacles & _OVERRIDABLE)
        if refused := obstacles - _OVERRIDABLE if self._override else obstacles:
            texts = (text for obstacle, text in OBSTACLE_MESSAGES.items() if obstacle in refused)
            line.fail("", f"{line.shown[0]} {doctor.name}: {' '.join(texts)}")
        elif obstacles:
            line.remark = f"예외: {', '.join(obstacle_labels(obstacles))}"

    def save(self) -> None:
        codes = new_codes(self._session, len(self._seated))
        for first in range(0, len(self._seated), _BATCH):
            batch = self._seated[first : first + _BATCH]
            for booking, _ in batch:
                set_code(self._services, booking, codes.pop())
            self._insert([booking for booking, _ in batch])
            seats = [
                {"doctor_id": booking.doctor_id, "tick": tick, "number": number, "booking_id": booking.id}
                for booking, numbers in batch
                for tick, number in numbers.items()
            ]
            self._session.execute(insert(Seat), seats)
        with self._session.no_autoflush:
            for booking, _ in self._seated:
                if outbox.can_text(self._services, booking):
                    outbox.schedule_reminder(self._services, self._session, booking)

    def _insert(self, bookings: list[Booking]) -> None:
        """As plain rows: the session would insert them one by one to learn their ids."""
        rows = [{name: value for name, value in vars(each).items() if name in _COLUMNS} for each in bookings]
        statement = insert(Booking).returning(Booking.code, Booking.id)
        ids = dict(self._session.connection().execute(statement, rows).all())
        for booking in bookings:
            booking.id = ids[booking.code]


IMPORTER = Importer(
    title="기존 예약",
    description="지난 예약, 취소된 예약, 이미 있는 예약은 건너뜁니다. 확인 문자는 보내지 않습니다.",
    columns=(
        Column(
            "day",
            "날짜",
            ("예약일", "예약 날짜", "예약 일자", "진료일", "예약 일시", "일시", "date"),
            "2027-03-02",
            True,
        ),
        Column(
            "time", "시간", ("시각", "예약 시간", "예약 시각"), "14:30", help="날짜 칸에 시각이 없으면 필수"
        ),
        DOCTOR,
        DEPARTMENT,
        Column(
            "name",
            "환자 이름",
            ("이름", "성명", "환자", "환자명", "수진자", "수진자명", "patient"),
            "홍길동",
            True,
        ),
        Column(
            "phone",
            "전화번호",
            ("전화", "휴대전화", "휴대폰", "핸드폰", "연락처", "휴대폰 번호", "핸드폰 번호", "휴대전화 번호"),
            "010-0000-0000",
        ),
        Column("birth_date", "생년월일", ("생일",), "1985-03-09", help="주민등록번호는 받지 않습니다"),
        Column("chart_number", "차트번호", ("등록번호", "환자번호", "병록번호", "chart"), "00123"),
        Column("visit", "초진/재진", ("초재진", "구분", "진료 구분"), "재진", help="비우면 재진"),
        Column("guardian_name", "보호자 이름", ("보호자", "보호자명"), ""),
        Column("guardian_phone", "보호자 전화번호", ("보호자 전화", "보호자 연락처"), ""),
        Column("status", "상태", ("예약 상태",), "예약", help="예약 또는 취소. 비우면 예약"),
        Column("note", "메모", ("비고", "memo"), "", help="500자까지"),
    ),
    preview_headings=("일시", "의료진", "환자", "전화번호", "생년월일", "차트번호", "구분"),
    most_rows=5_000,
    plan=_plan,
    changes_calendars=False,
)
