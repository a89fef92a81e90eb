"""Which day and which doctors a page shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Generic, NamedTuple, TypeVar
from urllib.parse import urlencode

from pydantic import BaseModel, BeforeValidator, Field
from sqlalchemy import ColumnElement, select, true
from sqlalchemy.orm import Session

from annae_server.clinic.directory import doctors_by_id
from annae_server.schema import Booking, Department, Doctor

T = TypeVar("T")

Id = Annotated[int, Field(gt=0, lt=2**31)]
Day = Annotated[date, Field(ge=date(2000, 1, 1), lt=date(2100, 1, 1))]
# A form sends an empty field as an empty string.
Blank = BeforeValidator(lambda value: value or None)
OptionalId = Annotated[Id | None, Blank]
OptionalDay = Annotated[Day | None, Blank]


class RosterRow(NamedTuple):
    id: int
    name: str
    department_id: int
    department: str
    active: bool


class Selection(BaseModel):
    date: OptionalDay = None
    department: OptionalId = None
    doctor: OptionalId = None
    page: Id = 1

    def query(self, **changes: object) -> str:
        """This selection's query string, with some of its fields replaced."""
        values = self.model_dump(exclude_defaults=True) | changes
        return urlencode({name: value for name, value in values.items() if value is not None})

    def narrow(self, everyone: Sequence[RosterRow]) -> list[RosterRow]:
        if self.doctor:
            return [row for row in everyone if row.id == self.doctor]
        return [row for row in everyone if self.department in (None, row.department_id)]

    def condition(self) -> ColumnElement[bool]:
        """The bookings of the doctors that `narrow` leaves."""
        if self.doctor:
            return Booking.doctor_id == self.doctor
        if self.department:
            return Booking.doctor_id.in_(select(Doctor.id).where(Doctor.department_id == self.department))
        return true()

    def described(self) -> str:
        """For the access log."""
        if self.doctor:
            return f"의료진 #{self.doctor}"
        whose = f"진료과 #{self.department}" if self.department else "전체"
        return whose if self.page == 1 else f"{whose} {self.page}쪽"


@dataclass(frozen=True)
class Page(Generic[T]):
    items: Sequence[T]
    number: int
    count: int
    # How many items come before this page, and how many there are in all.
    skipped: int
    total: int


def paged(items: Sequence[T], number: int, size: int) -> Page[T]:
    count = max(1, -(-len(items) // size))
    number = min(number, count)
    skipped = (number - 1) * size
    return Page(items[skipped : skipped + size], number, count, skipped, len(items))


def roster(session: Session) -> Sequence[RosterRow]:
    """Every doctor, past ones included, as plain rows: a menu of two hundred needs no more."""
    columns = select(
        Doctor.id,
        Doctor.name,
        Doctor.department_id,
        Department.name,
        Doctor.active & Department.active,
    )
    rows = session.execute(columns.join(Doctor.department).order_by(Doctor.department_id, Doctor.id))
    return [RosterRow(*row) for row in rows]


def load_doctors(session: Session, ids: Sequence[int]) -> list[Doctor]:
    """With their hours, in the order asked for."""
    by_id = doctors_by_id(session, ids)
    return [by_id[doctor_id] for doctor_id in ids]


def doctor_options(everyone: Sequence[RosterRow]) -> dict[int, str]:
    return {row.id: f"{row.department} {row.name}" for row in everyone if row.active}
