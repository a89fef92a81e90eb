"""Each doctor's revision is both the lock on their calendar and the counter that live boards poll."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from annae_server.schema import Doctor


class Revision(NamedTuple):
    doctor_id: int
    department_id: int
    number: int


def lock_calendars(session: Session, doctor_ids: Iterable[int] | None = None) -> None:
    """Call before changing what these doctors (by default, all) have booked or can be booked for."""
    # A fixed order keeps two writers from each holding what the other needs.
    for doctor_id in sorted(set(session.scalars(select(Doctor.id)) if doctor_ids is None else doctor_ids)):
        session.execute(
            update(Doctor).where(Doctor.id == doctor_id).values(revision=Doctor.revision + 1),
            execution_options={"synchronize_session": False},
        )


def revision(session: Session) -> int:
    """Differs after any replica commits a change to any calendar."""
    return session.execute(select(func.coalesce(func.sum(Doctor.revision + 1), 0))).scalar_one()


def revisions(session: Session) -> list[Revision]:
    rows = session.execute(select(Doctor.id, Doctor.department_id, Doctor.revision).order_by(Doctor.id))
    return [Revision(*row) for row in rows]
